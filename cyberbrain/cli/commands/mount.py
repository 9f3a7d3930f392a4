"""`cyberbrain mount`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import access_options, json_option
from cyberbrain.cli.output import print_json, say


@click.command()
@click.argument("name")
@click.argument("location")
@click.option("--project", "projects", multiple=True, metavar="NAME", help="Read it only there.")
@click.option("--always", is_flag=True, help="Also take its always-on memories for every task.")
@access_options
@click.option("--yes", "-y", is_flag=True, hidden=True, expose_value=False)
@json_option
def mount(name: str, location: str, as_json: bool, **options: Any) -> None:
    """Read another brain, such as your team's, beside your own.

    \b
    Example: cyberbrain mount team github:acme/team-brain --project "acme/*"
    """
    commit = open_brain().mount(name, location, **options)
    if as_json:
        print_json({"name": name, "location": location, "commit": commit})
    else:
        say(
            f"Mounted {name} at commit {commit[:12]}. Its memories appear as {name}:ID.", fg="green"
        )
