"""Whether a match is worth showing, in a brain of any size and for a task of any length.

A BM25 score grows with both, so no threshold on it carries over. Evidence is counted in telling
words instead, and set against a bar that rises with the chances of a match by accident.
"""

from __future__ import annotations

import math

from cyberbrain.recall.hit import Hit
from cyberbrain.recall.rank.query import Query, inverse_frequency
from cyberbrain.text.term_weights import word_share
from cyberbrain.text.terms import is_cjk

# About one telling word in a brain of a hundred, and a little more for each tenfold.
_BAR, _BAR_PER_TENFOLD = 0.97, 0.15
# A task that has fewer telling words than this needs only its share of the bar.
_SHORT_TASK_WORDS = 2.5
# Inside a paste the bar starts this much higher, and rises with the number of passages.
_PASTE_BAR, _PASTE_BAR_PER_TENFOLD = 1.5, 0.5
# A task in the brain's own vocabulary is likelier to mean a shared word in the brain's sense.
_FAMILIARITY = 0.5
# What the commonest words of the language count, and names and jargon.
_COMMONEST, _RAREST = 0.55, 1.3
# Two memories of three are too few to show that a word is common.
_IMAGINED_MEMORIES = 30


class Evidence:
    """Measures hits against one query."""

    def __init__(self, query: Query) -> None:
        self._query = query
        self._size = query.size + _IMAGINED_MEMORIES
        self._rarest = inverse_frequency(1, self._size)
        self._bars: dict[int, float] = {}

    def strength(self, hit: Hit) -> float:
        """1 or more is enough to speak up unasked."""
        if self._rests_on_one_relative(hit):
            return 0
        query = self._query
        found = sum(
            query.stands_for[match.found][term] * self._telling(term, match.found)
            for term, match in hit.matched.items()
            if hit.passage in query.passages_of(term)
        )
        return found / self._bar(hit.passage)

    def _rests_on_one_relative(self, hit: Hit) -> bool:
        """`Friday` is close to `Monday`, and no evidence for it. A translation is."""
        if len({match.found for match in hit.matched.values()}) > 1:
            return False
        return all(
            term in self._query.words
            and found in self._query.words[term].near
            and is_cjk(term) == is_cjk(found)
            for term, (_, found) in hit.matched.items()
        )

    def _telling(self, term: str, found_as: str) -> float:
        count = max(1, self._query.counts[term], self._query.counts[found_as])
        rarity = inverse_frequency(count, self._size) / self._rarest
        word = self._query.words.get(term)
        if not word or is_cjk(term) or term.isdigit():
            return word_share(term) * rarity
        uncommonness = 1 if word.uncommonness is None else word.uncommonness
        return word_share(term) * rarity * (_COMMONEST + (_RAREST - _COMMONEST) * uncommonness)

    def _bar(self, number: int) -> float:
        if number not in self._bars:
            query, passage = self._query, self._query.passages[number]
            shares = {term: word_share(term) for term in passage.terms}
            known = sum(share for term, share in shares.items() if term in query.counts)
            bar = _BAR * (1 + _BAR_PER_TENFOLD * math.log10(self._size / 100))
            bar /= 1 + _FAMILIARITY * (known / sum(shares.values()) - 0.5)
            if passage.is_request:
                offered = sum(self._telling(term, term) for term in shares)
                bar *= min(1, offered / _SHORT_TASK_WORDS)
            else:
                bar *= _PASTE_BAR + _PASTE_BAR_PER_TENFOLD * math.log10(len(query.passages))
            self._bars[number] = bar
        return self._bars[number]
