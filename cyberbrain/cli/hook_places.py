"""What `off` and `on` share: the folder or project that they are about."""

from __future__ import annotations

from pathlib import Path

import click

from cyberbrain.cli.options import combine, json_option
from cyberbrain.errors import InputError
from cyberbrain.recall.project import canonical_project, find_project

place_options = combine(
    click.argument("folder", required=False, type=click.Path(file_okay=False, path_type=Path)),
    click.option("--project", metavar="NAME", help="A project, in any checkout of it."),
    json_option,
)


def chosen_place(folder: Path | None, project: str | None) -> str:
    """Return the place as it is saved. By default it is this project, or else this folder."""
    if folder and project:
        raise InputError("Give a folder or --project, not both.")
    if project is not None:
        name = canonical_project(project)
        if not name:
            raise InputError("Name the project, such as --project acme/shop.")
        return name
    if folder:
        return str(folder.resolve())
    return find_project() or str(Path.cwd().resolve())
