"""`cyberbrain off`."""

from __future__ import annotations

from pathlib import Path

import click

from cyberbrain.cli.hook_places import chosen_place, place_options
from cyberbrain.cli.output import print_json, say
from cyberbrain.errors import InputError
from cyberbrain.home import Home
from cyberbrain.settings import Settings


@click.command()
@place_options
def off(folder: Path | None, project: str | None, as_json: bool) -> None:
    """Serve nothing unasked in a folder or a project; by default, this project.

    For one run of an agent, set CYBERBRAIN_HOOKS=off instead.

    \b
    Example: cyberbrain off ~/scratch
    """
    if folder and not folder.exists():
        raise InputError(f"There is no folder {folder}. For a project, use --project NAME.")
    place = chosen_place(folder, project)
    with Settings.changing(Home.find()) as settings:
        settings.hooks_off_in = sorted({*settings.hooks_off_in, place})
    if as_json:
        print_json({"hooks_off_in": settings.hooks_off_in})
    else:
        say(f"Hooks serve nothing in {place}. `cyberbrain on` undoes that.")
