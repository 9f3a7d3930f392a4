"""`cyberbrain share`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import json_option, yes_option
from cyberbrain.cli.output import note, say
from cyberbrain.cli.prompts import confirm, will_ask
from cyberbrain.cli.proposal_output import print_proposal


@click.command()
@click.argument("memory_id", metavar="ID")
@click.option("--to", required=True, metavar="NAME", help="The mounted brain.")
@click.option("--anonymous", is_flag=True, help="Leave your name out of the files.")
@click.option("--reason", default="", metavar="TEXT", help="Why, for its reviewers.")
@click.option("--again", is_flag=True, help="Raise it even if it was rejected there.")
@yes_option
@json_option
def share(memory_id: str, yes: bool, as_json: bool, **options: Any) -> None:
    """Propose a copy of one of your memories to a mounted brain.

    \b
    Example: cyberbrain share staging-roles-need-admin --to team
    """
    brain = open_brain()
    if will_ask(yes):
        memory = brain.read(memory_id, track=False).items[0]
        say(f"{memory.summary}\n{memory.body}".rstrip(), err=True)
    via = confirm(f"Let everyone who can read {options['to']} see this?", yes, default=False)
    print_proposal(brain.share(memory_id, via=via, **options), as_json, brain=options["to"])
    if options["anonymous"]:
        note(
            "The files do not name you, but the host still records whose account pushed, and when."
        )
