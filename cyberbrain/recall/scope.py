"""Whether a memory is for this caller, in this project, today."""

from __future__ import annotations

import json
import os
from collections.abc import Sequence
from fnmatch import fnmatchcase

from cyberbrain.catalog.index import Entry
from cyberbrain.domain import stamps
from cyberbrain.domain.memory import Memory
from cyberbrain.hosts.table import canonical_agent
from cyberbrain.recall.project import canonical_project, find_project
from cyberbrain.text.terms import fold


class Scope:
    """The caller. With no agent, or no project, memories limited to one are out of scope."""

    def __init__(
        self,
        agent: str | None = None,
        project: str | None = None,
        *,
        cwd: str | os.PathLike[str] | None = None,
        any_scope: bool = False,
    ) -> None:
        self.agent = agent
        self.project = canonical_project(project) if project else find_project(cwd)
        self.any_scope = any_scope
        # A bare folder name is too weak to claim `acme/portal`: namesakes would merge.
        self._may_be_partial = bool(project) or "/" in (self.project or "")
        self._today = stamps.today()
        self._verdicts = {"": True}

    def __str__(self) -> str:
        return f"project {self.project or 'none'}, agent {self.agent or 'none'}"

    def admits(self, entry: Entry) -> bool:
        if entry.scope not in self._verdicts:
            self._verdicts[entry.scope] = self.covers(*json.loads(entry.scope))
        return self._verdicts[entry.scope] and not self.has_expired(entry)

    def has_expired(self, memory: Entry | Memory) -> bool:
        return memory.expires is not None and memory.expires < self._today

    def covers(self, agents: Sequence[str], projects: Sequence[str]) -> bool:
        return self.any_scope or (
            (not agents or "*" in agents or any(map(self._is_agent, agents)))
            and (not projects or "*" in projects or any(map(self._is_project, projects)))
        )

    def _is_agent(self, pattern: str) -> bool:
        if self.agent is None:
            return False
        # A stored memory may hold an alias, and a glob may be written for the caller's alias.
        pattern = fold(canonical_agent(pattern))
        names = (self.agent, canonical_agent(self.agent))
        return any(fnmatchcase(fold(name), pattern) for name in names)

    def _is_project(self, pattern: str) -> bool:
        return self.project is not None and (
            names_project(pattern, self.project)
            or (self._may_be_partial and names_project(self.project, pattern))
        )


def names_project(pattern: str, project: str) -> bool:
    """`portal`, `acme/portal` and `acme/*` all name `github.com/acme/portal`."""
    pattern = fold(canonical_project(pattern) if ":" in pattern else pattern).removesuffix(".git")
    parts = fold(project).split("/")
    return any(fnmatchcase("/".join(parts[i:]), pattern) for i in range(len(parts)))


def scopes_overlap(a: Memory, b: Memory) -> bool:
    """Whether one caller could be served both."""

    def meet(ours: list[str], theirs: list[str]) -> bool:
        pairs = ((x, y) for x in ours for y in theirs)
        return not (ours and theirs) or any(
            names_project(x, y) or names_project(y, x) for x, y in pairs
        )

    our_agents = [canonical_agent(name) for name in a.agents]
    their_agents = [canonical_agent(name) for name in b.agents]
    return meet(our_agents, their_agents) and meet(a.projects, b.projects)
