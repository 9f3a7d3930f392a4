"""What keeps a waiting change from landing as it was proposed."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from typing import Literal

from cyberbrain.catalog.index import Index
from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.memory import Memory
from cyberbrain.review.merge import Clash, merge_update
from cyberbrain.review.versions import memory_at

# What has become of the change's memory, or of the id that it wants. "" is no obstacle.
Obstacle = Literal["", "changed", "retired", "fused", "deleted", "id_taken"]


def obstacle_to(index: Index, change: Change) -> Obstacle:
    found = index.get(change.id)
    if change.action == "add":
        return "id_taken" if found and not change.generated else ""
    if not found:
        return "deleted"
    is_current = found.version.startswith(change.base or "-")
    takes_it_out = is_current and "status" in change.fields
    if served_fusion(index, found) and not takes_it_out:
        return "fused"
    if is_current:
        return ""
    if change.action == "update" and found.status != "active":
        return "retired"
    return "changed"


def overtaken_fusions(index: Index, batch: Sequence[Candidate]) -> list[Candidate]:
    """Return the fusions whose originals have changed, or are changed by the rest of the batch."""
    fusions = {candidate.id: candidate for candidate in batch if _originals(candidate)}
    others = (candidate for candidate in batch if candidate.id not in fusions)
    changed = {change.id for other in others for change in other.changes if change.action != "add"}
    return [
        fusion
        for fusion in fusions.values()
        if any(change.id in changed or obstacle_to(index, change) for change in _originals(fusion))
    ]


def _originals(candidate: Candidate) -> list[Change]:
    return [change for change in candidate.changes if change.action == "consolidate"]


def served_fusion(index: Index, memory: Memory) -> Memory | None:
    """Return the fusion that agents are served in this memory's place, if there is one."""
    heir = index.heir_of(memory)
    if heir and heir is not memory and heir.status == "active":
        return heir
    return None


def rebased(
    snapshot: Snapshot, change: Change, version: str, keep: Collection[str] = ()
) -> tuple[Change, list[Clash]]:
    """Move a change onto another version of its memory, merging an update with what came between.

    In a clash the change wins, unless `keep` names that field.
    """
    moved = replace(change, base=version)
    memory = snapshot.index.get(change.id)
    if change.action != "update" or not memory:
        return moved, []
    onto = memory_at(snapshot, memory, version)
    if not onto:
        return moved, []
    merge = merge_update(change.fields, memory_at(snapshot, memory, change.base or "-"), onto, keep)
    return replace(moved, fields=merge.fields), merge.clashes
