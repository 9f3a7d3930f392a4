"""Whether a memory is for this caller, in this project, today."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Sequence
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path

from cyberbrain.catalog.index import Entry
from cyberbrain.domain import stamps
from cyberbrain.domain.memory import Memory
from cyberbrain.recall.project import canonical_project, find_project, top_folder
from cyberbrain.text.terms import fold


class Scope:
    """The caller. With no agent, or no project, memories limited to one are out of scope.

    `paths` gives the files that the task or call names. It is called only if a memory has folders.
    """

    def __init__(
        self,
        agent: str | None = None,
        project: str | None = None,
        *,
        cwd: str | os.PathLike[str] | None = None,
        any_scope: bool = False,
        paths: Callable[[], Sequence[str]] = tuple,
    ) -> None:
        self.agent = agent
        self.project = canonical_project(project) if project else find_project(cwd)
        self.any_scope = any_scope
        # A bare folder name is too weak to claim `acme/portal`: namesakes would merge.
        self._may_be_partial = bool(project) or "/" in (self.project or "")
        self._cwd = cwd
        self._paths = paths
        self._today = stamps.today()
        self._verdicts = {"": True}

    def __str__(self) -> str:
        return f"project {self.project or 'none'}, agent {self.agent or 'none'}"

    @cached_property
    def root(self) -> Path:
        """The project's top folder."""
        return top_folder(Path(self._cwd or ".").absolute())

    def admits(self, entry: Entry) -> bool:
        if entry.scope not in self._verdicts:
            self._verdicts[entry.scope] = self.covers(*json.loads(entry.scope))
        return self._verdicts[entry.scope] and not self.has_expired(entry)

    def has_expired(self, memory: Entry | Memory) -> bool:
        return memory.expires is not None and memory.expires < self._today

    def covers(
        self, agents: Sequence[str], projects: Sequence[str], folders: Sequence[str] = ()
    ) -> bool:
        return self.any_scope or (
            (not agents or "*" in agents or any(map(self._is_agent, agents)))
            and (not projects or "*" in projects or any(map(self._is_project, projects)))
            and (not folders or any(map(self._is_folder, folders)))
        )

    def _is_folder(self, folder: str) -> bool:
        return any(_is_within(place, folder) for place in self._places)

    @cached_property
    def _places(self) -> list[str]:
        """The working folder and the named files, relative to the project's root."""
        working = Path(self._cwd or ".").absolute()
        root = self.root
        named = [path.replace("\\", "/") for path in self._paths()]
        # People name a file from where they are, or from the root.
        whole = [os.path.normpath(base / path) for path in named for base in (working, root)]
        inside = [path for path in (working, *map(Path, whole)) if path.is_relative_to(root)]
        return [path.relative_to(root).as_posix() for path in inside]

    def _is_agent(self, pattern: str) -> bool:
        if self.agent is None:
            return False
        from cyberbrain.hosts.table import canonical_agent

        # A stored memory may hold an alias, and a glob may be written for the caller's alias.
        pattern = fold(canonical_agent(pattern))
        names = (self.agent, canonical_agent(self.agent))
        return any(fnmatchcase(fold(name), pattern) for name in names)

    def _is_project(self, pattern: str) -> bool:
        return self.project is not None and (
            names_project(pattern, self.project)
            or (self._may_be_partial and names_project(self.project, pattern))
        )


def _is_within(path: str, folder: str) -> bool:
    """Whether a relative path is the folder or below it. The folder may have wildcards."""
    start = "/".join(fold(path).split("/")[: folder.count("/") + 1])
    return start == fold(folder) or fnmatchcase(start, fold(folder))


def names_project(pattern: str, project: str) -> bool:
    """`portal`, `acme/portal` and `acme/*` all name `github.com/acme/portal`."""
    pattern = fold(canonical_project(pattern) if ":" in pattern else pattern).removesuffix(".git")
    parts = fold(project).split("/")
    return any(fnmatchcase("/".join(parts[i:]), pattern) for i in range(len(parts)))


def scopes_overlap(a: Memory, b: Memory) -> bool:
    """Whether one caller could be served both."""
    from cyberbrain.hosts.table import canonical_agent

    def meet(ours: list[str], theirs: list[str]) -> bool:
        pairs = ((x, y) for x in ours for y in theirs)
        return not (ours and theirs) or any(
            names_project(x, y) or names_project(y, x) for x, y in pairs
        )

    are_nested = any(_is_within(x, y) or _is_within(y, x) for x in a.folders for y in b.folders)
    if a.folders and b.folders and not are_nested:
        return False
    our_agents = [canonical_agent(name) for name in a.agents]
    their_agents = [canonical_agent(name) for name in b.agents]
    return meet(our_agents, their_agents) and meet(a.projects, b.projects)
