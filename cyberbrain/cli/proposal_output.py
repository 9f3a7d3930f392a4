"""Prints what became of a proposal."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cyberbrain.cli.current_brain import command_line
from cyberbrain.cli.output import note, print_json, say
from cyberbrain.text.display import one_line

if TYPE_CHECKING:
    from cyberbrain.review.proposal_result import Proposal


def print_proposal(proposal: Proposal, as_json: bool, *, brain: str | None = None) -> None:
    """Say what became of a proposal, with its scope and what it resembles."""
    if as_json:
        print_json(proposal)
        return
    scope = f"Scope: {proposal.scope}."
    if proposal.status == "approved":
        verb = "Retired" if proposal.action == "retire" else "Saved"
        say(f"{verb} {proposal.id} in commit {proposal.commit[:12]}. {scope}", fg="green")
    elif proposal.status == "pending":
        verb = "Proposed" if proposal.changed else "Already proposed"
        what = {"update": "a change to ", "retire": "retiring "}.get(proposal.action, "")
        say(f"{verb} {what}{proposal.id} as candidate {proposal.candidate}. {scope}")
        until = "Nothing changes" if what else "No agent is served it"
        note(f"{until} until a person approves it with `{command_line('review', brain)}`.")
    if proposal.note:
        say(proposal.note)
    if proposal.status in ("approved", "pending"):
        _print_similar(proposal, brain)


def _print_similar(proposal: Proposal, brain: str | None) -> None:
    for other in proposal.similar:
        line = one_line(f"{other.relation.capitalize()}: {other.summary} ({other.id})")
        if other.relation == "related":
            say(line, dim=True)
            continue
        say(line, fg="yellow")
        if proposal.status == "approved":
            retire = command_line(f"retire {other.id}", brain)
            note(f"That is a guess, and both are served. If the new one replaces it: {retire}")
