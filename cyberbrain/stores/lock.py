"""A file lock that makes this machine's writers wait for each other."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from cyberbrain import log
from cyberbrain.home import private_folder

_TIMEOUT_SECONDS = 600


@contextmanager
def hold_lock(lock_file: Path) -> Iterator[None]:
    """Hold a lock that its thread may take again, and that is released if the process dies.

    Without it (a read-only folder, a stuck holder) the writer goes on: the ref's
    compare-and-swap is what keeps writes safe.
    """
    from filelock import FileLock

    with ExitStack() as stack:
        try:
            private_folder(lock_file.parent)
            lock = FileLock(lock_file, mode=0o600, is_singleton=True)
            stack.enter_context(lock.acquire(timeout=_TIMEOUT_SECONDS, poll_interval=0.01))
        except OSError as error:  # A time-out is one too.
            log.debug(__name__, "going on without %s: %s", lock_file, error)
        yield
