"""The memories that the model could add something to, at one commit."""

from __future__ import annotations

from collections.abc import Sequence

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import stamps
from cyberbrain.domain.enrichment import is_enrichment
from cyberbrain.domain.memory import Memory
from cyberbrain.enrich.calls import Call, plan_calls
from cyberbrain.enrich.languages import lacks_triggers, languages_of
from cyberbrain.enrich.ledger import Ledger, Question
from cyberbrain.errors import InputError
from cyberbrain.repository import Repository
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.pending import load_pending


class Backlog:
    """`ids` narrow it to some memories. With no `languages`, those of the memories are taken."""

    def __init__(
        self, repository: Repository, ids: Sequence[str], languages: Sequence[str]
    ) -> None:
        with repository.snapshot() as snapshot:
            self.commit = snapshot.commit
            served = list(filter(is_served, snapshot.index.memories()))
            self._named = {memory.id: memory for memory in _require(snapshot, ids)}
            rules = snapshot.policy.auto_approve
            inbox = Inbox(snapshot)
            pending = load_pending(repository, inbox, list(inbox.pending))
        self.languages = list(languages) or languages_of(served)
        self.ledger = Ledger(repository.local_folder, self.languages)
        self.steps = [memory for memory in served if memory.provides]
        # An owner who has left dreams to a policy is not watching for what they raise.
        is_unwatched = "dream" in rules and "enrich" not in rules
        self.would_pile_up = is_unwatched or any(map(is_enrichment, pending))
        # Which calls a memory holds up is the person's choice, so those come only when named.
        chosen = list(self._named.values()) or [m for m in served if not m.interrupt]
        # A second change to one version could never land beside the first.
        changing = {c.id for each in pending for c in each.changes if c.action != "add"}
        self._free = [memory for memory in chosen if memory.id not in changing]
        self._changing = [memory for memory in chosen if memory.id in changing]

    def unasked_calls(self) -> list[Call]:
        def is_open(question: Question, memory: Memory) -> bool:
            return self._lacks(question, memory) and not self.ledger.was_asked(question, memory)

        return plan_calls(self._free, is_open)

    def unanswered_calls(self) -> list[Call]:
        return plan_calls(self._free, self._is_unanswered)

    def all_calls(self) -> list[Call]:
        return plan_calls(self._free, self._lacks)

    def waiting(self) -> list[str]:
        """Return the ids that are left out only because a change to them awaits review."""
        return [
            memory.id
            for memory in self._changing
            if self._is_unanswered("cues", memory) or self._is_unanswered("steps", memory)
        ]

    def _is_unanswered(self, question: Question, memory: Memory) -> bool:
        return self._lacks(question, memory) and not self.ledger.was_answered(question, memory)

    def _lacks(self, question: Question, memory: Memory) -> bool:
        if question == "steps":
            return not (memory.needs or memory.provides)
        return memory.id in self._named or lacks_triggers(memory, self.languages)


def is_served(memory: Memory) -> bool:
    has_expired = memory.expires and memory.expires < stamps.today()
    return memory.status == "active" and not has_expired


def _require(snapshot: Snapshot, ids: Sequence[str]) -> list[Memory]:
    memories = [snapshot.require(memory_id) for memory_id in ids]
    for memory in memories:
        if not is_served(memory):
            raise InputError(f"{memory.id} is no longer served. Name a memory that is.")
    return memories
