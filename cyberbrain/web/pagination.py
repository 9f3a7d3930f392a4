"""A long list, a page at a time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Generic, TypeVar

_T = TypeVar("_T")
PAGE_SIZE = 50


class Page(Generic[_T]):
    """Pages count from 1. A number past either end gives the nearest page."""

    def __init__(self, everything: Sequence[_T], number: int, size: int = PAGE_SIZE) -> None:
        self.total = len(everything)
        self.last = max(1, math.ceil(self.total / size))
        self.number = min(max(number, 1), self.last)
        self.start = (self.number - 1) * size
        self.items = everything[self.start : self.start + size]
