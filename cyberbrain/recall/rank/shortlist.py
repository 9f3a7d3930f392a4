"""Finds the memories worth scoring, at a cost that hardly grows with the brain.

It adds up weights over FTS5's posting lists, which is ten times cheaper for each memory than
FTS5's own ranking, and lets a stand-in weigh less than the task's own word.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping

from cyberbrain.catalog.index import Entry, Index

_FEW_TERMS = 12
_MAX_TERMS = 100
# The weightiest terms bring memories in. The next only add to those that are in already.
_LEADING_POSTINGS = 1500
_ALL_POSTINGS = 5000
# Among many terms, a common one that weighs less than this share of the best is passed over.
_SLIGHT = 0.3
_PAGE = 40
_LONGEST_PAGE = 3000


def shortlist(
    index: Index, weights: Mapping[str, float], counts: Mapping[str, int]
) -> Iterator[Entry]:
    """Yield active memories by the summed weight of their terms; among equals, the shortest."""
    if len(weights) > _FEW_TERMS:
        budget = _ALL_POSTINGS
        least = _SLIGHT * max(weights.values())
    else:
        # A task of a few words can afford them all, however common they are.
        budget = 20 * _ALL_POSTINGS
        least = 0
    leading: list[str] = []
    following: list[str] = []
    spent = 0
    for term in sorted(weights, key=lambda term: (-weights[term], term))[:_MAX_TERMS]:
        if not leading or spent + counts[term] <= _LEADING_POSTINGS:
            leading.append(term)
        elif spent + counts[term] <= budget and weights[term] >= least:
            following.append(term)
        else:
            continue
        spent += counts[term]
    postings = index.postings(leading + following)
    scores: dict[int, float] = {}
    for term in leading:
        for n in postings[term]:
            scores[n] = scores.get(n, 0) + weights[term]
    for term in following:
        for n in scores.keys() & postings[term]:
            scores[n] += weights[term]
    return _in_pages(index, scores)


def _in_pages(index: Index, scores: dict[int, float]) -> Iterator[Entry]:
    """Yield the entries by score, fetching a page at a time. A page ends where a tie does."""
    ranked = sorted(scores, key=scores.__getitem__, reverse=True)
    start = 0
    while start < len(ranked):
        end = tied = min(start + _PAGE, len(ranked))
        last = scores[ranked[end - 1]]
        while tied > start and scores[ranked[tied - 1]] == last:
            tied -= 1
        while end < min(len(ranked), tied + _LONGEST_PAGE) and scores[ranked[end]] == last:
            end += 1
        yield from sorted(index.entries(ranked[start:tied]), key=lambda entry: -scores[entry.n])
        yield from index.entries(ranked[tied:end])
        start = end
