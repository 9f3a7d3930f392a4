"""Decides when a dream starts by itself. Hooks load this, so it imports little and stays local."""

from __future__ import annotations

import time
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import TYPE_CHECKING

from cyberbrain.home import read_state, write_state
from cyberbrain.processes import start_detached

if TYPE_CHECKING:
    from cyberbrain.repository import Repository

ENOUGH_MEMORIES = 10
PAUSE_SECONDS = 15 * 60
# With nothing new here, memories still age, and other machines still add some.
IDLE_PAUSE_SECONDS = 6 * 3600

_FILE = "dream.json"


@dataclass
class _State:
    started: float = 0
    approved: int = 0
    failures: int = 0
    retry: bool = False

    @classmethod
    def load(cls, folder: Path) -> _State:
        stored = read_state(folder / _FILE)
        names = (field.name for field in fields(cls))
        usable = [name for name in names if isinstance(stored.get(name), int | float)]
        return cls(**{name: stored[name] for name in usable})

    def save(self, folder: Path) -> bool:
        return write_state(folder / _FILE, asdict(self))

    def is_due(self, run_ended: bool) -> bool:
        waited = abs(time.time() - self.started)  # A clock that was set back must not stop dreams.
        if self.retry:
            return waited >= min(60 * (self.failures - 1) ** 2, PAUSE_SECONDS)
        if self.approved >= ENOUGH_MEMORIES or (run_ended and self.approved > 0):
            return waited >= PAUSE_SECONDS
        return run_ended and waited >= IDLE_PAUSE_SECONDS


def start_if_due(repository: Repository, *, run_ended: bool, approved: int = 1) -> bool:
    """Take note of the end of a run, or else of `approved` memories. True if a dream started.

    It never waits or raises. Where nothing can be saved no dream starts, as nothing would limit
    their rate.
    """
    folder = repository.local_folder
    state = _State.load(folder)
    if not run_ended:
        state.approved += approved
    if not state.is_due(run_ended):
        if not run_ended:
            state.save(folder)
        return False
    claimed = _State(time.time(), failures=state.failures).save(folder)
    return claimed and start_detached(["dream"], _variables_for(repository))


def note_outcome(folder: Path, *, failed: bool) -> None:
    """Record how a dream ended. One that failed is retried, with a growing pause."""
    state = _State.load(folder)
    state.started = time.time()
    state.retry = failed
    if failed:
        state.failures += 1
    else:
        state.failures = 0
    state.save(folder)


def _variables_for(repository: Repository) -> dict[str, str]:
    """Return the variables that point another process at this brain."""
    location = repository.location
    return {
        **repository.home.variables,
        "CYBERBRAIN_LOCATION": location.address,
        "CYBERBRAIN_GITHUB_API": location.api_url or "",
    }
