"""The protocol that every store follows. `tests/stores/contract.py` holds them to it."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, suppress
from typing import NamedTuple, Protocol

from cyberbrain.errors import ConflictError, InputError, NextStep, NotFoundError, StoreError

_REVISION = r"[0-9a-f]{4,40}"


class Commit(NamedTuple):
    """One entry of a history. `time` is in ISO 8601, in UTC."""

    sha: str
    parents: tuple[str, ...]
    author: str
    time: str
    message: str


class HeadMovedError(ConflictError):
    """The branch is not where the writer expected it, and nothing was written."""

    def __init__(self) -> None:
        super().__init__("Other writers keep changing the brain. Nothing was saved; try again.")


class NoSuchObjectError(NotFoundError):
    """The store has no commit or blob by this SHA, or several with this prefix."""

    def __init__(self, sha: str) -> None:
        super().__init__(
            f"This brain has no single commit or version {sha}.", NextStep("list_commits")
        )


class UnconfirmedWriteError(StoreError):
    """The reply to a write was lost, and the store could not be asked whether it landed."""


class Store(Protocol):
    """A Git repository, reduced to what a brain needs.

    A `branch` of None is the default branch, whatever its name. Only regular files are listed:
    symbolic links and submodules are passed over. A store that cannot be reached raises
    `StoreError`; an unknown commit or blob raises `NotFoundError`. Constructing a store does no
    I/O, and one thread at a time may use it.
    """

    location: str
    remote: bool  # Each call costs a round trip, and a head that it gives may lag.

    def prepare(self, *, create: bool) -> None:
        """Check that the repository exists and is private, making it first if `create`."""

    def check_private(self) -> None:
        """Raise `RefusedError` if people who were not given access can read the repository."""

    def checking_private(self) -> AbstractContextManager[object]:
        """Do `check_private` by the end of a block that only reads, beside it if that is faster."""

    def git_access(self) -> tuple[str, dict[str, str]]:
        """Return the URL at which Git can fetch and push, and the variables that it needs."""

    def head(self, branch: str | None = None) -> str | None:
        """Return the branch's commit, or None. This is the warm path, so import nothing heavy."""

    def resolve(self, revision: str) -> str:
        """Return the full SHA of the commit that a SHA, or a prefix of one, names."""

    def tree(self, commit: str, folder: str = "") -> dict[str, str]:
        """Return the blob SHA of each file at or under `folder`, by its full path."""

    def expect(self, commit: str) -> None:
        """Note that the commit's files will be needed, so that they can come with a request."""

    def diff(
        self, old: str, new: str, old_files: Mapping[str, str] | None = None
    ) -> dict[str, str | None]:
        """Return each path that differs, with its blob SHA at `new`, or None if it is gone.

        `old_files` is the `tree` of `old`, which the store then need not fetch or even have.
        """

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Return the exact bytes of each blob."""

    def commit(
        self,
        branch: str | None,
        expected: str | None,
        files: Mapping[str, bytes | None],
        message: str,
    ) -> str:
        """Write `files` (None deletes one that exists) on top of `expected`, as one commit.

        With `expected` None the branch must not exist yet, and gets a root of its own. Raises
        `HeadMovedError` if the branch is elsewhere, and only when it is certain that the commit
        did not land.
        """

    def history(
        self, commit: str, path: str | None = None, limit: int | None = None
    ) -> list[Commit]:
        """List the commit and its ancestors, newest first; with `path`, those that changed it."""

    def descends(self, commit: str, ancestor: str) -> bool:
        """Whether `ancestor` is `commit` or in its history. False if it no longer exists."""

    def writing(self) -> AbstractContextManager[object]:
        """Hold off this machine's other writers. It saves retries; `commit` is safe without it."""

    def close(self) -> None:
        """Release processes, connections and temporary files. The store can be used again."""


def blob_sha(data: bytes) -> str:
    """Compute the SHA that Git gives these bytes."""
    import hashlib

    return hashlib.sha1(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def diff_trees(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, str | None]:
    """Compute `Store.diff` from two listings."""
    changed: dict[str, str | None] = dict.fromkeys(old.keys() - new.keys())
    changed.update((path, blob) for path, blob in new.items() if old.get(path) != blob)
    return changed


def configured_timeout(variable: str, default: float) -> float:
    """Read a number of seconds from an environment variable, or return `default`."""
    with suppress(ValueError):
        seconds = float(os.environ.get(variable) or default)
        if 0 < seconds <= 3600:
            return seconds
    raise InputError(f"{variable} must be a number of seconds, at most 3600.")


def checked_revision(revision: str) -> str:
    """Accept only hex digits, so that a revision can never act as an option or a path."""
    sha = revision.strip().lower()
    if not re.fullmatch(_REVISION, sha):
        raise InputError(
            f"{revision[:80]!r} is not a commit SHA. Use 4 to 40 hex digits.",
            NextStep("list_commits"),
        )
    return sha


def check_paths(paths: Iterable[str]) -> None:
    """Refuse a path that Git would skip, or that would leave the repository."""
    for path in paths:
        if "\0" in path or not {"", ".", "..", ".git"}.isdisjoint(path.lower().split("/")):
            raise InputError(f"{path!r} is not a path inside the repository.")
