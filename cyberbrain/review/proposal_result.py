"""What a proposer is told: what became of a candidate, and why it may not do what was meant."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Literal

from cyberbrain.catalog.index import Index
from cyberbrain.domain import stamps
from cyberbrain.domain.broad_cues import cue_warnings
from cyberbrain.domain.candidate import Action, Change
from cyberbrain.domain.memory import AUTHORED_KEYS, Memory
from cyberbrain.errors import ConflictError, Entrance, NextStep, advise
from cyberbrain.recall.similar import Similar
from cyberbrain.review.obstacles import served_fusion
from cyberbrain.text.likeness import includes

ProposalStatus = Literal["pending", "approved", "known", "rejected", "skipped"]


@dataclass(slots=True, kw_only=True)
class Proposal:
    """What became of a candidate.

    `status` is `pending`, `approved`, `known` (the brain already says it), `rejected` (it was
    declined before) or, in a batch, `skipped`. `note` says why. `id` is the memory's id, and
    `commit` the head of the main branch afterwards.
    """

    candidate: str | None = None
    id: str
    status: ProposalStatus
    action: Action = "add"
    scope: str = ""
    similar: list[Similar] = field(default_factory=list)
    note: str = ""
    commit: str = ""
    # False if this call found it as it is, such as a candidate that was already waiting.
    changed: bool = False


def follow_fusion(index: Index, duplicate: Memory) -> Memory | None:
    """Return the memory whose status decides for a duplicate: its fusion, if it was fused.

    With an active fusion, that is the duplicate itself, pointing at the fusion.
    """
    heir = index.heir_of(duplicate)
    if heir and heir.status == "active" and heir is not duplicate:
        if not includes(heir.summary, duplicate.summary):
            return None  # The fusion is in other words, so this statement is not served.
        return replace(duplicate, merged_into=heir.id)
    return heir


def refuse_if_fused(index: Index, before: Memory, change: Change) -> None:
    """Refuse a change to a fused memory, since agents would still be served the old words."""
    heir = served_fusion(index, before)
    if heir and "status" not in change.fields:
        raise ConflictError(
            f"{before.id} was fused into {heir.id}, which is what agents are served, so "
            f"nothing was written.",
            NextStep("change_fusion", id=heir.id),
        )


def caveat(change: Change, memory: Memory, entrance: Entrance) -> str:
    """Return a note if a write will succeed but may not do what was meant, or else ""."""
    if change.action == "retire":
        return ""
    if memory.status != "active":
        return advise(f"It stays {memory.status}.", NextStep("restore", id=memory.id), entrance)
    if memory.expires and memory.expires < stamps.today():
        return f"It expired on {memory.expires}, so it is not served."
    is_reworded = "summary" in change.fields and "body" not in change.fields
    if is_reworded and memory.source == "dream" and memory.body:
        note = "Its body still lists the statements that were fused."
        return advise(note, NextStep("clear_body"), entrance)
    return " ".join(cue_warnings(memory))


def update_advice(similar: list[Similar], entrance: Entrance) -> str:
    """Return how to make a new memory an update of the first that it conflicts with, or ""."""
    other = next((one for one in similar if one.relation == "conflict"), None)
    if not other or not other.version:
        return ""
    step = NextStep("propose_as_update", id=other.id, version=other.version[:12])
    return advise(f"It may replace {other.id}.", step, entrance)


def duplicate_result(duplicate: Memory, change: Change, entrance: Entrance) -> Proposal:
    """Return the result for a new memory that duplicates an existing one."""
    similar = [Similar(duplicate.id, "duplicate", duplicate.summary, duplicate.version)]
    if duplicate.status == "retired" and change.fields.get("status") != "retired":
        note = advise(
            f"{duplicate.id} said this and was retired.", NextStep("propose_again"), entrance
        )
        return Proposal(id=duplicate.id, status="rejected", similar=similar, note=note)
    note = f"{duplicate.id} already says this."
    differing = [
        f"`{key}`"
        for key, value in change.fields.items()
        if key in AUTHORED_KEYS and key != "body" and value != getattr(duplicate, key)
    ]
    if differing:
        step = NextStep("edit_fields", id=duplicate.id, fields=", ".join(differing))
        note = advise(note, step, entrance)
    if not change.generated and change.id != duplicate.id:
        note += f" No memory {change.id} was made."
    return Proposal(
        id=duplicate.merged_into or duplicate.id, status="known", similar=similar, note=note
    )
