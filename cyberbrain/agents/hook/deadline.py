"""Keeps a slow or absent store from holding up every prompt."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

from cyberbrain.errors import StoreError
from cyberbrain.settings import Home, private_folder
from cyberbrain.stores.base import Store

_T = TypeVar("_T")


class OutOfTimeError(Exception):
    """The work has not finished. It goes on in a thread that will not keep the process alive."""


def finish_by(deadline: float, work: Callable[[], _T]) -> _T:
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
    raise errors[0] if errors else OutOfTimeError


class HurriedStore:
    """A store that counts as unreachable if it has not named its head by a deadline."""

    def __init__(self, store: Store, deadline: float) -> None:
        self._store, self._deadline = store, deadline
        self._answered = self._abandoned = False

    def head(self, branch: str | None = None) -> str | None:
        if self._answered:
            return self._store.head(branch)
        try:
            head = finish_by(self._deadline, lambda: self._store.head(branch))
        except OutOfTimeError:
            self._abandoned = True
            raise StoreError(f"{self._store.location} did not answer in time.") from None
        self._answered = True
        return head

    def close(self) -> None:
        if not self._abandoned:  # Else another thread is still inside it.
            self._store.close()

    def __getattr__(self, name: str) -> Any:
        return getattr(self._store, name)


class Pause:
    """A minute in which hooks leave one brain alone, and the line that they say meanwhile."""

    _SECONDS = 60

    def __init__(self, home: Home, key: str) -> None:
        self._file = home.cache / "pauses" / key

    @property
    def reason(self) -> str | None:
        with suppress(OSError):
            if abs(time.time() - self._file.stat().st_mtime) < self._SECONDS:
                return self._file.read_text("utf-8", "replace")
        return None

    def begin(self, reason: str) -> bool:
        """True for the one caller that began it. False if it was on, or cannot be written."""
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
