"""Measures the link to a remote brain, and works out the time that hooks need on it."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass

from cyberbrain.deadline import ROUTE_SECONDS, START_SECONDS
from cyberbrain.repository import Repository

# Agents end a hook after 10 seconds.
LONGEST_TIMEOUT = 9
# Catching up with a commit takes about so many times the round trips of asking for the head.
_CATCH_UP_FACTOR = {"github": 2, "git": 4}
_MARGIN = 1.2


@dataclass(frozen=True)
class Link:
    """`seconds` is how long the brain takes to name its head, which every prompt waits for.

    The others are values of `hook-timeout`: the least with which hooks are served, and the least
    with which they are also served straight after another machine's commit.
    """

    brain: str
    seconds: float
    timeout_to_serve: int
    timeout_to_catch_up: int


def measure_link(name: str, repository: Repository) -> Link:
    """Time the head as a hook would meet it. The better of two tries leaves out a hiccup."""
    seconds = min(_time_head(repository) for _ in range(2))
    catching_up = seconds * _CATCH_UP_FACTOR[repository.location.kind]
    return Link(name, round(seconds, 2), _timeout_for(seconds), _timeout_for(catching_up))


def _time_head(repository: Repository) -> float:
    repository.release_store()  # A hook has to connect first.
    began = time.monotonic()
    repository.head()
    return time.monotonic() - began


def _timeout_for(seconds: float) -> int:
    return math.ceil(START_SECONDS + ROUTE_SECONDS + seconds * _MARGIN)
