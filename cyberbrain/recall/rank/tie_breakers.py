"""Small changes of score that settle near ties, and are too small to beat relevance."""

from __future__ import annotations

import math
import re

from cyberbrain.recall.hit import Hit, best_first
from cyberbrain.recall.usage import Use

_ADJUSTED = 20
_USABLE_LIFT = 0.03
_MAX_READ_LIFT = 0.08
_FADING = 0.12
_READS_FOR_FULL_LIFT = 30
_ADDRESS_MARKS = ("://", "www.", "@")
_ACCOUNT_WORDS = ("account", "user", " in as ", "账号", "账户", "帐号")
# Beside a word for an account, a name such as qa-admin or tester01.
_ACCOUNT_NAME = r"[a-z]{2}[-_\d][a-z\d]"


def break_ties(hits: list[Hit]) -> list[Hit]:
    """Lift memories that were read or that hold an address or account, and lower faded ones.

    Being served does not count: a memory would rise by its own noise.
    """
    leading = hits[:_ADJUSTED]
    usages = {hit.source.name: hit.source.usage for hit in leading}
    ids = [hit.entry.id for hit in leading]
    uses = {name: usage.of(ids) for name, usage in usages.items()}
    reads = {name: usage.reads_of(ids) for name, usage in usages.items()}
    for hit in leading:
        use = uses[hit.source.name].get(hit.entry.id, Use())
        if use.faded:
            hit.score *= 1 - _FADING
            continue
        times_read = reads[hit.source.name].get(hit.entry.id, 0)
        lift = _MAX_READ_LIFT * min(1, math.log1p(times_read) / math.log1p(_READS_FOR_FULL_LIFT))
        if _is_usable_at_once(hit.row["summary"].lower()):
            lift += _USABLE_LIFT
        hit.score *= 1 + lift
    return best_first(hits)


def _is_usable_at_once(text: str) -> bool:
    return any(mark in text for mark in _ADDRESS_MARKS) or (
        any(word in text for word in _ACCOUNT_WORDS) and bool(re.search(_ACCOUNT_NAME, text))
    )
