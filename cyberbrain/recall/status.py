"""Where things stand."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from cyberbrain.catalog.inbox_names import Waiting
from cyberbrain.recall.former_projects import FormerProject, former_projects
from cyberbrain.recall.project import find_project
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Mount, Sources
from cyberbrain.recall.standing import STANDING_BYTES, beyond_budget, standing_cost


@dataclass(frozen=True)
class Standing:
    """The always-on memories of one project. `routed` do not fit, so they come only by a match."""

    count: int
    bytes: int
    budget: int
    routed: list[str]


@dataclass(frozen=True)
class MountStatus:
    """`commit` is None, and `problem` says why, if the mount cannot be read now."""

    name: str
    location: str
    projects: list[str]
    always: bool
    commit: str | None
    memories: int
    problem: str
    # The projects and tags whose memories a standing order shares with it.
    shares: list[str] = field(default_factory=list)


@dataclass(frozen=True, kw_only=True)
class Status:
    """`memories` counts the active ones. `items` are the ids of the pending candidates."""

    location: str
    commit: str
    memories: int
    pending: int
    items: list[str]
    approval: str
    auto_approve: list[str]
    project: str | None
    mounts: list[MountStatus]
    standing: Standing
    former_projects: list[FormerProject]


def status(sources: Sources, mounts: Sequence[Mount], local_folder: Path) -> Status:
    own = sources.available[0].snapshot
    sizes = {source.name: source.snapshot.index.size()[0] for source in sources.available}
    pending = sorted(Waiting(own).pending)
    return Status(
        location=own.store.location,
        commit=own.commit,
        memories=own.index.size()[0],
        pending=len(pending),
        items=pending,
        **vars(own.policy),
        project=find_project(),
        standing=_standing(sources),
        former_projects=former_projects(own.index, local_folder),
        mounts=[
            MountStatus(
                name,
                repository.store.location,
                list(projects),
                always,
                sources.commits.get(name),
                sizes.get(name, 0),
                sources.unavailable.get(name, ""),
                [*share.get("projects", ()), *share.get("tags", ())] if share else [],
            )
            for name, repository, projects, always, share in mounts
        ],
    )


def _standing(sources: Sources) -> Standing:
    """Return the standing rules here, for an agent that has none of them in its own files."""
    scope = Scope()
    memories = {
        source.qualified(entry.id): entry.memory
        for source in sources.available
        if source.always
        for entry in filter(scope.admits, source.snapshot.index.labelled("always"))
    }
    routed = beyond_budget(memories)
    spent = sum(standing_cost(memories[name]) for name in memories.keys() - routed)
    return Standing(len(memories), spent, STANDING_BYTES, routed)
