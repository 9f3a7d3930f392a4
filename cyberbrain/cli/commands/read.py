"""`cyberbrain read`."""

from __future__ import annotations

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import at_option, brain_option, json_option
from cyberbrain.cli.output import print_json, say
from cyberbrain.domain import repo_paths
from cyberbrain.domain.memory import split_id


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@at_option
@click.option("--no-track", is_flag=True, help="Do not count this as use.")
@brain_option
@json_option
def read(ids: tuple[str, ...], at: tuple[str, ...], no_track: bool, as_json: bool) -> None:
    """Print whole memories.

    `read BRAIN.md` prints the protocol for agents.

    \b
    Example: cyberbrain read staging-roles-need-admin --at 1a2b3c4d
    """
    from cyberbrain.domain.codec import render_memory

    reading = open_brain().read(ids, at=at, track=not no_track)
    if as_json:
        print_json(reading)
        return
    for memory in reading.items:
        mount, _ = split_id(memory.id)
        commit = reading.commits.get(mount, reading.commit)
        pin = f"version {memory.version[:12]}, commit {commit[:12]}"
        if memory.path == repo_paths.PROTOCOL:
            say(f"{memory.body.rstrip()}\n\n({pin})")
        else:  # As a comment, so that the output can be edited and given back with --file.
            say(render_memory(memory).replace("\n", f"\n# {pin}\n", 1))
