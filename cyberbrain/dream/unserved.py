"""Finds statements that a fusion replaced without serving them, as older releases' could."""

from __future__ import annotations

from typing import NamedTuple

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.identity import content_hash
from cyberbrain.domain.memory import Memory
from cyberbrain.dream.fusion import ORIGINALS_HEADING
from cyberbrain.dream.llm_review import keeps_every_word
from cyberbrain.dream.statements import BrainContents
from cyberbrain.text.likeness import includes


class Unserved(NamedTuple):
    original: Memory
    fusion: Memory

    def candidate(self) -> Candidate:
        """Build the candidate that makes the original an active memory again."""
        change = Change.update(self.original.id, {"status": "active"}, self.original.version)
        reason = f"Its fusion, {self.fusion.id}, does not say this, so no agent is served it."
        return Candidate([change], "dream", reason)


def find_unserved(snapshot: Snapshot, contents: BrainContents) -> list[Unserved]:
    """Return the originals whose fusion does not say them, unless a person has reworded it."""
    suspects = [
        Unserved(original, memory)
        for memory in contents.active
        for original in contents.originals(memory)
        if original is not memory
        and not includes(memory.summary, original.summary)
        and not _was_taught_again(snapshot, original)
    ]
    fusions = snapshot.with_bodies(
        list({each.fusion.id: each.fusion for each in suspects}.values())
    )
    by_model = {fusion.id for fusion in fusions if fusion.body.startswith(ORIGINALS_HEADING)}
    return [
        Unserved(original, fusion)
        for original, fusion in suspects
        if not (fusion.id in by_model and keeps_every_word(fusion.summary, original.summary))
    ]


def _was_taught_again(snapshot: Snapshot, original: Memory) -> bool:
    twins = snapshot.index.with_digest(content_hash(original))
    return any(twin.status == "active" for twin in twins)
