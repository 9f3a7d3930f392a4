"""`cyberbrain dismiss`."""

from __future__ import annotations

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option, yes_option
from cyberbrain.cli.output import print_json, say
from cyberbrain.cli.prompts import confirm, will_ask
from cyberbrain.text.display import one_line


@click.command()
@click.argument("first", metavar="ID")
@click.argument("second", metavar="OTHER_ID")
@click.option("--reason", default="", metavar="TEXT", help="Why, for the record.")
@yes_option
@brain_option
@json_option
def dismiss(first: str, second: str, reason: str, yes: bool, as_json: bool) -> None:
    """Stop flagging two memories as a contradiction.

    Both stay as they are. It holds on every machine, until either is reworded.

    \b
    Example: cyberbrain dismiss api-port admin-port
    """
    brain = open_brain()
    if will_ask(yes):
        for memory in brain.read([first, second], track=False).items:
            say(one_line(f"{memory.summary} ({memory.id})"), err=True)
    via = confirm("Can both hold?", yes)
    dismissal = brain.dismiss(first, second, reason=reason, via=via)
    if as_json:
        print_json(dismissal)
    elif dismissal.changed:
        say(f"Dismissed the flag in commit {dismissal.commit[:12]}.", fg="green")
    else:
        say("That flag was already dismissed.")
