"""Compares waiting candidates with each other, since none of them is in the index yet."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import file_of
from cyberbrain.recall.scope import scopes_overlap
from cyberbrain.recall.similar import Similar, relation_to
from cyberbrain.review.merge import combine
from cyberbrain.text.terms import terms

_COMPARED = 3
# A candidate's rarest terms find its closest others. Common ones only cost time.
_ENOUGH = 100
_MAX_RIVALS = 5


def similar_candidates(
    snapshot: Snapshot, shown: Sequence[Candidate], others: Sequence[Candidate]
) -> dict[str, list[Similar]]:
    """Map each of `shown`, by id, to the candidates that it resembles or cannot land beside."""
    everything = [*shown, *others]
    memories = {candidate.id: stated_memory(snapshot, candidate) for candidate in everything}
    relations = defaultdict[str, dict[str, str]](dict)
    alike = _alike(shown, others, memories)
    for first, second, relation in (*alike, *_rivals(snapshot, shown, everything)):
        relations[first][second] = relation
        relations[second][first] = relation
    return {
        candidate.id: [
            Similar(other, relation, memories[other].summary, "", is_candidate=True)
            for other, relation in relations[candidate.id].items()
        ]
        for candidate in shown
    }


def stated_memory(snapshot: Snapshot, candidate: Candidate) -> Memory:
    """Return the memory that the candidate is about, as its first change would leave it."""
    change = candidate.changes[0]
    if change.action == "add":
        return change.applied_to(None)
    deleted = Memory(id=change.id, summary=change.id)
    return change.applied_to(snapshot.index.get(change.id) or deleted)


def similar_pairs(
    memories: Sequence[Memory], first: int | None = None
) -> Iterator[tuple[int, int, str]]:
    """Yield two positions and a relation for each pair that could be served together and is alike.

    With `first`, only the pairs that so many leading memories are in. Rules of one file are not
    compared, as its author meant both.
    """
    files = [file_of(memory.origin) or number for number, memory in enumerate(memories)]
    if len(set(files)) < 2:
        return
    postings = defaultdict[str, list[int]](list)
    for number, memory in enumerate(memories):
        for term in _terms_of(memory.summary):
            postings[term].append(number)
    compared = set()
    for number, memory in enumerate(memories[:first]):
        elsewhere = (
            [other for other in postings[term] if files[other] != files[number]]
            for term in sorted(_terms_of(memory.summary), key=lambda term: len(postings[term]))
        )
        ranked = _count_first(elsewhere).most_common()
        beside = (other for other, _ in ranked if scopes_overlap(memory, memories[other]))
        for other in islice(beside, _COMPARED):
            pair = (min(number, other), max(number, other))
            relation = pair not in compared and relation_to(memory, memories[other])
            compared.add(pair)
            if relation:
                yield *pair, relation


def _alike(
    shown: Sequence[Candidate], others: Sequence[Candidate], memories: dict[str, Memory]
) -> Iterator[tuple[str, str, str]]:
    """Yield the ids and the relation of each pair of candidates that are worded alike."""
    worded = [one for one in (*shown, *others) if _is_worded(one)]
    # An agent's update keeps the origin of an imported memory, but is no rule of that file.
    compared = [
        memories[one.id] if one.source == "document" else replace(memories[one.id], origin=None)
        for one in worded
    ]
    for first, second, relation in similar_pairs(compared, sum(map(_is_worded, shown))):
        yield worded[first].id, worded[second].id, relation


def _is_worded(candidate: Candidate) -> bool:
    return "summary" in candidate.changes[0].fields


def _count_first(postings: Iterable[list[int]]) -> Counter[int]:
    """Count the memories in the leading lists, until enough have been seen."""
    counts = Counter[int]()
    for posting in postings:
        counts.update(posting)
        if len(counts) > _ENOUGH:
            break
    return counts


def _rivals(
    snapshot: Snapshot, shown: Sequence[Candidate], everything: Sequence[Candidate]
) -> Iterator[tuple[str, str, str]]:
    """Yield the candidates that change one memory, or claim one id, in ways that clash."""
    by_memory = defaultdict[str, list[tuple[str, Change]]](list)
    for candidate in everything:
        for change in candidate.changes:
            if not change.generated:
                by_memory[change.id].append((candidate.id, change))
    for candidate in shown:
        for change in (change for change in candidate.changes if not change.generated):
            rivals = (
                other
                for other, theirs in by_memory[change.id]
                if other != candidate.id and _clash(snapshot, change, theirs)
            )
            for other in islice(rivals, _MAX_RIVALS):
                yield candidate.id, other, "conflict"


def _clash(snapshot: Snapshot, ours: Change, theirs: Change) -> bool:
    if ours.action == theirs.action == "add":
        return ours.applied_to(None).summary != theirs.applied_to(None).summary
    stored = snapshot.index.get(ours.id)
    if not stored or not ours.base == theirs.base == stored.version:
        return False  # One of them is out of date, and is flagged for that.
    base = snapshot.with_bodies([stored])[0]
    return combine(ours, base, theirs.applied_to(base)) is None


@lru_cache(maxsize=8192)
def _terms_of(summary: str) -> tuple[str, ...]:
    return tuple(sorted(set(terms(summary))))
