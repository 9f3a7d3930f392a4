"""`cyberbrain policy`."""

from __future__ import annotations

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option, yes_option
from cyberbrain.cli.output import print_json, say
from cyberbrain.cli.prompts import confirm
from cyberbrain.domain.policy import APPROVALS, AUTO_APPROVALS
from cyberbrain.errors import InputError


@click.command()
@click.argument("part", required=False, type=click.Choice(["auto-approve", "approval"]))
@click.argument(
    "values",
    nargs=-1,
    type=click.Choice([*AUTO_APPROVALS, "off", "none", *APPROVALS]),
    metavar="[VALUE]...",
)
@yes_option
@brain_option
@json_option
def policy(part: str | None, values: tuple[str, ...], yes: bool, as_json: bool) -> None:
    """Show or set what may land without review, and how people approve.

    \b
    auto-approve  any of learned, document, dream, corrections and enrich; or off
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
    if as_json:
        print_json(state)
    else:
        say(f"approval: {state.approval}\nauto-approve: {', '.join(state.auto_approve) or 'off'}")
