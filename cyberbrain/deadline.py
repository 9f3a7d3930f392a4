"""Keeps a slow or absent store from holding up every prompt."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from cyberbrain.home import Home, private_folder

# The part of `hook-timeout` that is kept for Python to start on a busy machine.
START_SECONDS = 0.6
# Stores are due this long before a hook's deadline, so that one that hangs leaves time to answer.
ROUTE_SECONDS = 0.4

_T = TypeVar("_T")


class OutOfTimeError(Exception):
    """The work has not finished. It goes on in a thread that will not keep the process alive."""


class Task(Generic[_T]):
    """Work in a thread. `concurrent.futures` is slow to import, and waits for its work at exit.

    A deadline is a `time.monotonic()` value, or None for no limit.
    """

    def __init__(self, work: Callable[[], _T]) -> None:
        self._results: list[_T] = []
        self._errors: list[Exception] = []
        self._thread = threading.Thread(target=self._run, args=(work,), daemon=True)
        self._thread.start()

    def wait(self, deadline: float | None = None) -> bool:
        """Return whether the work ended by the deadline."""
        self._thread.join(None if deadline is None else max(0, deadline - time.monotonic()))
        return bool(self._results or self._errors)

    def result(self, deadline: float | None = None) -> _T:
        """Return or raise as the work did, or raise `OutOfTimeError`."""
        if not self.wait(deadline):
            raise OutOfTimeError
        if self._errors:
            raise self._errors[0]
        return self._results[0]

    def _run(self, work: Callable[[], _T]) -> None:
        try:
            self._results.append(work())
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            self._errors.append(error)


def run_with_deadline(deadline: float, work: Callable[[], _T]) -> _T:
    """Return or raise as `work` does, unless `time.monotonic()` reaches the deadline first."""
    return Task(work).result(deadline)


class Cooldown:
    """A minute in which something that failed is not tried again, shared between processes."""

    _SECONDS = 60

    def __init__(self, home: Home, key: str) -> None:
        self._file = home.cache / "pauses" / key

    @property
    def reason(self) -> str | None:
        """Why it began, or None if it is not on."""
        with suppress(OSError):
            if abs(time.time() - self._file.stat().st_mtime) < self._SECONDS:
                return self._file.read_text("utf-8", "replace")
        return None

    def begin(self, reason: str) -> bool:
        """Return True to the one caller that began it; False if it was on, or cannot be written."""
        try:
            if self._file.exists() and self.reason is None:
                self._file.unlink()
            private_folder(self._file.parent)
            self._file.touch(mode=0o600, exist_ok=False)
            self._file.write_text(reason, "utf-8")
        except OSError:
            return False
        return True

    def end(self) -> None:
        with suppress(OSError):
            self._file.unlink()
