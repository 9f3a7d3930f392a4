"""Scores memories against a task's words with BM25.

FTS5 only finds the shortlist. The scores are worked out here, from counts pooled over every
source, so that they can be compared between brains and stay meaningful in a brain of three.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from cyberbrain.catalog.index import Entry
from cyberbrain.recall.hit import Hit, best_first
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Source
from cyberbrain.text.terms import is_cjk, stem, terms, words

_K1, _B = 1.2, 0.75
_SHORTLIST = 80
# FTS5 scores every memory that has a required term, and only counts those with an optional one.
_MAX_REQUIRED_TERMS, _MAX_REQUIRED_POSTINGS = 48, 4000
_MAX_OPTIONAL_TERMS, _MAX_OPTIONAL_POSTINGS = 12, 40_000


class Relevance:
    """One task, weighed against the sources."""

    def __init__(self, sources: Sequence[Source], task: str) -> None:
        self._sources = sources
        self._task = task
        self._terms = dict.fromkeys(terms(task))
        sizes = [source.snapshot.index.size() for source in sources]
        self.size = sum(size[0] for size in sizes)
        self._mean_length = sum(size[1] for size in sizes) / max(self.size, 1) or 1
        self._counts = self.counts("term", list(self._terms))
        self._weights = {term: self.rarity(count) for term, count in self._counts.items()}
        self.out_of_scope: list[Hit] = []

    def counts(self, kind: str, keys: list[str]) -> Counter[str]:
        pooled = Counter[str]()
        for source in self._sources:
            pooled.update(source.snapshot.index.counts(kind, keys))
        return pooled

    def rarity(self, count: int) -> float:
        return math.log(1 + (self.size - count + 0.5) / (count + 0.5))

    def hits(self, scope: Scope, wanted: int = 0) -> list[Hit]:
        """The best matches in scope. The best of those outside it go to `out_of_scope`."""
        found = [
            self.scored(Hit(source, entry))
            for source in self._sources
            for entry in islice(self._in_scope(source, scope), max(_SHORTLIST, wanted))
        ]
        return best_first(found)

    def scored(self, hit: Hit) -> Hit:
        own = hit.entry.terms.split()
        damping = _K1 * (1 - _B + _B * len(own) / self._mean_length)
        for term in sorted(self._weights.keys() & own):
            repeats = own.count(term)
            hit.matched[term] = self._weights[term] * repeats * (_K1 + 1) / (repeats + damping)
        hit.score = sum(hit.matched.values())
        hit.strength = hit.score / self.rarity(1)
        return hit

    def explain(self, hit: Hit) -> str:
        """The task's own words that counted most."""
        telling = sorted(hit.matched, key=lambda t: (is_cjk(t) and len(t) < 2, -hit.matched[t]))
        shown: list[str] = []
        for term in telling:
            if not (is_cjk(term) and set(term) & set("".join(shown))):
                shown.append(term)
        return "matches " + ", ".join(map(self._spelling, shown[:3]))

    def _spelling(self, term: str) -> str:
        if not hasattr(self, "_spellings"):
            self._spellings = {stem(word): word for word in words(self._task) if not is_cjk(word)}
        return self._spellings.get(term, term)

    def _in_scope(self, source: Source, scope: Scope) -> Iterator[Entry]:
        index, passed_over = source.snapshot.index, 0
        counts = index.counts("term", self._counts) if len(self._sources) > 1 else self._counts
        for entry in index.search(*search_terms(counts)):
            if scope.admits(entry):
                yield entry
                continue
            if passed_over < 10 and not scope.has_expired(entry):
                self.out_of_scope.append(self.scored(Hit(source, entry)))
            passed_over += 1


def search_terms(counts: dict[str, int]) -> tuple[list[str], list[str]]:
    """The rarest terms, as many as can be searched for quickly, and then the next rarest."""
    rarest = sorted(counts, key=lambda term: (counts[term], term))
    required = _affordable(rarest, counts, _MAX_REQUIRED_TERMS, _MAX_REQUIRED_POSTINGS)
    required = required or rarest[:1]
    rest = rarest[len(required) :]
    return required, _affordable(rest, counts, _MAX_OPTIONAL_TERMS, _MAX_OPTIONAL_POSTINGS)


def _affordable(terms: list[str], counts: dict[str, int], most: int, postings: int) -> list[str]:
    chosen = []
    for term in terms[:most]:
        if (postings := postings - counts[term]) < 0:
            break
        chosen.append(term)
    return chosen
