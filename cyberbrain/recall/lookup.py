"""Memories by id, and browsing without a task."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

from cyberbrain.catalog.index import Index
from cyberbrain.domain import repo_paths
from cyberbrain.domain.memory import KINDS, SOURCES, STATUSES, Memory
from cyberbrain.errors import InputError
from cyberbrain.recall.request import checked_limit
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import OWN, Source, Sources
from cyberbrain.text.terms import fold


@dataclass(frozen=True, kw_only=True)
class Reading:
    """Memories as they are stored. Those from `list` have no bodies."""

    commit: str
    items: list[Memory]
    commits: dict[str, str]
    unavailable: dict[str, str]


def read(sources: Sources, ids: Sequence[str], *, track: bool) -> Reading:
    """Whole memories of any status, in the order asked for."""
    owned = [sources.owner_of(qualified) for qualified in dict.fromkeys(ids)]
    found = [(source, _find(source, bare)) for source, bare in owned]
    for source in sources.available:
        source.snapshot.read(m.version for owner, m in found if owner is source and m.body_tokens)
    items = [
        replace(source.snapshot.with_bodies([memory])[0], id=source.qualified(memory.id))
        for source, memory in found
    ]
    if track:
        memories = [item.id for item in items if item.path != repo_paths.PROTOCOL]
        sources.record_use(memories, was_read=True)
    return _reading(sources, items)


class Filter(NamedTuple):
    """`agent` and `project` keep the memories that would be served there."""

    kind: str | None = None
    tags: Sequence[str] = ()
    source: str | None = None
    status: str | None = "active"
    agent: str | None = None
    project: str | None = None
    always: bool = False

    def select(self, index: Index) -> Iterator[Memory]:
        """In order of id, without bodies."""
        known = {"kind": KINDS, "source": SOURCES, "status": (*STATUSES, "all")}
        for name, choices in known.items():
            if getattr(self, name) not in (None, *choices):
                raise InputError(f"`{name}` must be one of {', '.join(choices)}.")
        scope = Scope(self.agent, self.project)
        tags = {fold(tag.lstrip("#")) for tag in self.tags}
        return (
            memory
            for memory in index.memories(None if self.status == "all" else self.status)
            if self.kind in (None, memory.kind)
            and self.source in (None, memory.source)
            and (memory.always or not self.always)
            and (not tags or tags <= set(map(fold, memory.tags)))
            and scope.covers(
                memory.agents if self.agent else (), memory.projects if self.project else ()
            )
        )


def browse(
    sources: Sources,
    wanted: Filter,
    limit: int | None,
    *,
    unused: bool = False,
    local_bodies: bool = False,
) -> Reading:
    """List the wanted memories; with `unused`, only those never served or read here."""

    def found_in(source: Source) -> Iterator[Memory]:
        used = _used_ids(source) if unused else set()
        memories: Iterable[Memory]
        memories = (m for m in wanted.select(source.snapshot.index) if m.id not in used)
        if local_bodies and not source.snapshot.store.remote:
            memories = source.snapshot.with_bodies(list(memories))
        for memory in memories:
            yield memory if source.name == OWN else replace(memory, id=source.qualified(memory.id))

    asked = (source for source in sources.available if source.always or not wanted.always)
    found = chain.from_iterable(map(found_in, asked))
    return _reading(sources, list(islice(found, None if limit is None else checked_limit(limit))))


def _used_ids(source: Source) -> set[str]:
    return {memory_id for memory_id, use in source.usage.of().items() if use.uses}


def _find(source: Source, memory_id: str) -> Memory:
    if memory_id.lower() != repo_paths.PROTOCOL.lower():
        return source.snapshot.require(memory_id)
    from cyberbrain.domain.bundled import bundled
    from cyberbrain.secrets import mask_secrets
    from cyberbrain.text.charset import decode_expecting_utf8

    data = (
        source.snapshot.read_file(repo_paths.PROTOCOL) or bundled(repo_paths.PROTOCOL).read_bytes()
    )
    return Memory(
        id=repo_paths.PROTOCOL,
        kind="workflow",
        summary="How an agent uses this brain.",
        body=mask_secrets(decode_expecting_utf8(data)),
        version=source.snapshot.index.blob(repo_paths.PROTOCOL) or "",
        path=repo_paths.PROTOCOL,
    )


def _reading(sources: Sources, items: list[Memory]) -> Reading:
    return Reading(
        commit=sources.commit, items=items, commits=sources.commits, unavailable=sources.unavailable
    )
