"""Scores memories against a query with BM25."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from cyberbrain.catalog.index import Entry
from cyberbrain.recall.hit import Hit, Match, best_first
from cyberbrain.recall.rank.query import Query
from cyberbrain.recall.rank.runs import runs_of
from cyberbrain.recall.rank.shortlist import shortlist
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Source
from cyberbrain.text.terms import is_cjk, is_unspaced_alphabet

K1 = 1.2
B = 0.75
SHORTLIST = 40
# The middle of a paste counts for less than the request, and is searched by its rarest terms.
_PASTED_WEIGHT = 0.6
_PASTED_TERMS = 100
_PASTED_SHORTLIST = 15
_OUT_OF_SCOPE_KEPT = 10
# Agents pay for each character of a reason.
_LONGEST_RUN = 12


def text_matches(
    sources: Sequence[Source], query: Query, scope: Scope, wanted: int
) -> tuple[list[Hit], list[Hit]]:
    """Return the best matches in scope, and a few of the best that scope or expiry kept out."""
    inside: dict[str, Hit] = {}
    outside: list[Hit] = []
    for source in sources:
        index = source.snapshot.index
        counts = query.counts if len(sources) == 1 else index.counts("term", query.counts)
        for weights, most in _searches(query, counts, wanted):
            entries = shortlist(index, weights, counts)
            for hit in islice(_in_scope(source, entries, scope, outside), most):
                inside.setdefault(hit.id, hit)
    for hit in (*inside.values(), *outside):
        scored(hit, query)
    return best_first(list(inside.values())), best_first(outside)


def scored(hit: Hit, query: Query) -> Hit:
    """Give the hit the score of its best passage. Each term counts once, by its best match."""
    own = hit.entry.terms.split()
    damping = K1 * (1 - B + B * len(own) / query.mean_length)
    for found in sorted(query.stands_for.keys() & own):
        repeats = own.count(found)
        saturated = repeats * (K1 + 1) / (repeats + damping)
        for term in query.stands_for[found]:
            score = query.worth(term, found) * saturated
            if term not in hit.matched or score > hit.matched[term].score:
                hit.matched[term] = Match(score, found)
    scores = [0.0] * len(query.passages)
    for term, (score, _) in hit.matched.items():
        for number in query.passages_of(term):
            scores[number] += score if query.passages[number].is_request else score * _PASTED_WEIGHT
    hit.score = max(scores)
    hit.passage = scores.index(hit.score)
    return hit


def describe_match(hit: Hit, query: Query) -> str:
    """Name the task's words that counted most. `~` marks one that matched a word close to it."""
    exact = {term for term, match in hit.matched.items() if match.found == term}
    runs = runs_of(query.task, [term for term in exact if _is_n_gram(term)])
    # A lone character is mostly half of a word, so it is named only if nothing else matched.
    telling = [term for term in hit.matched if len(term) > 1 or not is_cjk(term)]
    scores = defaultdict[str, float](float)
    for term in telling or hit.matched:
        if term in exact:
            scores[runs.get(term) or query.spelling(term)] += hit.matched[term].score
        elif not any(term in run for run in runs.values()):
            scores[f"~{query.spelling(term)}"] += hit.matched[term].score
    best = sorted(scores, key=lambda word: (len(word) < 2, -scores[word], word))[:3]
    return "matches " + ", ".join(map(_clipped, best))


def _is_n_gram(term: str) -> bool:
    return len(term) > 1 and (is_cjk(term) or is_unspaced_alphabet(term))


def _clipped(word: str) -> str:
    if len(word) > _LONGEST_RUN and _is_n_gram(word):
        return word[:_LONGEST_RUN] + "…"
    return word


def _searches(
    query: Query, counts: Mapping[str, int], wanted: int
) -> Iterator[tuple[dict[str, float], int]]:
    """Yield term weights and a number of results: for the request, then for the rest of a paste."""
    request = set(query.request_terms)
    weights = {
        found: max(query.worth(term, found) for term in query.stands_for[found])
        for found in counts.keys() & (request | query.stand_ins)
    }
    yield weights, max(SHORTLIST, wanted)
    pasted = (counts.keys() & query.own_terms) - request
    if pasted:
        rarest = sorted(sorted(pasted), key=counts.__getitem__)[:_PASTED_TERMS]
        yield {term: query.worth(term, term) for term in rarest}, _PASTED_SHORTLIST


def _in_scope(
    source: Source, entries: Iterator[Entry], scope: Scope, outside: list[Hit]
) -> Iterator[Hit]:
    for entry in entries:
        if scope.admits(entry):
            yield Hit(source, entry)
        elif len(outside) < _OUT_OF_SCOPE_KEPT:
            outside.append(Hit(source, entry))
