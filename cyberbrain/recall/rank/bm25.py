"""Scores memories against a query with BM25."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from cyberbrain.catalog.index import Entry
from cyberbrain.recall.hit import Hit, Match, best_first
from cyberbrain.recall.rank.query import Query
from cyberbrain.recall.rank.shortlist import shortlist
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Source
from cyberbrain.text.terms import is_cjk

_K1, _B = 1.2, 0.75
_PASTED, _PASTED_TERMS = 0.6, 100
SHORTLIST, _PASTED_SHORTLIST, _OUT_OF_SCOPE_KEPT = 40, 15, 10


def text_matches(
    sources: Sequence[Source], query: Query, scope: Scope, wanted: int
) -> tuple[list[Hit], list[Hit]]:
    """The best matches in scope, and a few of the best that scope kept out."""
    inside: dict[str, Hit] = {}
    outside: list[Hit] = []
    for source in sources:
        index = source.snapshot.index
        counts = query.counts if len(sources) == 1 else index.counts("term", query.counts)
        for weights, most in _searches(query, counts, wanted):
            entries = shortlist(index, weights, counts)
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
        saturated = repeats * (_K1 + 1) / (repeats + damping)
        for term in query.stands_for[found]:
            score = query.worth(term, found) * saturated
            if term not in hit.matched or score > hit.matched[term].score:
                hit.matched[term] = Match(score, found)
    scores = [0.0] * len(query.passages)
    for term, (score, _) in hit.matched.items():
        for number in query.passages_of(term):
            scores[number] += score if query.passages[number].is_request else score * _PASTED
    hit.score = max(scores)
    hit.passage = scores.index(hit.score)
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
) -> Iterator[tuple[dict[str, float], int]]:
    """The request and the rest of a long task are searched apart, so that neither drowns."""
    request = set(query.request_terms)
    weights = {
        found: max(query.worth(term, found) for term in query.stands_for[found])
        for found in counts.keys() & (request | query.stand_ins)
    }
    yield weights, max(SHORTLIST, wanted)
    if pasted := (counts.keys() & query.own_terms) - request:
        rarest = sorted(sorted(pasted), key=counts.__getitem__)[:_PASTED_TERMS]
        yield {term: query.worth(term, term) for term in rarest}, _PASTED_SHORTLIST


def _in_scope(
    source: Source, entries: Iterator[Entry], scope: Scope, outside: list[Hit]
) -> Iterator[Hit]:
    for entry in entries:
        if scope.admits(entry):
            yield Hit(source, entry)
        elif len(outside) < _OUT_OF_SCOPE_KEPT and not scope.has_expired(entry):
            outside.append(Hit(source, entry))
