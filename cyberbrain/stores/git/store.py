"""The store protocol over Git's own transport. Only what `head` needs is imported at first."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from cyberbrain.deadline import Task
from cyberbrain.errors import NextStep, RefusedError
from cyberbrain.stores.base import Commit, HeadMovedError, check_paths, diff_trees
from cyberbrain.stores.git.scratch import sweep
from cyberbrain.stores.git.transport import Transport
from cyberbrain.stores.lock import hold_lock

if TYPE_CHECKING:
    from cyberbrain.stores.git.mirror import Mirror


class GitStore:
    """A `Store` on any Git server. Objects stay in a temporary folder until `close`."""

    remote = True

    def __init__(
        self,
        address: str,
        state_folder: Path,
        *,
        assume_private: bool = False,
    ) -> None:
        self.location = address
        self._assume_private = assume_private
        self._state_folder = state_folder
        self._transport = Transport(address, state_folder=state_folder)
        self._open_mirror: Mirror | None = None
        self._default: str | None = None
        self._tips: dict[str | None, str] = {}
        self._unread_heads: dict[str, str] | None = None
        self._expected: str | None = None

    @property
    def is_selective(self) -> bool:
        """False if, since `close`, the server has shown that it sends only whole commits."""
        return self._open_mirror is None or self._open_mirror.is_selective

    def prepare(self, *, create: bool) -> None:
        """Git cannot create a repository on a server, so `create` changes nothing."""
        from cyberbrain.stores.git.privacy import verify_private

        is_verified = verify_private(self._transport)
        self.head()
        if not is_verified and not self._assume_private:
            raise RefusedError(
                f"CyberBrain cannot find out who else can read {self.location}.",
                NextStep("assume_private"),
            )

    def check_private(self) -> None:
        from cyberbrain.stores.git.privacy import verify_private

        verify_private(self._transport)

    @contextmanager
    def checking_private(self) -> Iterator[None]:
        check = Task(self.check_private)  # It shares no connection and no folder with the block.
        yield
        check.result()

    def git_access(self) -> tuple[str, dict[str, str]]:
        return self.location, {}

    def head(self, branch: str | None = None) -> str | None:
        """The default branch's listing answers the next question too, if that names a branch."""
        heads = self._unread_heads
        if heads is None or branch is None:
            heads, self._default = self._transport.branches()
        self._unread_heads = heads if branch is None else None
        sha = heads.get(branch or self._default or "")
        if sha:
            self._tips[branch] = sha
        return sha

    def resolve(self, revision: str) -> str:
        return self._fetched(revision).objects.resolve(revision)

    def tree(self, commit: str, folder: str = "") -> dict[str, str]:
        return self._fetched(commit).objects.tree(commit, folder)

    def expect(self, commit: str) -> None:
        self._expected = commit

    def diff(
        self, old: str, new: str, old_files: Mapping[str, str] | None = None
    ) -> dict[str, str | None]:
        if old_files is not None:
            return diff_trees(old_files, self.tree(new))
        return self._fetched(new, old).objects.diff(old, new)

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        blobs = list(blobs)
        if not blobs:
            return {}
        self._mirror.fetch_blobs(blobs, self._tips.values())
        return self._mirror.objects.read(blobs)

    def descends(self, commit: str, ancestor: str) -> bool:
        return commit == ancestor or self._mirror.descends(commit, ancestor)

    def history(
        self, commit: str, path: str | None = None, limit: int | None = None
    ) -> list[Commit]:
        from cyberbrain.stores import bare_repo
        from cyberbrain.stores.git.mirror import FULL_DEPTH

        depth = FULL_DEPTH
        if limit is not None and not path:
            # One more than asked for, because Git shows the oldest fetched commit without parents.
            depth = min(limit + 1, FULL_DEPTH)
        self._mirror.fetch_commit(commit, depth)
        return bare_repo.history(self._mirror.git_dir, commit, path, limit)

    def commit(
        self,
        branch: str | None,
        expected: str | None,
        files: Mapping[str, bytes | None],
        message: str,
    ) -> str:
        from cyberbrain.stores import bare_repo
        from cyberbrain.stores.git.push import first_branch, push

        check_paths(files)
        self._unread_heads = None
        if expected:
            self._mirror.fetch_commit(expected)
        # The push compares too. This covers a default branch whose name is not known yet, and a
        # parent that the server no longer has.
        is_doubtful = not (expected and self._default) or self._mirror.objects.missing([expected])
        if is_doubtful and self.head(branch) != expected:
            raise HeadMovedError
        name = branch or self._default or first_branch(self._transport)
        sha = bare_repo.build_commit(self._mirror.git_dir, expected, files, message)
        push(self._transport, self._mirror.git_dir, name, expected, sha)
        self._tips[branch] = sha
        return sha

    def writing(self) -> AbstractContextManager[None]:
        return hold_lock(self._state_folder / "write.lock")

    def close(self) -> None:
        mirror = self._open_mirror
        self._open_mirror = self._unread_heads = self._expected = None
        # The user's settings are read afresh for the next command.
        self._transport = Transport(self.location, state_folder=self._state_folder)
        self._tips = {branch: sha for branch, sha in self._tips.items() if branch is None}
        if mirror:
            mirror.close()
        sweep()

    @property
    def _mirror(self) -> Mirror:
        from cyberbrain.stores.git.mirror import Mirror

        self._open_mirror = self._open_mirror or Mirror(self._transport)
        return self._open_mirror

    def _fetched(self, *commits: str) -> Mirror:
        for commit in commits:
            self._mirror.fetch_commit(commit, also=self._expected)
        return self._mirror
