"""The project names that each checkout on this machine has had."""

import os
from contextlib import suppress
from pathlib import Path

from cyberbrain.home import read_state, write_state
from cyberbrain.recall.project import find_project, find_root

_CHECKOUTS = "checkouts.json"


def known_checkouts(local_folder: Path) -> dict[str, list[str]]:
    """Return each checkout's root with its names, the latest last."""
    return read_state(local_folder / _CHECKOUTS)


def remember_project(local_folder: Path, cwd: str | os.PathLike[str] | None = None) -> None:
    """Note the checkout's present name, so that a later change of its remote can be noticed."""
    with suppress(OSError):
        root = find_root(cwd)
        project = find_project(root) if root else None
        if project:
            checkouts = known_checkouts(local_folder)
            names = checkouts.get(str(root), [])
            if project not in names:
                write_state(local_folder / _CHECKOUTS, checkouts | {str(root): [*names, project]})
