"""Prints candidates, and the decisions made about them."""

from __future__ import annotations

from typing import TYPE_CHECKING

from cyberbrain.cli.output import print_diff, print_json, say
from cyberbrain.domain.memory import AUTHORED_KEYS
from cyberbrain.text.display import one_line, plural

if TYPE_CHECKING:
    from cyberbrain.review.decisions import Decided
    from cyberbrain.review.pending import Pending


_MAX_LISTED = 20
PAST_TENSE = {
    "add": "Added",
    "update": "Updated",
    "retire": "Retired",
    "consolidate": "Consolidated",
    "restore": "Restored",
    "remove": "Removed",
    "reject": "Rejected for good",
    "reject_for_now": "Rejected for now",
    "reopen": "Returned to the inbox",
    "dismiss": "Dismissed a flag on",
}


def print_decided(
    decided: Decided, verb: str, as_json: bool = False, *, noun: str = "candidate"
) -> None:
    """Print what a decision changed. `noun` is what the person knows its candidates as."""
    if as_json:
        print_json(decided)
        return
    if not (decided.candidates or decided.reopened):
        say("Nothing was left to do.")
        return
    for change in decided.changes[:_MAX_LISTED]:
        say(f"{PAST_TENSE[change.action]} {change.id}. Scope: {change.scope}.")
    more = len(decided.changes) - _MAX_LISTED
    if more > 0:
        say(f"... and {more:,} more.")
    if len(decided.candidates) > 1:
        verb += f" {plural(len(decided.candidates), noun)}"
    say(f"{verb} in commit {decided.commit[:12]}.", fg="green")
    if decided.reopened:
        say(f"Returned {plural(len(decided.reopened), 'candidate')} to the inbox.")


def print_candidate(pending: Pending, heading: str = "") -> None:
    """Print a candidate in full, on stderr, where the question about it is asked."""
    who = pending.agent or pending.proposed_by or "someone anonymous"
    if pending.project:
        who += f" in {pending.project}"
    say(f"\n{heading}{pending.candidate}", bold=True, err=True)
    say(one_line(f"{_source(pending)}, by {who}, {pending.proposed_at[:10]}"), err=True)
    if pending.reason:
        say(one_line(f"Reason: {pending.reason}"), err=True)
    for change in pending.changes:
        say(f"{change.action} {change.id}", fg="cyan", err=True)
        print_diff(change.diff, err=True)
        if change.conflict:
            say(f"Conflict: {change.conflict}", fg="red", err=True)
    say(one_line(f"Scope: {pending.scope}"), err=True)
    for warning in pending.warnings:
        say(one_line(f"Warning: {warning}"), fg="yellow", err=True)
    for other in pending.similar:
        line = one_line(f"{other.relation.capitalize()}: {other.summary} ({other.id})")
        say(line, fg=None if other.relation == "related" else "yellow", err=True)


def candidate_line(pending: Pending) -> str:
    """Describe a candidate in one line, with whatever its summary alone would hide."""
    actions = "+".join(dict.fromkeys(change.action for change in pending.changes))
    first = pending.changes[0]
    about = [_source(pending), pending.scope]
    if first.action == "update" and first.before and first.after:
        changed = [k for k in AUTHORED_KEYS if getattr(first.before, k) != getattr(first.after, k)]
        about.append(f"changes {', '.join(changed)}")
    elif first.action == "add" and first.after:
        if first.after.always:
            about.append("always on")
        if first.after.interrupt:
            about.append("interrupts")
        if first.after.body:
            about.append("has a body")
    about += (f"{s.relation}: {s.id}" for s in pending.similar if s.relation != "related")
    about += pending.warnings
    if any(change.conflict for change in pending.changes):
        about.append("cannot land as it is")
    return f"{pending.candidate}  " + one_line(f"{actions}: {pending.summary} ({'; '.join(about)})")


def _source(pending: Pending) -> str:
    return "enrich" if pending.is_enrichment else pending.source
