"""`cyberbrain diff`."""

from __future__ import annotations

import re

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option
from cyberbrain.cli.output import note, print_diff, print_json, say
from cyberbrain.errors import InputError
from cyberbrain.review.history import Diff
from cyberbrain.text.display import one_line


@click.command()
@click.argument("names", nargs=-1, metavar="[ID] [OLD [NEW]]")
@click.option(
    "--id", "memory_id", metavar="ID", help="Only this memory, if its id looks like a SHA."
)
@brain_option
@json_option
def diff(names: tuple[str, ...], memory_id: str | None, as_json: bool) -> None:
    """Show what changed between commits or versions.

    With no NEW it compares with now, and with neither it shows the last change.

    \b
    Example: cyberbrain diff use-uv 1a2b3c4d
    """
    shas = []
    for name in names:
        if "/" in name:
            shas.append(name)  # A memory's path.
        else:
            shas += name.split("..")
    if shas and not memory_id and not re.fullmatch("[0-9a-fA-F]{4,}", shas[0]):
        memory_id = shas.pop(0)
    if len(shas) > 2:
        raise InputError("Give at most two commits or versions.")
    found = open_brain().diff(*shas, memory_id=memory_id)
    if as_json:
        print_json(found)
        return
    print_changes(found)
    if not found.changes:
        note("No memory differs.")


def print_changes(found: Diff, *, err: bool = False) -> None:
    for change in found.changes:
        say(one_line(change.path or f"{found.old} -> {found.new}"), bold=True, err=err)
        print_diff(change.diff, err=err)
