"""Finds the memories that a statement repeats, contradicts or is close to."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

from cyberbrain.catalog.index import Entry, Index
from cyberbrain.model import stamps
from cyberbrain.model.memory import Memory
from cyberbrain.recall.relevance import search_terms
from cyberbrain.recall.scope import scopes_overlap
from cyberbrain.text.likeness import relation, similarity
from cyberbrain.text.terms import terms

_COMPARED = 20
_UNINDEXED = 200
_SHOWN = 5


@dataclass(frozen=True)
class Similar:
    """`relation` is `duplicate`, `conflict` or `related`."""

    id: str
    relation: str
    summary: str
    version: str


def find_similar(
    index: Index,
    memory: Memory,
    ignoring: frozenset[str] = frozenset(),
    unindexed: Sequence[Memory] = (),
) -> list[Similar]:
    """Among the active memories that could be served beside this one; the closest first.

    `unindexed` are memories of the same commit, of which the latest are compared as well.
    """
    others = [entry.memory for entry in closest_entries(index, memory, ignoring)]
    others += (other for other in unindexed[-_UNINDEXED:] if scopes_overlap(memory, other))
    found = [
        Similar(other.id, verdict, other.summary, other.version)
        for other in others
        if (verdict := relation(memory.summary, other.summary))
    ]
    found.sort(key=lambda s: (s.relation == "related", -similarity(memory.summary, s.summary)))
    return found[:_SHOWN]


def closest_entries(index: Index, memory: Memory, ignoring: frozenset[str]) -> list[Entry]:
    today = stamps.today()
    entries = index.search(*search_terms(index.counts("term", set(terms(memory.summary)))))
    beside = (
        entry
        for entry in entries
        if entry.id not in ignoring
        and (entry.expires or today) >= today
        and (not entry.scope or scopes_overlap(memory, entry.memory))
    )
    return list(islice(beside, _COMPARED))
