"""One brain: its store, and the local index that is kept up to date with it."""

from __future__ import annotations

import sqlite3
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path

from cyberbrain import log
from cyberbrain.catalog import database
from cyberbrain.catalog.index import Index
from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.deadline import Cooldown, OutOfTimeError, run_with_deadline
from cyberbrain.errors import (
    CyberBrainError,
    InputError,
    NextStep,
    NoBrainError,
    NotFoundError,
    StoreError,
)
from cyberbrain.home import Home, read_state, write_state
from cyberbrain.reporter import Reporter
from cyberbrain.stores.base import checked_revision
from cyberbrain.stores.location import Location

MOUNT_SECONDS = 5


class IndexResetError(StoreError):
    """The index failed in mid-use and has been dealt with, so a second try will work."""


class Repository:
    """Gives snapshots, one at a time. Constructing it does no I/O.

    With a `deadline`, a `time.monotonic()` value, a remote store that has not named its head by
    then is unreachable. One that fails is then not asked again for a minute, and
    `on_late` is called for one that was only slow. Without a deadline, `patience` is the seconds
    that a mount has to name its head.
    """

    def __init__(
        self,
        location: Location,
        home: Home,
        reporter: Reporter,
        *,
        index_on_disk: bool = True,
        deadline: float | None = None,
        patience: float = MOUNT_SECONDS,
        on_late: Callable[[], None] = lambda: None,
    ) -> None:
        self.location = location
        self.home = home
        self.reporter = reporter
        self.store = location.open(home)
        self.deadline = deadline
        self.patience = patience
        self.is_abandoned = False  # Another thread is still inside it, so it must not be used.
        self._on_late = on_late
        # What was too slow for a hook may be fast enough for a caller who waits longer.
        self._hook_cooldown = Cooldown(home, location.key)
        self._cooldown = self._hook_cooldown
        if deadline is None:
            self._cooldown = Cooldown(home, f"{location.key}-silent")
        self._has_answered = False
        # What is learned by using this brain here, unlike the cache, cannot be rebuilt.
        self.local_folder = home.data / "local" / location.key
        self.index_file = home.cache / location.key / f"index-{database.VERSION}.sqlite"
        self._rewrite_note = self.local_folder / "rewritten.json"
        self._on_disk = index_on_disk
        self._in_memory: sqlite3.Connection | None = None
        self._was_reset = self._in_use = False
        self._open_snapshot: Snapshot | None = None

    def cache_file(self, name: str) -> Path | None:
        """Return a place beside the index, or None if nothing of this brain may be stored."""
        return self.index_file.with_name(name) if self._on_disk else None

    def head(self) -> str:
        """Ask the store for its head. Raises `NoBrainError` if it has none."""
        if self.deadline is None or self._has_answered or not self.store.remote:
            head = self.store.head()
        else:
            head = self._head_by(self.deadline)
        if head:
            return head
        raise NoBrainError(f"{self.store.location} holds no brain yet.", NextStep("init"))

    @contextmanager
    def snapshot(self, at: str | None = None, *, head: str | None = None) -> Iterator[Snapshot]:
        """The brain now, or at the commit `at`. Pass `head` if it has just been asked for.

        Inside another snapshot, as in a caller's `exclude` function, it gives that one.
        """
        at = at if at is None else checked_revision(at)
        if self._open_snapshot and self._open_snapshot.commit.startswith(at or ""):
            yield self._open_snapshot
            return
        head = head or self.head()
        with self._database() as db, ExitStack() as stack:
            commit = head if at is None or head.startswith(at) else self.store.resolve(at)
            index = Index(db)
            db.execute("BEGIN")
            if commit == head != index.meta("head"):
                db.execute("ROLLBACK")
                with self._cooling_down_on_failure(), self.store.checking_private():
                    db.execute("BEGIN IMMEDIATE")
                    commit = self._catch_up(index, head, pinned=at is not None)
                db.execute("COMMIT")
                db.execute("BEGIN")
            if commit != index.meta("head"):
                index = Index(stack.enter_context(closing(database.copy_to_memory(db))))
                self._detour(index, commit, head)
            if self.deadline is None:
                self._cooldown.end()
                self._hook_cooldown.end()
            self._open_snapshot = Snapshot(self.store, index, commit)
            try:
                yield self._open_snapshot
            finally:
                self._open_snapshot = None

    @contextmanager
    def local_snapshot(self, commit: str) -> Iterator[Snapshot]:
        """The brain at a commit that was read lately, without the network.

        If the index has moved on, the memories that have changed since are left out, by
        `Snapshot.has_row`. Raises `NotFoundError` if only a remote store has the commit.
        """
        with self._database() as db:
            db.execute("BEGIN")
            last_row = Index(db).last_row_at(commit)
            if last_row is not None:
                yield Snapshot(self.store, Index(db), commit, last_row)
                return
        if self.store.remote:
            raise NotFoundError(f"Commit {commit[:12]} is not in the local index.")
        with self.snapshot(commit) as snapshot:
            yield snapshot

    @contextmanager
    def snapshot_for_writing(self) -> Iterator[Snapshot]:
        """The brain now, with an index that the block may change. A failure undoes its changes."""
        with self._database() as db:
            index = Index(db)
            db.execute("BEGIN IMMEDIATE")
            commit = self._catch_up(index, self.head(), pinned=False)
            db.execute("SAVEPOINT caught_up")
            try:
                yield Snapshot(self.store, index, commit)
            except BaseException:
                with suppress(sqlite3.Error):
                    db.execute("ROLLBACK TO caught_up")
                    db.execute("COMMIT")
                raise
            # The write has landed. If the index cannot keep it, the next read catches up.
            with suppress(sqlite3.Error):
                db.execute("COMMIT")

    def last_rewrite(self, head: str) -> str | None:
        """What was said of it, unless it has been undone. A background run may have heard it."""
        note = read_state(self._rewrite_note)
        is_open = "seen" in note and not self.store.descends(head, str(note["seen"]))
        return str(note.get("message")) if is_open else None

    def check_cooldown(self) -> None:
        """Raise `StoreError` if the store is being left alone."""
        reason = self._cooldown.reason
        if reason is not None:
            raise StoreError(reason)

    def give_up(self) -> StoreError:
        """Abandon the repository to the thread that waits on it, and return the error to raise."""
        self.is_abandoned = True
        reason = (
            f"{self.store.location} did not answer in time. `cyberbrain doctor` measures the link."
        )
        if self._cooldown.begin(reason):
            self._on_late()
        return StoreError(reason)

    def release_store(self) -> None:
        """End the store's processes and temporary files. It can be used again afterwards."""
        if not self.is_abandoned:
            self.store.close()

    def close(self) -> None:
        self.release_store()
        if self._in_memory and not self.is_abandoned:
            self._in_memory.close()
            self._in_memory = None

    def _head_by(self, deadline: float) -> str | None:
        self.check_cooldown()
        with self._cooling_down_on_failure():
            try:
                head = run_with_deadline(deadline, self.store.head)
            except OutOfTimeError:
                raise self.give_up() from None
        self._has_answered = True
        return head

    @contextmanager
    def _cooling_down_on_failure(self) -> Iterator[None]:
        try:
            yield
        except CyberBrainError as error:
            if self.deadline is not None and self.store.remote:
                self._cooldown.begin(error.explain(self.reporter.entrance))
            raise

    def _catch_up(self, index: Index, head: str, *, pinned: bool) -> str:
        """Bring the index to the head, and return the commit to answer from."""
        from cyberbrain.catalog.updater import catch_up

        seen = index.meta("head")
        if seen != head:
            self.store.expect(head)
        if seen and seen != head and not self.store.descends(head, seen):
            if pinned:
                return head
            # Another process may have indexed a newer head since ours was read.
            head = self._settled_head(seen)
        if seen != head:
            catch_up(index, self.store, head, self.reporter)
        return head

    def _settled_head(self, seen: str) -> str:
        # A host may go on giving the previous head for a moment after a write.
        for pause in (0, 0.3, 0.9) if self.store.remote else (0,):
            time.sleep(pause)
            if (head := self.head()) == seen or self.store.descends(head, seen):
                return head
        message = (
            f"The history of {self.store.location} was rewritten: its head {head[:12]} does not "
            f"descend from {seen}, the last one seen here. If that was not meant, push that "
            "commit back from a clone that has it."
        )
        write_state(self._rewrite_note, {"message": message, "seen": seen})
        self.reporter.alert(message)
        return head

    def _detour(self, copy: Index, commit: str, head: str) -> None:
        from cyberbrain.catalog.updater import catch_up

        # The inbox shares the repository, and so do commits that lost a race or were removed.
        if commit != head and not (
            self.store.descends(head, commit) or self.store.descends(self.head(), commit)
        ):
            raise NotFoundError(
                f"Commit {commit[:12]} is not in this brain's history.", NextStep("list_commits")
            )
        copy.db.execute("BEGIN")
        catch_up(copy, self.store, commit, self.reporter)

    @contextmanager
    def _database(self) -> Iterator[sqlite3.Connection]:
        if self._in_use:
            raise InputError(
                "A callback can only read the commit that its verb is using. To write, or to read "
                "another commit, wait until that verb has returned."
            )
        db = self._connect()
        self._in_use = True
        try:
            yield db
        except sqlite3.DatabaseError as error:
            if db is self._in_memory:
                raise
            db.close()
            self._give_up_file(error)
            raise IndexResetError(f"The local index failed ({error}). Try again.") from error
        finally:
            self._in_use = False
            if db is self._in_memory:
                db.rollback()
            else:
                db.close()

    def _connect(self) -> sqlite3.Connection:
        while self._on_disk:
            try:
                return database.connect(self.index_file)
            except (OSError, sqlite3.Error) as error:
                self._give_up_file(error)
        self._in_memory = self._in_memory or database.connect(None)
        return self._in_memory

    def _give_up_file(self, error: Exception) -> None:
        """Start a damaged file afresh, once. Otherwise keep the index in memory from now on."""
        log.debug(__name__, "the index file failed: %r", error)
        if database.is_damage(error) and not self._was_reset:
            self._was_reset = True
            database.discard(self.index_file)
        else:
            self._on_disk = False
