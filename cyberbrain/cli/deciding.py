"""`approve` and `reject`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from cyberbrain.cli import common
from cyberbrain.cli.output import print_diff, print_json, say
from cyberbrain.domain.memory import AUTHORED_KEYS
from cyberbrain.errors import InputError
from cyberbrain.text.display import one_line, plural

if TYPE_CHECKING:
    from cyberbrain.brain import Brain
    from cyberbrain.review.decisions import Decided
    from cyberbrain.review.human_gate import Via
    from cyberbrain.review.pending import Pending

_MAX_LISTED = 20
_PAST = {"add": "Added", "update": "Updated", "retire": "Retired", "consolidate": "Consolidated"}
_PAST |= {"restore": "Restored", "remove": "Removed"}

_selection = common.options(
    click.argument("candidates", nargs=-1, metavar="[CID]..."),
    click.option("--all", "everything", is_flag=True, help="Every pending candidate."),
)


@click.command()
@_selection
@click.option("--base", metavar="VERSION", help="Apply the change to this newer version.")
@click.option("--id", "new_id", metavar="ID", help="Give the new memory this id.")
@click.option("--replace", multiple=True, metavar="ID", help="Retire this memory in its favour.")
@common.yes_option
@common.brain_option
@common.json_option
def approve(
    candidates: tuple[str, ...],
    everything: bool,
    base: str | None,
    new_id: str | None,
    replace: tuple[str, ...],
    yes: bool,
    as_json: bool,
) -> None:
    """Land candidates, all in one commit.

    Any unique start of a candidate's id will do.

    \b
    Example: cyberbrain approve 3f9a12
    """
    is_revision = bool(base or new_id or replace)
    if is_revision and len(candidates) != 1:
        raise InputError("--base, --id and --replace apply to exactly one candidate.")
    brain = common.open_brain()
    chosen = _chosen(brain, candidates, everything, yes)
    via = _confirm("Approve", chosen, yes)
    if is_revision:
        decided = brain.revise(chosen[0], id=new_id, base=base, replacing=replace, via=via)
    else:
        decided = brain.approve(chosen, all=everything and yes, via=via)
    report(decided, "Approved", as_json)


@click.command()
@_selection
@click.option("--reason", default="", metavar="TEXT", help="Why, for the record.")
@click.option("--for-now", is_flag=True, help="Let it be proposed again.")
@common.yes_option
@common.brain_option
@common.json_option
def reject(
    candidates: tuple[str, ...],
    everything: bool,
    reason: str,
    for_now: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Turn candidates down, so that they are not raised again.

    \b
    Example: cyberbrain reject 3f9a12 --reason "That was a one-off."
    """
    brain = common.open_brain()
    chosen = _chosen(brain, candidates, everything, yes)
    via = _confirm("Reject", chosen, yes)
    decided = brain.reject(chosen, all=everything and yes, reason=reason, for_now=for_now, via=via)
    report(decided, "Rejected", as_json)


def report(decided: Decided, verb: str, as_json: bool = False) -> None:
    if as_json:
        print_json(decided)
        return
    if not decided.candidates:
        say("Nothing was left to do.")
        return
    for change in decided.changes[:_MAX_LISTED]:
        say(f"{_PAST[change.action]} {change.id}. Scope: {change.scope}.")
    if (more := len(decided.changes) - _MAX_LISTED) > 0:
        say(f"... and {more:,} more.")
    many = f" {len(decided.candidates):,} candidates" if len(decided.candidates) > 1 else ""
    say(f"{verb}{many} in commit {decided.commit[:12]}.", fg="green")


def show(pending: Pending, heading: str = "") -> None:
    """A candidate in full. It goes to stderr, where the question about it is asked."""
    who = pending.agent or pending.proposed_by or "someone anonymous"
    where = f" in {pending.project}" if pending.project else ""
    say(f"\n{heading}{pending.candidate}", bold=True, err=True)
    say(one_line(f"{pending.source}, by {who}{where}, {pending.proposed_at[:10]}"), err=True)
    if pending.reason:
        say(one_line(f"Reason: {pending.reason}"), err=True)
    for change in pending.changes:
        say(f"{change.action} {change.id}", fg="cyan", err=True)
        print_diff(change.diff, err=True)
        if change.conflict:
            say(f"Conflict: {change.conflict}", fg="red", err=True)
    say(one_line(f"Scope: {pending.scope}"), err=True)
    for other in pending.similar:
        line = one_line(f"{other.relation.capitalize()}: {other.summary} ({other.id})")
        say(line, fg=None if other.relation == "related" else "yellow", err=True)


def in_a_line(pending: Pending) -> str:
    """A candidate in a list, with whatever its summary alone would hide."""
    actions = "+".join(dict.fromkeys(change.action for change in pending.changes))
    first = pending.changes[0]
    about = [pending.source, pending.scope]
    if first.action == "update" and first.before and first.after:
        old, new = vars(first.before), vars(first.after)
        about.append(f"changes {', '.join(key for key in AUTHORED_KEYS if old[key] != new[key])}")
    elif first.action == "add" and first.after:
        about += ["always on"] * first.after.always + ["has a body"] * bool(first.after.body)
    about += (f"{s.relation}: {s.id}" for s in pending.similar if s.relation != "related")
    about += ["cannot land as it is"] * any(change.conflict for change in pending.changes)
    return f"{pending.candidate}  " + one_line(f"{actions}: {pending.summary} ({'; '.join(about)})")


def _confirm(verb: str, chosen: list[str], yes: bool) -> Via:
    if common.will_ask(yes) and not chosen:
        return "terminal"
    return common.confirm(
        f"{verb} {plural(len(chosen), 'candidate')}?", yes, default=len(chosen) <= _MAX_LISTED
    )


def _chosen(brain: Brain, named: tuple[str, ...], everything: bool, yes: bool) -> list[str]:
    """For a person, `--all` means those that are shown, and never one that arrives meanwhile."""
    if bool(named) == everything:
        raise InputError("Name the candidates, or give --all. `cyberbrain review` lists them.")
    if not common.will_ask(yes):
        return list(named)
    shown = brain.review(named or None).candidates
    for pending in shown:
        if len(shown) <= _MAX_LISTED:
            show(pending)
        else:
            say(in_a_line(pending), err=True)
    return list(named) or [pending.candidate for pending in shown]
