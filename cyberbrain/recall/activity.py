"""A bounded log of what the hooks served on this machine. It holds no prompt, command or output."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from cyberbrain.domain import stamps
from cyberbrain.errors import InputError, NextStep, NotFoundError
from cyberbrain.hosts.table import canonical_agent
from cyberbrain.local_database import LocalDatabase
from cyberbrain.recall.answer import ALWAYS_ON, Item
from cyberbrain.recall.noise import came_with_another, logged_reason
from cyberbrain.recall.project import canonical_project
from cyberbrain.recall.scope import names_project
from cyberbrain.recall.usage import Usage
from cyberbrain.text.display import one_line

ServingMoment = Literal["start", "prompt", "command", "file", "address", "error", "interrupt"]

KEPT_SERVINGS = 2000
_MOST_SERVED = 10
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS servings (at TEXT, agent TEXT, project TEXT, moment TEXT, items TEXT);
CREATE TRIGGER IF NOT EXISTS bounded AFTER INSERT ON servings BEGIN
    DELETE FROM servings WHERE rowid <= new.rowid - {KEPT_SERVINGS};
END;
"""


@dataclass(frozen=True)
class ServedMemory:
    id: str
    why: str
    relevance: float


@dataclass(frozen=True)
class Serving:
    """What one hook gave to one agent. `at` is an ISO time."""

    at: str
    agent: str
    project: str | None
    moment: ServingMoment
    items: list[ServedMemory]


@dataclass(frozen=True, kw_only=True)
class Activity:
    """The latest servings, newest first.

    `most_served` counts over the whole log, but for standing rules. `never_served` lists the active
    memories that this machine has never served or read.
    """

    events: list[Serving]
    most_served: dict[str, int]
    never_served: list[str]


class ActivityLog:
    """The log of one brain and its mounts, kept in its `Repository.local_folder`."""

    def __init__(self, folder: Path) -> None:
        self._db = LocalDatabase(folder / "activity.sqlite", _SCHEMA)

    def add(
        self, agent: str, project: str | None, moment: ServingMoment, items: Sequence[Item]
    ) -> None:
        served = [(item.id, logged_reason(item.why), item.relevance) for item in items]
        row = (stamps.now(), canonical_agent(agent), project, moment, json.dumps(served))
        self._db.change("INSERT INTO servings VALUES (?, ?, ?, ?, ?)", [row])

    def servings(self, agent: str | None = None, project: str | None = None) -> list[Serving]:
        """Return the servings to this agent and in this project, or all; the newest first."""
        rows = self._db.select("SELECT * FROM servings ORDER BY rowid DESC")
        found = [
            Serving(at, to, where, moment, [ServedMemory(*item) for item in json.loads(items)])
            for at, to, where, moment, items in rows
        ]
        if agent:
            found = [one for one in found if one.agent == canonical_agent(agent)]
        if project:
            name = canonical_project(project)
            found = [one for one in found if one.project and names_project(name, one.project)]
        return found

    def latest(self, memory_id: str) -> ServedMemory | None:
        """Return how the memory was last served, if the log still has that."""
        items = (item for serving in self.servings() for item in serving.items)
        return next((item for item in items if item.id == memory_id), None)


def summarise(servings: list[Serving], unused: Iterable[str], limit: int) -> Activity:
    items = (item for serving in servings for item in serving.items)
    counts = Counter(item.id for item in items if item.why != ALWAYS_ON)
    return Activity(
        events=servings[:limit],
        most_served=dict(counts.most_common(_MOST_SERVED)),
        never_served=list(unused),
    )


def serving_to_mark(log: ActivityLog, memory: str | ServedMemory) -> ServedMemory:
    """Return the serving that a mark of noise is about: the given one, or an id's latest."""
    served = _latest_serving(log, memory) if isinstance(memory, str) else memory
    if served.why == ALWAYS_ON:
        raise InputError(f"{served.id} is always on.", NextStep("not_always", id=served.id))
    if came_with_another(served.why):
        raise InputError(f"{served.id} was served as it {served.why}. Mark that one instead.")
    return served


def marked_servings(usages: Mapping[str, Usage]) -> list[ServedMemory]:
    """Return the marks of noise in each brain, given by its mount's name or "" for one's own."""
    return [
        ServedMemory(f"{name}:{mark.id}" if name else mark.id, mark.why, mark.relevance)
        for name, usage in usages.items()
        for mark in usage.noise_marks()
    ]


def _latest_serving(log: ActivityLog, memory_id: str) -> ServedMemory:
    served = log.latest(memory_id)
    if served is None:
        raise NotFoundError(
            f"No hook has served {one_line(memory_id)[:80]!r} lately.", NextStep("list_activity")
        )
    return served
