"""Lets this machine's writers take turns."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from cyberbrain.settings import private_folder

_PATIENCE_SECONDS = 600


@contextmanager
def taking_turns(lock_file: Path) -> Iterator[bool]:
    """Hold a lock that the system releases when its holder dies, and yield whether it is held.

    Without it (a read-only folder, a stuck holder) the writer goes on: the ref's
    compare-and-swap is what keeps writes safe.
    """
    from filelock import FileLock

    with ExitStack() as stack:
        held = False
        with suppress(OSError):  # A time-out is one too.
            private_folder(lock_file.parent)
            lock = FileLock(lock_file, mode=0o600)
            stack.enter_context(lock.acquire(timeout=_PATIENCE_SECONDS, poll_interval=0.01))
            held = True
        yield held


class Turn:
    """`Store.writing` for one store: `taking_turns`, which its holder may enter again."""

    def __init__(self, lock_file: Path) -> None:
        self._lock_file = lock_file
        self._is_ours = False

    @contextmanager
    def take(self) -> Iterator[None]:
        if self._is_ours:
            yield
            return
        with taking_turns(self._lock_file):
            self._is_ours = True
            try:
                yield
            finally:
                self._is_ours = False
