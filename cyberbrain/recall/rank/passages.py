"""Splits a task into passages.

In a long paste any few words occur somewhere, so they count only if they occur together. The
request itself is usually the first or the last sentence, so each of those is a passage too.
"""

import re
from bisect import bisect_left
from itertools import accumulate
from typing import NamedTuple

from cyberbrain.text.term_weights import word_share
from cyberbrain.text.terms import terms

_PASSAGE_WORDS = 30
_END_CHARACTERS = 400
_SENTENCE_BREAK = r"[.!?]\s|[\n。！？]"


class Passage(NamedTuple):
    terms: list[str]
    is_request: bool


def passages(task: str) -> list[Passage]:
    """Split a task, with the likely requests first. A short task is one passage."""
    found = terms(task)
    positions = list(accumulate(map(word_share, found)))
    if not found or positions[-1] <= _PASSAGE_WORDS:
        return [Passage(found, True)]
    half = _PASSAGE_WORDS // 2
    cuts = [bisect_left(positions, at) for at in range(0, int(positions[-1]) + half + 1, half)]
    first = _sentences(task[:_END_CHARACTERS])[:1]
    last = _sentences(task[-_END_CHARACTERS:])[-1:]
    # They overlap by half, so that no phrase is lost at a boundary.
    windows = (Passage(found[start:end], False) for start, end in zip(cuts, cuts[2:], strict=False))
    return [*(Passage(sentence, True) for sentence in last + first), *windows]


def _sentences(text: str) -> list[list[str]]:
    """Return the terms of each sentence. One of a single word, such as a greeting, is left out."""
    sentences = map(terms, re.split(_SENTENCE_BREAK, text))
    return [found for found in sentences if len(found) > 1]
