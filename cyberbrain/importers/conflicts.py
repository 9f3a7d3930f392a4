"""Finds where what an import brought in contradicts a memory from elsewhere."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from cyberbrain.catalog.index import Index
from cyberbrain.domain.candidate import Change
from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import file_of
from cyberbrain.recall.similar import find_similar
from cyberbrain.repository import Repository
from cyberbrain.review.candidate_pairs import similar_pairs

# Comparing takes milliseconds a memory, which a bulk import cannot spare.
_MAX_COMPARED = 500


def find_conflicts(repository: Repository, changes: dict[str, Change]) -> dict[str, list[str]]:
    """Return, by each changed memory's id, the others that it contradicts. Each pair comes once."""
    if not 0 < len(changes) <= _MAX_COMPARED:
        return {}
    with repository.snapshot() as snapshot:
        index = snapshot.index
        changed = [_as_changed(index, memory_id, change) for memory_id, change in changes.items()]
        active = [memory for memory in changed if memory.status == "active"]
        pairs = [(memory, rival) for memory in active for rival in _rivals(index, memory, changes)]
    pairs += (
        (active[first], active[second])
        for first, second, relation in similar_pairs(active)
        if relation == "conflict"
    )
    conflicts: dict[str, list[str]] = {}
    for memory, rival in pairs:
        if not _are_kept_apart(memory, rival):
            conflicts.setdefault(memory.id, []).append(rival.id)
    return conflicts


def _as_changed(index: Index, memory_id: str, change: Change) -> Memory:
    before = None if change.action == "add" else index.get(memory_id)
    return replace(change.applied_to(before), id=memory_id)


def _rivals(index: Index, memory: Memory, changed_ids: Iterable[str]) -> list[Memory]:
    """Return the memories that this one contradicts, other than those of this import."""
    similar = find_similar(index, memory, frozenset(changed_ids))
    rivals = (index.get(other.id) for other in similar if other.relation == "conflict")
    return [rival for rival in rivals if rival]


def _are_kept_apart(a: Memory, b: Memory) -> bool:
    """Whether one file's author meant both rules, or they are for different paths."""
    if file_of(a.origin) == file_of(b.origin):
        return True
    return bool(a.paths and b.paths) and set(a.paths).isdisjoint(b.paths)
