"""Finds where what an import brought in contradicts a memory from elsewhere."""

from __future__ import annotations

from cyberbrain.catalog.index import Index
from cyberbrain.domain.candidate import Change
from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import file_of
from cyberbrain.recall.similar import find_similar
from cyberbrain.repository import Repository

# Comparing takes milliseconds a memory, which a bulk import cannot spare.
_MAX_COMPARED = 500


def find_conflicts(repository: Repository, changes: dict[str, Change]) -> dict[str, list[str]]:
    """For each changed memory's id, the active ones that it contradicts; each pair once."""
    if not 0 < len(changes) <= _MAX_COMPARED:
        return {}
    with repository.snapshot() as snapshot:
        return _conflicts(snapshot.index, changes)


def _conflicts(index: Index, changes: dict[str, Change]) -> dict[str, list[str]]:
    conflicts: dict[str, list[str]] = {}
    for memory_id, change in changes.items():
        memory = change.applied_to(None if change.action == "add" else index.get(memory_id))
        if memory.status != "active":
            continue
        rivals = [
            other.id
            for other in find_similar(index, memory, frozenset([memory_id]))
            if other.relation == "conflict" and memory_id not in conflicts.get(other.id, ())
            if (rival := index.get(other.id)) and not _are_kept_apart(memory, rival)
        ]
        if rivals:
            conflicts[memory_id] = rivals
    return conflicts


def _are_kept_apart(a: Memory, b: Memory) -> bool:
    """One file's author meant both rules, and rules for different paths never meet."""
    files = {file_of(memory.origin) for memory in (a, b)}
    return len(files) == 1 or bool(a.paths and b.paths and set(a.paths).isdisjoint(b.paths))
