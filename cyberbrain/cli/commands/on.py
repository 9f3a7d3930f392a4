"""`cyberbrain on`."""

from __future__ import annotations

from pathlib import Path

import click

from cyberbrain.agents.hook.off_switch import places_covering, places_naming
from cyberbrain.cli.hook_places import chosen_place, place_options
from cyberbrain.cli.output import print_json, say
from cyberbrain.home import Home
from cyberbrain.settings import Settings


@click.command()
@place_options
def on(folder: Path | None, project: str | None, as_json: bool) -> None:
    """Undo `off` for a folder or a project; by default, for wherever you are.

    \b
    Example: cyberbrain on ~/scratch
    """
    with Settings.changing(Home.find()) as settings:
        places = settings.hooks_off_in
        if project is not None:
            lifted = places_naming(places, chosen_place(folder, project))
        else:
            lifted = places_covering(places, folder or Path.cwd())
        settings.hooks_off_in = [place for place in places if place not in lifted]
    if as_json:
        print_json({"hooks_off_in": settings.hooks_off_in})
        return
    if lifted:
        say(f"Hooks are on again in {', '.join(lifted)}.")
    else:
        say("Hooks were not off there.")
    if settings.hooks_off_in:
        say(f"They are off in {', '.join(settings.hooks_off_in)}.")
