"""A task as weighted search terms.

The weights come from counts pooled over every source, so that scores can be compared between
brains and stay meaningful in a brain of three.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from cyberbrain.catalog.search_keys import phrase_forms
from cyberbrain.recall.rank.passages import passages
from cyberbrain.recall.sources import Source
from cyberbrain.text.related import Word, look_up
from cyberbrain.text.term_weights import is_everyday, weight
from cyberbrain.text.terms import stem, terms

_MAX_WIDENED = 40
# A term that recurs all through a paste counts in its first passages only.
_MAX_PASSAGES_OF_A_TERM = 8
_RELATED_WEIGHT = 0.7
# For stems that the stemmer leaves apart, such as `config` and `configur`.
_PREFIX_WEIGHT = 0.5
_SHORTEST_PREFIX = 4
_MAX_LONGER = 6
_TYPO_WEIGHT = 0.8
_MAX_RESPELLED = 3
_LETTERS = "abcdefghijklmnopqrstuvwxyz"


class Query:
    """The terms of a task, and the terms of the brain that stand in for them.

    `stands_for` maps a term of the brain to the task's terms that it matches, and how well.
    `counts` has the number of memories with each of those terms.
    """

    def __init__(self, sources: Sequence[Source], task: str) -> None:
        self._indexes = [source.snapshot.index for source in sources]
        self.task = task
        self._worths: dict[tuple[str, str], float] = {}
        sizes = [index.size() for index in self._indexes]
        self.size = sum(memories for memories, _ in sizes)
        self.mean_length = sum(length for _, length in sizes) / max(self.size, 1) or 1
        self.passages = passages(task)
        self._passages_of = defaultdict[str, list[int]](list)
        for number, passage in enumerate(self.passages):
            for term in set(passage.terms):
                self._passages_of[term].append(number)
        self.all_terms = set(self._passages_of)
        self.counts = self.pooled("term", self.all_terms)
        self.own_terms = list(self.counts)
        self.stands_for = defaultdict(dict, {term: {term: 1.0} for term in self.own_terms})
        requests = [passage.terms for passage in self.passages if passage.is_request]
        self.request_terms = list(dict.fromkeys(term for found in requests for term in found))
        telling = [term for term in self.request_terms if not is_everyday(term)]
        self._words = look_up(telling[:_MAX_WIDENED])
        self.stand_ins: set[str] = set()
        self.grammar_terms: set[str] = set()
        self._add_stand_ins()

    def pooled(self, kind: str, keys: Iterable[str]) -> Counter[str]:
        """Return how many memories of all sources have each `term` or `tag`."""
        wanted = list(keys)
        counts = Counter[str]()
        for index in self._indexes:
            counts.update(index.counts(kind, wanted))
        return counts

    def passages_of(self, term: str) -> list[int]:
        return self._passages_of[term][:_MAX_PASSAGES_OF_A_TERM]

    def rarity(self, count: int) -> float:
        return inverse_frequency(count, self.size)

    def worth(self, term: str, found_as: str) -> float:
        """Return the BM25 weight of a match. A stand-in is never rarer than the task's own term."""
        if (term, found_as) not in self._worths:
            rarity = self.rarity(max(self.counts[term], self.counts[found_as]))
            self._worths[term, found_as] = self.stands_for[found_as][term] * weight(term) * rarity
        return self._worths[term, found_as]

    def spelling(self, term: str) -> str:
        """Return the task's own word for one of its terms."""
        return self._spellings.get(term, term)

    @cached_property
    def phrases(self) -> list[list[str]]:
        """The task's words in order, for finding triggers. See `phrase_forms`."""
        return phrase_forms(self.task)

    @cached_property
    def word_pairs(self) -> set[tuple[str, str]]:
        return {pair for phrase in self.phrases for pair in pairwise(phrase)}

    @cached_property
    def _spellings(self) -> dict[str, str]:
        return {stem(word): word for word in terms(self.task, stemmed=False)}

    def _add_stand_ins(self) -> None:
        """Let words that are close in meaning or spelling match those of the request."""
        near = {term: self._near(term, word) for term, word in self._words.items()}
        unknown = [term for term, word in self._words.items() if word == Word(None, {})]
        typos = [term for term in unknown if term.isascii() and term not in self.counts]
        for term in typos[:_MAX_RESPELLED]:
            near[term] |= dict.fromkeys(_respellings(self.spelling(term)), _TYPO_WEIGHT)
        for language in sorted({code for index in self._indexes for code in index.languages()}):
            self._add_stems_in(language, near)
        counts = self.pooled("term", {other for others in near.values() for other in others})
        for term, others in near.items():
            for other in (others.keys() & counts.keys()) - {term}:
                self.stands_for[other][term] = others[other]
                self.counts[other] = counts[other]
                self.stand_ins.add(other)

    def _near(self, term: str, word: Word) -> dict[str, float]:
        """Return the terms that share its start or its meaning, each with its weight."""
        near = dict.fromkeys(self._sharing_a_start(term), _PREFIX_WEIGHT)
        for other, closeness in word.near.items():
            near[other] = max(near.get(other, 0), closeness * _RELATED_WEIGHT)
        return near

    def _sharing_a_start(self, term: str) -> list[str]:
        if len(term) < _SHORTEST_PREFIX or not term.isalpha():
            return []
        shorter = [term[:length] for length in range(_SHORTEST_PREFIX, min(len(term), 20))]
        longer = [t for index in self._indexes for t in index.terms_starting(term, _MAX_LONGER)]
        return shorter + longer

    def _add_stems_in(self, language: str, near: dict[str, dict[str, float]]) -> None:
        """Match the memories of another language by its stems, and note its grammar words."""
        from cyberbrain.text.languages import grammar_words, stems_in

        grammar = grammar_words(language)
        stems = stems_in(language, list(self._spellings.values()))
        for (term, word), other in zip(self._spellings.items(), stems, strict=True):
            if word in grammar:
                self.grammar_terms.add(term)
            elif other != term and term in self._passages_of:
                near.setdefault(term, {})[other] = 1


def inverse_frequency(count: int, size: int) -> float:
    """Return BM25's IDF, in the form that is never zero, even for a term that every memory has."""
    return math.log(1 + (size - count + 0.5) / (count + 0.5))


def _respellings(word: str) -> set[str]:
    """Return the stems of what was meant, if two letters were swapped or one dropped or added."""
    if not (5 <= len(word) <= 20 and word.isalpha()):
        return set()
    splits = [(word[:i], word[i:]) for i in range(1, len(word) + 1)]
    meant = [start + end[1::-1] + end[2:] for start, end in splits]
    meant += (start + end[1:] for start, end in splits)
    meant += (start + letter + end for start, end in splits for letter in _LETTERS)
    return set(map(stem, meant))
