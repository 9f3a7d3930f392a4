"""`mount`, `unmount`, `share` and `move`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.cli import common
from cyberbrain.cli.output import note, print_json, say
from cyberbrain.cli.writing import report
from cyberbrain.text.display import plural


@click.command()
@click.argument("name")
@click.argument("location")
@click.option("--project", "projects", multiple=True, metavar="NAME", help="Read it only there.")
@click.option("--always", is_flag=True, help="Also take its always-on memories for every task.")
@common.access_options
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
@common.json_option
def mount(name: str, location: str, as_json: bool, **options: Any) -> None:
    """Read another brain, such as your team's, beside your own.

    \b
    Example: cyberbrain mount team github:acme/team-brain --project "acme/*"
    """
    commit = common.open_brain().mount(name, location, **options)
    if as_json:
        print_json({"name": name, "location": location, "commit": commit})
    else:
        say(
            f"Mounted {name} at commit {commit[:12]}. Its memories appear as {name}:ID.", fg="green"
        )


@click.command()
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
@common.json_option
def unmount(name: str, as_json: bool) -> None:
    """Stop reading a mounted brain.

    \b
    Example: cyberbrain unmount team
    """
    common.open_brain().unmount(name)
    if as_json:
        print_json({"name": name})
    else:
        say(f"Unmounted {name}. Its repository is untouched.")


@click.command()
@click.argument("memory_id", metavar="ID")
@click.option("--to", required=True, metavar="NAME", help="The mounted brain.")
@click.option("--anonymous", is_flag=True, help="Leave your name out of the files.")
@click.option("--reason", default="", metavar="TEXT", help="Why, for its reviewers.")
@click.option("--again", is_flag=True, help="Raise it even if it was rejected there.")
@common.yes_option
@common.json_option
def share(memory_id: str, yes: bool, as_json: bool, **options: Any) -> None:
    """Propose a copy of one of your memories to a mounted brain.

    \b
    Example: cyberbrain share staging-roles-need-admin --to team
    """
    brain = common.open_brain()
    if common.will_ask(yes):
        memory = brain.read(memory_id, track=False).items[0]
        say(f"{memory.summary}\n{memory.body}".rstrip(), err=True)
    via = common.confirm(f"Let everyone who can read {options['to']} see this?", yes, default=False)
    report(brain.share(memory_id, via=via, **options), as_json, brain=options["to"])
    if options["anonymous"]:
        note(
            "The files do not name you, but the host still records whose account pushed, and when."
        )


@click.command()
@click.argument("location")
@click.option("--create", is_flag=True, help="Make the GitHub repository, private.")
@common.access_options
@common.yes_option
@common.brain_option
@common.json_option
def move(location: str, yes: bool, as_json: bool, **options: Any) -> None:
    """Carry the brain, with its history and inbox, to another store.

    If a brain is already there, your memories are proposed to it instead.

    \b
    Example: cyberbrain move github:you/brain --create
    """
    brain = common.open_brain()
    via = common.confirm(f"Move the brain from {brain.location} to {location}?", yes)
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
    advice = "You may delete it" if moved.history else "Keep it: only it has its history"
    if moved.was_identical:
        advice = "Do not delete it unless you are sure that the two are different repositories"
    note(f"The old copy at {moved.previous} is no longer used. {advice}.")
