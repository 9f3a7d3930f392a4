"""`cyberbrain rescope`."""

from __future__ import annotations

import click

from cyberbrain.cli.candidate_output import print_decided
from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option, yes_option
from cyberbrain.cli.prompts import confirm


@click.command()
@click.argument("old")
@click.argument("new", default=".")
@click.option("--keep", is_flag=True, help="Serve them in the old project too, as for a fork.")
@yes_option
@brain_option
@json_option
def rescope(old: str, new: str, keep: bool, yes: bool, as_json: bool) -> None:
    """Move a project's memories to its new name.

    NEW is by default the project of the working folder. It is one commit.

    \b
    Example: cyberbrain rescope acme/shop newco/shop
    """
    brain = open_brain()
    target = "this project" if new == "." else new
    via = confirm(f"Serve the memories of {old} in {target}?", yes)
    decided = brain.rescope(old, new, keep=keep, via=via)
    print_decided(decided, "Rescoped", as_json, noun="memory")
