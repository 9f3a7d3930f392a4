"""Where the person has switched the hooks off: for one run, a folder or a project."""

from __future__ import annotations

import os
from collections.abc import Sequence
from pathlib import Path

from cyberbrain.recall.project import find_project
from cyberbrain.recall.scope import names_project

VARIABLE = "CYBERBRAIN_HOOKS"


def is_off_for_this_run() -> bool:
    return os.environ.get(VARIABLE, "").strip().lower() in ("off", "0", "false", "no")


def places_covering(places: Sequence[str], folder: Path) -> list[str]:
    """Return those of the places, each an absolute folder or a project, that the folder is in."""
    if not places:
        return []
    folder = folder.resolve()
    project = find_project(folder)

    def covers(place: str) -> bool:
        if Path(place).is_absolute():
            return folder.is_relative_to(place)
        return project is not None and names_project(place, project)

    return list(filter(covers, places))


def places_naming(places: Sequence[str], project: str) -> list[str]:
    """Return those of the places that are this project, by a longer or a shorter name."""
    names = (place for place in places if not Path(place).is_absolute())
    return [name for name in names if names_project(name, project) or names_project(project, name)]
