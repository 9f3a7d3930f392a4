"""`cyberbrain noise`."""

from __future__ import annotations

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import json_option
from cyberbrain.cli.output import print_json, say
from cyberbrain.recall.noise import BY_TEXT


@click.command()
@click.argument("memory_id", metavar="ID")
@click.option("--undo", is_flag=True, help="Remove all of this memory's marks.")
@json_option
def noise(memory_id: str, undo: bool, as_json: bool) -> None:
    """Mark a memory's latest serving as noise, so that hooks here do not repeat it.

    If it came by its text, it needs a better match from now on. If it came by a cue, that cue is
    muted. An agent that asks still gets it.

    \b
    Example: cyberbrain noise emulator-address
    """
    brain = open_brain()
    if undo:
        had_marks = brain.clear_noise(memory_id)
        if as_json:
            print_json({"id": memory_id, "changed": had_marks})
        else:
            say(f"Removed the marks of {memory_id}." if had_marks else f"{memory_id} has no marks.")
        return
    served = brain.mark_noise(memory_id)
    if as_json:
        print_json(served)
    elif served.why == BY_TEXT:
        say(f"On this machine, {memory_id} now needs a relevance above {served.relevance:.2f}.")
    else:
        say(f"On this machine, hooks no longer serve {memory_id} for “{served.why}”.")
