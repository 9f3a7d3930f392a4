"""What all rule families share: their result, and patterns compiled on first use."""

from __future__ import annotations

import re
from functools import cache
from typing import NamedTuple


class RuleMatch(NamedTuple):
    """A rule's match, at `text[start:end]` of the normalised text."""

    rule: str
    start: int
    end: int


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compile once. In ASCII mode a Chinese character ends a word, as a space does."""
    return re.compile(source, re.ASCII)
