"""What a dream would flag for a person, found without the model and without the rest of a dream."""

from __future__ import annotations

from cyberbrain.domain import stamps
from cyberbrain.dream.contradictions import find_contradictions
from cyberbrain.dream.llm_review import LlmReviewer
from cyberbrain.dream.pair_relations import PairComparer
from cyberbrain.dream.report import Flags
from cyberbrain.dream.statements import BrainContents
from cyberbrain.repository import Repository


def find_flags(repository: Repository) -> Flags:
    """Return the contradictions and expired memories. The last dream's verdicts still count."""
    reviewer = LlmReviewer(None, repository.local_folder)
    with repository.snapshot() as snapshot:
        contents = BrainContents(snapshot.index, stamps.today())
        contradictions = []
        for statements in contents.by_scope():
            comparer = PairComparer(statements)
            reviewer.judge_unclear_pairs(comparer)
            contradictions += find_contradictions(snapshot, comparer)
        expired = [memory.id for memory in contents.expired]
        return Flags(snapshot.commit, sorted(contradictions), expired)
