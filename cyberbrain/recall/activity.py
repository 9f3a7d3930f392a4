"""Reports what the hooks served on this machine, from their log."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from cyberbrain.errors import InputError, NextStep, NotFoundError
from cyberbrain.hosts.table import canonical_agent
from cyberbrain.recall.activity_log import ActivityLog, ServingMoment
from cyberbrain.recall.answer import ALWAYS_ON
from cyberbrain.recall.noise import came_with_another
from cyberbrain.recall.project import canonical_project
from cyberbrain.recall.scope import names_project
from cyberbrain.recall.usage import Usage
from cyberbrain.text.display import one_line

_MOST_SERVED = 10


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


def servings_in(
    log: ActivityLog, agent: str | None = None, project: str | None = None
) -> list[Serving]:
    """Return the servings to this agent and in this project, or all; the newest first."""
    found = [
        Serving(at, to, where, moment, [ServedMemory(*item) for item in items])
        for at, to, where, moment, items in log.rows()
    ]
    if agent:
        found = [one for one in found if one.agent == canonical_agent(agent)]
    if project:
        name = canonical_project(project)
        found = [one for one in found if one.project and names_project(name, one.project)]
    return found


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
    items = (item for serving in servings_in(log) for item in serving.items)
    served = next((item for item in items if item.id == memory_id), None)
    if served is None:
        raise NotFoundError(
            f"No hook has served {one_line(memory_id)[:80]!r} lately.", NextStep("list_activity")
        )
    return served
