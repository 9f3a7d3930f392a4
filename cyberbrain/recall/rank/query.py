"""A task as weighted search terms.

The weights come from counts pooled over every source, so that scores can be compared between
brains and stay meaningful in a brain of three.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property

from cyberbrain.recall.rank.passages import passages
from cyberbrain.recall.sources import Source
from cyberbrain.text.related import Word, look_up
from cyberbrain.text.term_weights import is_everyday, weight
from cyberbrain.text.terms import is_cjk, stem, words

_MAX_WIDENED = 40
# A word that a paste keeps repeating has had its chances.
_MAX_PASSAGES_OF_A_TERM = 8
_RELATED_WEIGHT = 0.7
# For stems that the stemmer leaves apart, such as `config` and `configur`.
_PREFIX_WEIGHT, _SHORTEST_PREFIX, _MAX_LONGER = 0.5, 4, 6
_TYPO_WEIGHT, _MAX_RESPELLED = 0.8, 3
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


class Query:
    """`stands_for` maps a term of the brain to the task's terms that it matches, and how well."""

    def __init__(self, sources: Sequence[Source], task: str) -> None:
        self._indexes = [source.snapshot.index for source in sources]
        self._task = task
        self._worths: dict[tuple[str, str], float] = {}
        sizes = [index.size() for index in self._indexes]
        self.size = sum(size[0] for size in sizes)
        self.mean_length = sum(size[1] for size in sizes) / max(self.size, 1) or 1
        self.passages = passages(task)
        self._passages_of = defaultdict[str, list[int]](list)
        for number, passage in enumerate(self.passages):
            for term in set(passage.terms):
                self._passages_of[term].append(number)
        self.counts = self.pooled("term", self._passages_of)
        self.own_terms = list(self.counts)
        self.stands_for = defaultdict(dict, {term: {term: 1.0} for term in self.own_terms})
        requests = (
            term for passage in self.passages if passage.is_request for term in passage.terms
        )
        self.request_terms = list(dict.fromkeys(requests))
        self.words = look_up([t for t in self.request_terms if not is_everyday(t)][:_MAX_WIDENED])
        self.stand_ins: set[str] = set()
        self._widen()

    def pooled(self, kind: str, keys: Iterable[str]) -> Counter[str]:
        wanted, counts = list(keys), Counter[str]()
        for index in self._indexes:
            counts.update(index.counts(kind, wanted))
        return counts

    def passages_of(self, term: str) -> list[int]:
        return self._passages_of[term][:_MAX_PASSAGES_OF_A_TERM]

    def rarity(self, count: int) -> float:
        return inverse_frequency(count, self.size)

    def worth(self, term: str, found_as: str) -> float:
        """A stand-in is never rarer than the task's own term."""
        if (worth := self._worths.get((term, found_as))) is None:
            rarity = self.rarity(max(self.counts[term], self.counts[found_as]))
            worth = self.stands_for[found_as][term] * weight(term) * rarity
            self._worths[term, found_as] = worth
        return worth

    def spelling(self, term: str) -> str:
        """The task's own word for one of its terms."""
        return term if is_cjk(term) else self._spellings.get(term, term)

    @cached_property
    def _spellings(self) -> dict[str, str]:
        spelt = dict.fromkeys(words(self._task))
        return dict(zip(map(stem, spelt), spelt, strict=True))

    def _widen(self) -> None:
        """Let words that are close in meaning or spelling stand in for those of the request."""
        strange = (t for t, word in self.words.items() if word == Word(None, {}) and t.isascii())
        typos = [term for term in strange if term not in self.counts][:_MAX_RESPELLED]
        near = {}
        for term, word in self.words.items():
            near[term] = dict.fromkeys(self._prefix_kin(term), _PREFIX_WEIGHT)
            for other, closeness in word.near.items():
                near[term][other] = max(near[term].get(other, 0), closeness * _RELATED_WEIGHT)
            if term in typos:
                near[term] |= dict.fromkeys(_respellings(self.spelling(term)), _TYPO_WEIGHT)
        counts = self.pooled("term", {other for others in near.values() for other in others})
        for term, others in near.items():
            for other in (others.keys() & counts.keys()) - {term}:
                self.stands_for[other][term] = others[other]
                self.counts[other] = counts[other]
                self.stand_ins.add(other)

    def _prefix_kin(self, term: str) -> list[str]:
        if len(term) < _SHORTEST_PREFIX or not term.isalpha():
            return []
        longer = [t for index in self._indexes for t in index.terms_starting(term, _MAX_LONGER)]
        return [term[:length] for length in range(_SHORTEST_PREFIX, min(len(term), 20))] + longer


def inverse_frequency(count: int, size: int) -> float:
    """Never zero, even for a term that every memory has."""
    return math.log(1 + (size - count + 0.5) / (count + 0.5))


def _respellings(word: str) -> set[str]:
    """The stems of what was meant, if two letters were swapped or one was dropped or added."""
    if not (5 <= len(word) <= 20 and word.isalpha()):
        return set()
    splits = [(word[:i], word[i:]) for i in range(1, len(word) + 1)]
    meant = [start + end[1::-1] + end[2:] for start, end in splits]
    meant += (start + end[1:] for start, end in splits)
    meant += (start + letter + end for start, end in splits for letter in _LETTERS)
    return set(map(stem, meant))
