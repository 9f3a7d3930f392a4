"""Compares proposed memories with each other, before any of them is in the index."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import file_of
from cyberbrain.recall.scope import scopes_overlap
from cyberbrain.recall.similar import relation_to
from cyberbrain.text.terms import terms

_MAX_MEMORIES = 2000
_COMPARED = 3


def similar_pairs(memories: Sequence[Memory]) -> Iterator[tuple[int, int, str]]:
    """Yield two positions and a relation for each pair that could be served together and is alike.

    Rules of one file are not compared, as its author meant both.
    """
    if len(memories) > _MAX_MEMORIES:
        return
    earlier_with = defaultdict[str, list[int]](list)
    files = [file_of(memory.origin) for memory in memories]
    for number, memory in enumerate(memories):
        own_terms = sorted(set(terms(memory.summary)))
        shared = Counter(
            other
            for term in own_terms
            for other in earlier_with[term]
            if not files[number] or files[other] != files[number]
        )
        beside = (n for n, _ in shared.most_common() if scopes_overlap(memory, memories[n]))
        for _, other in zip(range(_COMPARED), beside, strict=False):
            relation = relation_to(memory, memories[other])
            if relation:
                yield other, number, relation
        for term in own_terms:
            earlier_with[term].append(number)
