"""Splits a task into passages.

In a long paste any few words occur somewhere, so they count only if they occur together. The
request itself is usually the first or the last sentence, so each of those is a passage too.
"""

from __future__ import annotations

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
    """The likely requests come first. A short task is one passage."""
    found = terms(task)
    positions = list(accumulate(map(word_share, found)))
    if not found or positions[-1] <= _PASSAGE_WORDS:
        return [Passage(found, True)]
    half = _PASSAGE_WORDS // 2
    cuts = [bisect_left(positions, at) for at in range(0, int(positions[-1]) + half + 1, half)]
    first, last = _sentences(task[:_END_CHARACTERS])[:1], _sentences(task[-_END_CHARACTERS:])[-1:]
    # They overlap by half, so that no phrase is lost at a boundary.
    windows = (Passage(found[start:end], False) for start, end in zip(cuts, cuts[2:], strict=False))
    return [*(Passage(sentence, True) for sentence in last + first), *windows]


def _sentences(text: str) -> list[list[str]]:
    """Those of one word, such as a greeting, are passed over."""
    return [found for part in re.split(_SENTENCE_BREAK, text) if len(found := terms(part)) > 1]
