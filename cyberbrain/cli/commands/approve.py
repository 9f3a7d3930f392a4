"""`cyberbrain approve`."""

from __future__ import annotations

from functools import partial

import click

from cyberbrain.cli.candidate_output import print_decided
from cyberbrain.cli.candidate_selection import (
    choose_candidates,
    confirm_decision,
    replace_with_consent,
    selection_options,
)
from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option, yes_option
from cyberbrain.cli.prompts import will_ask
from cyberbrain.errors import InputError


@click.command()
@selection_options
@click.option("--base", metavar="VERSION", help="Merge the change into this newer version.")
@click.option(
    "--restore", is_flag=True, help="Serve the memory again, if it was retired meanwhile."
)
@click.option("--id", "new_id", metavar="ID", help="Give the new memory this id.")
@click.option("--replace", multiple=True, metavar="ID", help="Retire this memory in its favour.")
@click.option("--always/--no-always", default=None, help="Switch always-on for all of them.")
@yes_option
@brain_option
@json_option
def approve(
    candidates: tuple[str, ...],
    everything: bool,
    base: str | None,
    restore: bool,
    new_id: str | None,
    replace: tuple[str, ...],
    always: bool | None,
    yes: bool,
    as_json: bool,
) -> None:
    """Land candidates, all in one commit.

    Any unique start of a candidate's id will do.

    \b
    Example: cyberbrain approve 3f9a12
    """
    is_revision = bool(base or restore or new_id or replace)
    if is_revision and len(candidates) != 1:
        raise InputError("--base, --restore, --id and --replace apply to exactly one candidate.")
    brain = open_brain()
    chosen = choose_candidates(brain, candidates, everything, yes)
    via = confirm_decision("Approve", chosen, yes)
    if is_revision:
        revise = partial(
            brain.revise, chosen[0], id=new_id, base=base, restore=restore, always=always, via=via
        )
        if will_ask(yes):
            decided = replace_with_consent(revise, replace)
        else:
            decided = revise(replacing=replace, allow_narrowing=True)
    elif always is not None:
        chosen = chosen or [pending.candidate for pending in brain.review().candidates]
        decided = brain.approve(chosen, always=dict.fromkeys(chosen, always), via=via)
    else:
        decided = brain.approve(chosen, all=everything and yes, via=via)
    print_decided(decided, "Approved", as_json)
