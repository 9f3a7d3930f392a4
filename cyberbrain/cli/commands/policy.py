"""`cyberbrain policy`."""

from __future__ import annotations

from typing import TYPE_CHECKING

import click

from cyberbrain.cli.current_brain import command_line, open_brain
from cyberbrain.cli.options import brain_option, json_option, yes_option
from cyberbrain.cli.output import note, print_json, say
from cyberbrain.cli.prompts import confirm, will_ask
from cyberbrain.domain.policy import APPROVALS, AUTO_APPROVALS
from cyberbrain.errors import InputError
from cyberbrain.text.display import plural

if TYPE_CHECKING:
    from cyberbrain.brain import Brain
    from cyberbrain.review.proposal_result import Proposal

_LISTED = 20


@click.command()
@click.argument("part", required=False, type=click.Choice(["auto-approve", "approval"]))
@click.argument(
    "values",
    nargs=-1,
    type=click.Choice([*AUTO_APPROVALS, "off", "none", *APPROVALS]),
    metavar="[VALUE]...",
)
@click.option("--apply", is_flag=True, help="Also let in what waits and the policy covers.")
@yes_option
@brain_option
@json_option
def policy(
    part: str | None, values: tuple[str, ...], apply: bool, yes: bool, as_json: bool
) -> None:
    """Show or set what may land without review, and how people approve.

    \b
    auto-approve  any of learned, document, dream, corrections, enrich and shared; or off
    approval      terminal (refuses --yes) or any

    \b
    Example: cyberbrain policy auto-approve learned dream
    """
    brain = open_brain()
    if not part:
        state = brain.policy()
    elif not values or (part == "approval" and len(values) > 1):
        raise InputError(f"Say what {part} should be. `cyberbrain policy --help` lists the values.")
    else:
        via = confirm(f"Set {part} to {', '.join(values)}?", yes, default=False)
        if part == "approval":
            state = brain.set_policy(approval=values[0], via=via)
        else:
            rules = () if values in (("off",), ("none",)) else values
            state = brain.set_policy(auto_approve=rules, via=via)
    applied = []
    if apply or part == "auto-approve":
        applied = _offer_to_apply(brain, apply=apply, yes=yes)
    if as_json:
        print_json(state, applied=applied)
        return
    say(f"approval: {state.approval}\nauto-approve: {', '.join(state.auto_approve) or 'off'}")
    if apply or applied:
        say(f"Let in {plural(len(applied), 'waiting candidate')}.")


def _offer_to_apply(brain: Brain, *, apply: bool, yes: bool) -> list[Proposal]:
    """Let in the waiting candidates that the policy covers, if the person agrees."""
    covered = brain.apply_policy(dry_run=True)
    if not covered:
        return []
    count = plural(len(covered), "waiting candidate")
    if will_ask(yes):
        for proposal in covered[:_LISTED]:
            say(f"{proposal.action} {proposal.id}", err=True)
    question = f"The policy covers {count}. Let them in now?"
    if apply:
        return brain.apply_policy(via=confirm(question, yes))
    if will_ask(yes) and click.confirm(question, err=True):
        return brain.apply_policy(via="terminal")
    note(f"The policy covers {count}. To let them in, run `{command_line('policy --apply')}`.")
    return []
