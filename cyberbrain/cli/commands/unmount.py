"""`cyberbrain unmount`."""

from __future__ import annotations

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import json_option
from cyberbrain.cli.output import print_json, say


@click.command()
@click.argument("name")
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
@json_option
def unmount(name: str, as_json: bool) -> None:
    """Stop reading a mounted brain.

    \b
    Example: cyberbrain unmount team
    """
    open_brain().unmount(name)
    if as_json:
        print_json({"name": name})
    else:
        say(f"Unmounted {name}. Its repository is untouched.")
