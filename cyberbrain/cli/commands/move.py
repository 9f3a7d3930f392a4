"""`cyberbrain move`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import access_options, brain_option, json_option, yes_option
from cyberbrain.cli.output import note, print_json, say
from cyberbrain.cli.prompts import confirm
from cyberbrain.text.display import plural


@click.command()
@click.argument("location")
@click.option("--create", is_flag=True, help="Make the GitHub repository, private.")
@access_options
@yes_option
@brain_option
@json_option
def move(location: str, yes: bool, as_json: bool, **options: Any) -> None:
    """Carry the brain, with its history and inbox, to another store.

    If a brain is already there, your memories are proposed to it instead.

    \b
    Example: cyberbrain move github:you/brain --create
    """
    brain = open_brain()
    via = confirm(f"Move the brain from {brain.location} to {location}?", yes)
    moved = brain.move(location, via=via, **options)
    if as_json:
        print_json(moved)
        return
    if moved.history:
        say(f"Moved the brain to {moved.location}, at commit {moved.commit[:12]}.", fg="green")
    else:
        say(
            f"{moved.location} already holds a brain, so this machine joined it and proposed "
            f"{plural(moved.proposed, 'memory')} there. Already known: {moved.known:,}."
        )
    if moved.proposed:
        note("Run `cyberbrain review` to approve them.")
    if moved.was_identical:
        advice = "Do not delete it unless you are sure that the two are different repositories"
    elif moved.history:
        advice = "You may delete it"
    else:
        advice = "Keep it: only it has its history"
    note(f"The old copy at {moved.previous} is no longer used. {advice}.")
