"""What a task and one memory have in common, measured in telling words.

A term counts as about one telling word if it is rare both in the brain and in the language. The
unit is the same in English and Chinese, and in a brain of any size, so one set of weights serves.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from functools import cached_property

from cyberbrain.recall.hit import Hit
from cyberbrain.recall.rank.query import Query, inverse_frequency
from cyberbrain.text.related import Word, look_up
from cyberbrain.text.term_weights import telling_share
from cyberbrain.text.terms import estimate_tokens, terms

# Two memories of three are too few to show that a word is common.
_IMAGINED_MEMORIES = 30
# A stand-in that weighs this much is the same word, misspelt or inflected. Others count half.
_SAME_WORD = 0.8
_CLAUSE_BREAK = "[,;:，；：]"
_OPENING_TOKENS = 16


class Contest:
    """One task and the memories that compete to answer it, the best text match first."""

    def __init__(self, query: Query, rivals: list[Hit]) -> None:
        self.query = query
        self.rivals = rivals
        self.size = query.size + _IMAGINED_MEMORIES
        self._rarest = inverse_frequency(1, self.size)
        self._counts = query.counts.copy()
        self._words: dict[str, Word] = {}

    def telling_words(self, found: Iterable[str]) -> float:
        """Return how many telling words these terms amount to."""
        wanted = set(found)
        self._look_up(wanted)
        return sum(self._telling(term, self._counts[term]) for term in sorted(wanted))

    def telling_match(self, term: str, found_as: str) -> float:
        """As `telling_words`, for one of the task's terms and the term that it matched."""
        self._look_up({term})
        return self._telling(term, max(self._counts[term], self._counts[found_as]))

    def _telling(self, term: str, count: int) -> float:
        if term in self.query.grammar_terms:
            return 0
        rarity = inverse_frequency(max(1, count), self.size) / self._rarest
        return rarity * telling_share(term, self._words[term])

    def _look_up(self, wanted: set[str]) -> None:
        new = {term for term in wanted if term not in self._words}
        if not new:
            return
        self._words |= look_up(new)
        uncounted = [term for term in new - self.query.all_terms if term not in self._counts]
        if uncounted:
            self._counts.update(self.query.pooled("term", uncounted))


class Overlap:
    """One memory in a contest. This is what a signal is given."""

    def __init__(self, contest: Contest, hit: Hit) -> None:
        self.contest = contest
        self.query = contest.query
        self.hit = hit
        self.passage = contest.query.passages[hit.passage]
        self.triggers: list[str] = hit.row.get("triggers", [])

    @cached_property
    def shared(self) -> float:
        """The telling words that the memory shares with the task's best passage."""
        total = 0.0
        for term, match in self.hit.matched.items():
            if self.hit.passage in self.query.passages_of(term):
                closeness = self.query.stands_for[match.found][term]
                if closeness < _SAME_WORD:
                    closeness /= 2
                total += closeness * self.contest.telling_match(term, match.found)
        return total

    @cached_property
    def coverage(self) -> float:
        """The shared words as a share of that passage's telling words."""
        whole = self.contest.telling_words(self.passage.terms)
        return self.shared / whole if whole else 0

    def in_task(self, text: str) -> float:
        """Return how many telling words of a part of the memory are anywhere in the task."""
        return self.contest.telling_words(self.query.all_terms.intersection(terms(text)))

    @property
    def subject(self) -> str:
        """What the memory is about: its tags, or without any, its opening words."""
        if self.hit.tags:
            return " ".join(self.hit.tags)
        clause: str = re.split(_CLAUSE_BREAK, self.hit.row["summary"], maxsplit=1)[0]
        return clause[: len(clause) * _OPENING_TOKENS // max(1, estimate_tokens(clause))]
