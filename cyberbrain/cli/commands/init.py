"""`cyberbrain init`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.options import access_options, json_option
from cyberbrain.cli.output import TerminalReporter, note, print_json, say
from cyberbrain.cli.prompts import will_ask
from cyberbrain.home import Home
from cyberbrain.settings import Settings
from cyberbrain.text.display import plural


@click.command()
@click.argument("location", required=False)
@click.option("--create", is_flag=True, help="Make the GitHub repository, private.")
@click.option("--starter", is_flag=True, help="Propose a few useful memories.")
@click.option("--switch", is_flag=True, help="Use this brain instead of the current one.")
@access_options
@click.option("--yes", "-y", is_flag=True, help="Do not offer to wire up agents, import or scan.")
@json_option
def init(yes: bool, as_json: bool, **options: Any) -> None:
    """Make a brain, or join one. Safe to repeat.

    LOCATION is github:OWNER/REPO, any Git URL, or a path. With none, the brain lives on this
    machine, and `move` can take it elsewhere later.

    \b
    Example: cyberbrain init github:you/brain --create
    """
    is_first_run = Settings.load(Home.find()).location is None
    with Brain.init(**options, reporter=TerminalReporter()) as brain:
        found = brain.status()
        if as_json:
            print_json(found)
            return
        size = plural(found.memories, "memory")
        say(f"Your brain is at {found.location} ({size}, commit {found.commit[:12]}).", fg="green")
        # A person who broke off the first run gets its offers again.
        is_empty = not found.memories and not found.pending
        if (is_first_run or is_empty) and will_ask(yes):
            from cyberbrain.cli.first_run import welcome

            welcome(brain)
            found = brain.status()
        if found.pending:
            note(f"{plural(found.pending, 'candidate')} awaiting review: run `cyberbrain review`.")
        elif not found.memories:
            note('Next: `cyberbrain teach "..."`, and `cyberbrain setup` to wire up your agents.')
            note("`cyberbrain import ~ .` brings in the rules that they already have.")
