"""`cyberbrain revert`."""

from __future__ import annotations

import click

from cyberbrain.cli.candidate_output import print_decided
from cyberbrain.cli.commands.diff import print_changes
from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option, yes_option
from cyberbrain.cli.prompts import confirm, will_ask


@click.command()
@click.argument("commit")
@click.option("--reason", default="", metavar="TEXT", help="Why, for the record.")
@yes_option
@brain_option
@json_option
def revert(commit: str, reason: str, yes: bool, as_json: bool) -> None:
    """Undo a commit with a new one.

    \b
    Example: cyberbrain revert 1a2b3c4d
    """
    brain = open_brain()
    if will_ask(yes):
        print_changes(brain.diff(new=commit), err=True)
    via = confirm("Undo these changes?", yes)
    print_decided(brain.revert(commit, reason=reason, via=via), "Reverted", as_json)
