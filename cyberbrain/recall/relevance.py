"""Scores memories against a query with BM25. FTS5 only finds the shortlist."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from cyberbrain.catalog.index import Entry
from cyberbrain.recall.hit import Hit, Match, best_first
from cyberbrain.recall.query import Query
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Source
from cyberbrain.text.terms import is_cjk

_K1, _B = 1.2, 0.75
_PASTED = 0.6
_SHORTLIST, _FURTHER_SHORTLIST, _OUT_OF_SCOPE_KEPT = 60, 30, 10
# FTS5 scores every memory that has a required term, but only counts those with an optional one.
_MAX_REQUIRED_TERMS, _MAX_REQUIRED_POSTINGS = 48, 3000
_MAX_OPTIONAL_TERMS, _MAX_OPTIONAL_POSTINGS = 12, 40_000
_MAX_PASTED_TERMS, _MAX_FURTHER_POSTINGS = 150, 1000


def text_matches(
    sources: Sequence[Source], query: Query, scope: Scope, wanted: int
) -> tuple[list[Hit], list[Hit]]:
    """The best matches in scope, and a few of the best that scope kept out."""
    inside: dict[str, Hit] = {}
    outside: list[Hit] = []
    for source in sources:
        index = source.snapshot.index
        counts = query.counts if len(sources) == 1 else index.counts("term", query.counts)
        for required, optional, most in _searches(query, counts, wanted):
            entries = index.search(required, optional)
            for hit in islice(_in_scope(source, entries, scope, outside), most):
                inside.setdefault(hit.id, hit)
    return best_first([scored(h, query) for h in inside.values()]), [
        scored(h, query) for h in outside
    ]


def scored(hit: Hit, query: Query) -> Hit:
    """Each of the task's terms counts once, by its best match; the best passage gives the score."""
    own = hit.entry.terms.split()
    damping = _K1 * (1 - _B + _B * len(own) / query.mean_length)
    for found in sorted(query.stands_for.keys() & own):
        repeats = own.count(found)
        for term in query.stands_for[found]:
            score = query.worth(term, found) * repeats * (_K1 + 1) / (repeats + damping)
            if term not in hit.matched or score > hit.matched[term].score:
                hit.matched[term] = Match(score, found)
    scores = defaultdict[int, float](float)
    for term, match in hit.matched.items():
        for number in query.passages_of[term]:
            scores[number] += match.score * (1 if query.passages[number].is_request else _PASTED)
    hit.score = max(scores.values(), default=0)
    return hit


def explain(hit: Hit, query: Query) -> str:
    """The task's own words that counted most. `~` marks one that matched a word close to it."""
    shown: list[str] = []
    for term in sorted(hit.matched, key=lambda t: (len(t) < 2, -hit.matched[t].score, t)):
        if not (is_cjk(term) and set(term) & set("".join(shown))):
            shown.append("~" * (hit.matched[term].found != term) + query.spelling(term))
    return "matches " + ", ".join(shown[:3])


def _searches(
    query: Query, counts: Mapping[str, int], wanted: int
) -> Iterator[tuple[list[str], list[str], int]]:
    """By the request's terms, by their stand-ins, and by the rest of a long task."""
    required, optional = search_terms({t: counts[t] for t in query.request_terms if t in counts})
    yield required, optional, max(_SHORTLIST, wanted)
    near = {term: max(query.stands_for[term].values()) for term in counts.keys() - query.own_terms}
    closest = sorted(near, key=lambda term: (-near[term], term))
    stand_ins = _affordable(closest, counts, _MAX_REQUIRED_TERMS, _MAX_FURTHER_POSTINGS)
    yield stand_ins, required[:_MAX_OPTIONAL_TERMS], _FURTHER_SHORTLIST
    if len(query.passages) > 1:
        rarest = sorted(counts.keys() & query.own_terms, key=lambda term: (counts[term], term))
        rest = _affordable(rarest, counts, _MAX_PASTED_TERMS, _MAX_FURTHER_POSTINGS)
        yield rest, [], _FURTHER_SHORTLIST


def search_terms(counts: Mapping[str, int]) -> tuple[list[str], list[str]]:
    """The rarest terms, as many as can be searched for quickly, and then the next rarest."""
    rarest = sorted(counts, key=lambda term: (counts[term], term))
    required = _affordable(rarest, counts, _MAX_REQUIRED_TERMS, _MAX_REQUIRED_POSTINGS)
    required = required or rarest[:1]
    rest = rarest[len(required) :]
    return required, _affordable(rest, counts, _MAX_OPTIONAL_TERMS, _MAX_OPTIONAL_POSTINGS)


def _affordable(terms: list[str], counts: Mapping[str, int], most: int, postings: int) -> list[str]:
    chosen = []
    for term in terms[:most]:
        if (postings := postings - counts[term]) < 0:
            break
        chosen.append(term)
    return chosen


def _in_scope(
    source: Source, entries: Iterator[Entry], scope: Scope, outside: list[Hit]
) -> Iterator[Hit]:
    for entry in entries:
        if scope.admits(entry):
            yield Hit(source, entry)
        elif len(outside) < _OUT_OF_SCOPE_KEPT and not scope.has_expired(entry):
            outside.append(Hit(source, entry))
