"""Small changes of score that settle near ties, and are too small to beat relevance."""

from __future__ import annotations

import math
import re

from cyberbrain.recall.hit import Hit, best_first
from cyberbrain.recall.usage import Use

_NUDGED = 20
_USABLE_LIFT, _MAX_USAGE_LIFT, _FADING = 0.03, 0.08, 0.12
_USES_FOR_FULL_LIFT = 30
_ADDRESS_MARKS = ("://", "www.", "@")
_ACCOUNT_WORDS = ("account", "user", " in as ", "账号", "账户", "帐号")
# Beside a word for an account, a name such as qa-admin or tester01.
_ACCOUNT_NAME = r"[a-z]{2}[-_\d][a-z\d]"


def nudged(hits: list[Hit]) -> list[Hit]:
    leading = hits[:_NUDGED]
    uses = {
        name: usage.of(hit.entry.id for hit in leading)
        for name, usage in {hit.source.name: hit.source.usage for hit in leading}.items()
    }
    for hit in leading:
        use = uses[hit.source.name].get(hit.entry.id, Use())
        lift = _MAX_USAGE_LIFT * min(1, math.log1p(use.uses) / math.log1p(_USES_FOR_FULL_LIFT))
        lift += _USABLE_LIFT * _is_usable_at_once(hit.row["summary"].lower())
        hit.score *= 1 - _FADING if use.faded else 1 + lift
    return best_first(hits)


def _is_usable_at_once(text: str) -> bool:
    return any(mark in text for mark in _ADDRESS_MARKS) or (
        any(word in text for word in _ACCOUNT_WORDS) and bool(re.search(_ACCOUNT_NAME, text))
    )
