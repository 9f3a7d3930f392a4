"""Finds the memories that a statement repeats, contradicts or is close to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from cyberbrain.catalog.index import Entry, Index
from cyberbrain.domain import stamps
from cyberbrain.domain.memory import Memory
from cyberbrain.recall.rank.query import inverse_frequency
from cyberbrain.recall.rank.shortlist import shortlist
from cyberbrain.recall.scope import scopes_overlap
from cyberbrain.text.likeness import relation, similarity
from cyberbrain.text.sentences import split_statements
from cyberbrain.text.terms import terms

_COMPARED = 20
_UNINDEXED = 200
_SHOWN = 5


@dataclass(frozen=True)
class Similar:
    """`relation` is `duplicate`, `conflict` or `related`.

    If it `is_candidate`, it waits in the inbox too: `id` is the candidate's, and it has no version.
    """

    id: str
    relation: str
    summary: str
    version: str
    is_candidate: bool = False


def find_similar(
    index: Index,
    memory: Memory,
    ignoring: frozenset[str] = frozenset(),
    unindexed: Sequence[Memory] = (),
) -> list[Similar]:
    """Return the most similar active memories that could be served beside this one.

    `unindexed` are memories of the same commit, of which the latest are compared as well.
    """
    others = [entry.memory for entry in closest_entries(index, memory, ignoring)]
    others += (other for other in unindexed[-_UNINDEXED:] if scopes_overlap(memory, other))
    found = []
    for other in others:
        verdict = relation_to(memory, other)
        if verdict:
            found.append(Similar(other.id, verdict, other.summary, other.version))
    found.sort(key=lambda s: (s.relation == "related", -similarity(memory.summary, s.summary)))
    return found[:_SHOWN]


def relation_to(memory: Memory, other: Memory) -> str | None:
    """Guess how two summaries relate. A conflict between any of their sentences counts."""
    ours = split_statements(memory.summary)
    theirs = split_statements(other.summary)
    found = {relation(a, b) for a in ours for b in theirs}
    if len(ours) == len(theirs) == 1:
        return found.pop()
    if "conflict" in found:
        return "conflict"
    if len(ours) == 1 and "duplicate" in found:
        return "duplicate"
    return relation(memory.summary, other.summary)


def closest_entries(index: Index, memory: Memory, ignoring: frozenset[str]) -> list[Entry]:
    """Return the unexpired memories in overlapping scopes that share the most terms with it."""
    today = stamps.today()
    counts = index.counts("term", set(terms(memory.summary)))
    size = index.size()[0]
    entries = shortlist(index, {t: inverse_frequency(n, size) for t, n in counts.items()}, counts)
    beside = (
        entry
        for entry in entries
        if entry.id not in ignoring
        and (entry.expires or today) >= today
        and (not entry.scope or scopes_overlap(memory, entry.memory))
    )
    return list(islice(beside, _COMPARED))
