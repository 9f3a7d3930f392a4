"""Flags statements that seem to contradict each other, until a person dismisses the flag."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import stamps
from cyberbrain.domain.decision import Decision
from cyberbrain.domain.identity import digest
from cyberbrain.domain.memory import Memory
from cyberbrain.dream.llm_review import LlmReviewer
from cyberbrain.dream.pair_relations import PairComparer, PairRelation
from cyberbrain.dream.report import Contradiction, Dismissal
from cyberbrain.dream.statements import BrainContents
from cyberbrain.errors import InputError
from cyberbrain.repository import Repository
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.review.decision_lookup import DecisionLookup
from cyberbrain.review.human_gate import Via, check_gate, check_reason
from cyberbrain.review.writer import write
from cyberbrain.text.likeness import relation
from cyberbrain.text.terms import normalise


def find_contradictions(snapshot: Snapshot, comparer: PairComparer) -> list[Contradiction]:
    """Return one flag for each pair of memories, leaving out statements that were dismissed."""
    pairs = comparer.near_pairs(PairRelation.CONFLICT)
    record_ids = {pair: _record_id(*comparer.texts(*pair)) for pair in pairs}
    dismissed = DecisionLookup(snapshot).existing(record_ids.values())
    found: dict[tuple[str, str], Contradiction] = {}
    for pair in pairs:
        statements = [comparer.statements[position] for position in pair]
        a, b = sorted(statements, key=lambda statement: statement.holder.id)
        if a.holder.id != b.holder.id and record_ids[pair] not in dismissed:
            ids = (a.holder.id, b.holder.id)
            found.setdefault(ids, Contradiction(list(ids), [a.text, b.text]))
    return list(found.values())


def dismiss(repository: Repository, ids: Sequence[str], via: Via, reason: str) -> Dismissal:
    """Record that two flagged memories can both hold. Raises `InputError` if they have no flag."""
    check_reason(reason)
    reviewer = LlmReviewer(None, repository.local_folder)

    def attempt(builder: CommitBuilder) -> Dismissal:
        snapshot = builder.snapshot
        check_gate(snapshot.policy, via)
        first, second = (snapshot.require(memory_id) for memory_id in ids)
        both = sorted([first.id, second.id])
        flagged = _flagged_between(snapshot, reviewer, first, second)
        if not flagged:
            raise InputError(
                f"{first.id} and {second.id} are not flagged as a contradiction. "
                "A dream lists the pairs that are."
            )
        new = flagged.difference(DecisionLookup(snapshot).existing(flagged))
        if not new:
            return Dismissal(snapshot.commit, both, changed=False)
        changes = [("dismiss", memory_id) for memory_id in both]
        for record_id in sorted(new):
            builder.put_record(
                Decision(
                    candidate=record_id,
                    decision="dismissed",
                    via=via,
                    reason=reason,
                    changes=changes,
                )
            )
        builder.subject = f"Dismiss the flag on {' and '.join(both)}"
        return Dismissal(builder.commit_to_main(), both, changed=True)

    return write(repository, attempt)


def _flagged_between(
    snapshot: Snapshot, reviewer: LlmReviewer, first: Memory, second: Memory
) -> set[str]:
    """Return the record id for each pair of their statements that seems to contradict."""
    if first.id == second.id:
        return set()
    contents = BrainContents(snapshot.index, stamps.today())
    flagged = set()
    for a, b in product(contents.originals(first), contents.originals(second)):
        texts = (a.summary, b.summary)
        if relation(*texts) == "conflict" or reviewer.saw_conflict(*texts):
            flagged.add(_record_id(*texts))
    return flagged


def _record_id(a: str, b: str) -> str:
    """Name a dismissal by its statements, so that it outlasts a fusion but not a rewording."""
    return f"{digest(['dismissal', sorted([normalise(a), normalise(b)])], 20)}-1"
