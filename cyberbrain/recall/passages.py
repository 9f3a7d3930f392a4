"""Splits a task into passages.

In a long paste any few words occur somewhere, so they count only if they occur together. The
request itself is usually the first or the last sentence, so each of those is a passage too.
"""

from __future__ import annotations

import re
from itertools import accumulate, pairwise
from typing import NamedTuple

from cyberbrain.text.terms import terms
from cyberbrain.text.weights import word_share

_PASSAGE_WORDS = 30
_END_CHARACTERS = 400
_SENTENCE_BREAK = r"[.!?]\s|[\n。！？]"


class Passage(NamedTuple):
    terms: list[str]
    is_request: bool


def passages(task: str) -> list[Passage]:
    """The likely requests come first. A short task is one passage."""
    found = terms(task)
    shares = {term: word_share(term) for term in set(found)}
    positions = list(accumulate(map(shares.__getitem__, found)))
    if not found or positions[-1] <= _PASSAGE_WORDS:
        return [Passage(found, True)]
    halves: list[list[str]] = [[] for _ in range(int(2 * positions[-1] / _PASSAGE_WORDS) + 1)]
    for term, position in zip(found, positions, strict=True):
        halves[int(2 * position / _PASSAGE_WORDS)].append(term)
    first, last = _sentences(task[:_END_CHARACTERS])[:1], _sentences(task[-_END_CHARACTERS:])[-1:]
    # They overlap by half, so that no phrase is lost at a boundary.
    windows = (Passage(a + b, False) for a, b in pairwise(halves))
    return [*(Passage(sentence, True) for sentence in last + first), *windows]


def _sentences(text: str) -> list[list[str]]:
    """Those of one word, such as a greeting, are passed over."""
    return [found for part in re.split(_SENTENCE_BREAK, text) if len(found := terms(part)) > 1]
