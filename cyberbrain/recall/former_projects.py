"""Finds memories that are limited to a name that this checkout's project may have had before."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

from cyberbrain.catalog.index import Index
from cyberbrain.catalog.project_counts import project_counts
from cyberbrain.recall.checkouts import known_checkouts
from cyberbrain.recall.project import find_project, find_root, other_names
from cyberbrain.recall.scope import Scope, names_project
from cyberbrain.text.display import plural


@dataclass(frozen=True)
class FormerProject:
    """A name whose memories are not served here. `why` tells how it is tied to this checkout.

    It is `likely` this project's old name, unless it is only a namesake, or the project has
    memories under its present name too.
    """

    name: str
    memories: int
    why: str
    likely: bool

    def __str__(self) -> str:
        memories = plural(self.memories, "memory")
        return f"{memories} of the project {self.name} cannot be served here, though {self.why}."


def former_projects(index: Index, local_folder: Path) -> list[FormerProject]:
    """Return the names, for the working folder's project."""
    project = find_project()
    root = find_root() if project else None
    if not root or not project:
        return []
    scope = Scope()
    counts: dict[str, int] = {}
    has_its_own = False
    for projects, count in project_counts(index):
        if scope.covers([], projects):
            has_its_own = True
        else:
            counts |= {name: counts.get(name, 0) + count for name in projects}
    checkouts = known_checkouts(local_folder)
    evidence = other_names(root)
    evidence |= dict.fromkeys(checkouts.pop(str(root), []), "this checkout had that name before")
    found = []
    for name, count in sorted(counts.items()):
        whys = [why for other, why in evidence.items() if names_project(name, other)]
        is_elsewhere = any(names_project(name, names[-1]) for names in checkouts.values() if names)
        if whys:
            found.append(FormerProject(name, count, whys[-1], likely=not has_its_own))
        elif _last_part(name) == _last_part(project) and not is_elsewhere and not has_its_own:
            found.append(
                FormerProject(name, count, "the names differ only in their owner", likely=False)
            )
    return found


def _last_part(project: str) -> str:
    return project.rpartition("/")[2].casefold()
