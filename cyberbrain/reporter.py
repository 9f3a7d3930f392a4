"""How long or imperfect work tells its caller what is going on."""

from __future__ import annotations

import warnings
from collections.abc import Iterable
from typing import TypeVar

from cyberbrain.errors import BrainWarning, Entrance

_T = TypeVar("_T")


class Reporter:
    """Issues Python warnings and shows no progress. Subclass it to do otherwise."""

    # Whom the next steps in warnings and notes are worded for.
    entrance: Entrance = "library"

    def warn(self, message: str) -> None:
        """Something was skipped or looks wrong, and the work goes on."""
        warnings.warn(message, BrainWarning, stacklevel=2)

    def alert(self, message: str) -> None:
        """A warning that will not be given again, so that even a quiet caller should pass it on."""
        self.warn(message)

    def track(self, items: Iterable[_T], label: str, total: int) -> Iterable[_T]:
        """Yield the items of a loop that may be long."""
        return items

    def track_slow(self, items: Iterable[_T], label: str, total: int) -> Iterable[_T]:
        """Yield the items of a loop in which each takes seconds, however few they are."""
        return self.track(items, label, total)
