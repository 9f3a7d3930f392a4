"""Keeps a slow or absent store from holding up every prompt."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

from cyberbrain.home import Home, private_folder

_T = TypeVar("_T")


class OutOfTimeError(Exception):
    """The work has not finished. It goes on in a thread that will not keep the process alive."""


def run_with_deadline(deadline: float, work: Callable[[], _T]) -> _T:
    """Return or raise as `work` does, unless `time.monotonic()` reaches the deadline first."""
    results: list[_T] = []
    errors: list[Exception] = []

    def run() -> None:
        try:
            results.append(work())
        except Exception as error:  # noqa: BLE001 - raised again in the caller's thread
            errors.append(error)

    thread = threading.Thread(target=run, daemon=True)
    thread.start()
    thread.join(max(0, deadline - time.monotonic()))
    if results:
        return results[0]
    if errors:
        raise errors[0]
    raise OutOfTimeError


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
