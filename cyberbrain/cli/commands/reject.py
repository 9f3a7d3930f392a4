"""`cyberbrain reject`."""

from __future__ import annotations

import click

from cyberbrain.cli.candidate_output import print_decided
from cyberbrain.cli.candidate_selection import (
    choose_candidates,
    confirm_decision,
    selection_options,
)
from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option, yes_option


@click.command()
@selection_options
@click.option("--reason", default="", metavar="TEXT", help="Why, for the record.")
@click.option("--for-now", is_flag=True, help="Let it be proposed again.")
@yes_option
@brain_option
@json_option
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
    brain = open_brain()
    chosen = choose_candidates(brain, candidates, everything, yes)
    via = confirm_decision("Reject", chosen, yes)
    decided = brain.reject(chosen, all=everything and yes, reason=reason, for_now=for_now, via=via)
    print_decided(decided, "Rejected", as_json)
