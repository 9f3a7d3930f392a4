"""Opens a mount beside the person's own brain, so that a slow one cannot hold up the answer."""

from __future__ import annotations

import time
from contextlib import ExitStack

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.deadline import OutOfTimeError, Task
from cyberbrain.repository import Repository


class MountRequest:
    """Starts at once, in a thread. A mount that is late is left alone for a minute.

    A caller with a deadline waits that long for everything. Others wait `Repository.patience` for
    the head, and then catch up. One who asks for the mount by name waits as for their own brain.
    """

    def __init__(self, repository: Repository, pin: str | None, *, is_named: bool) -> None:
        self._repository = repository
        self._pin = pin
        self._due = repository.deadline
        if self._due is None and not is_named:
            self._due = time.monotonic() + repository.patience
        self._stack = ExitStack()
        self._task = Task(self._begin)

    def snapshot(self) -> Snapshot:
        """Return the mount's snapshot, which is valid until `close`."""
        try:
            begun = self._task.result(self._due)
            return begun if isinstance(begun, Snapshot) else self._open(begun)
        except OutOfTimeError:
            raise self._repository.give_up() from None

    def close(self) -> None:
        if self._task.wait(self._due):
            self._stack.close()
        else:
            self._repository.give_up()

    def _begin(self) -> Snapshot | str:
        """Return the snapshot, or only the head if the caller will catch up and show progress."""
        if self._due is not None:
            self._repository.check_cooldown()
        head = self._repository.head()
        return head if self._repository.deadline is None else self._open(head)

    def _open(self, head: str) -> Snapshot:
        return self._stack.enter_context(self._repository.snapshot(self._pin, head=head))
