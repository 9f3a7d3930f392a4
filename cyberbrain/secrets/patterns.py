"""What all rule families share: their result, and patterns compiled on first use."""

from __future__ import annotations

import re
from functools import cache

# A rule's name, and the start and end of the secret.
Hit = tuple[str, int, int]


@cache
def pattern(source: str) -> re.Pattern[str]:
    """Compile once. In ASCII mode a Chinese character ends a word, as a space does."""
    return re.compile(source, re.ASCII)
