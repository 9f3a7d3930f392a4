"""The embedded store: a bare repository on this machine."""

from __future__ import annotations

import os
import time
from collections.abc import Iterable, Mapping
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cyberbrain import log
from cyberbrain.errors import InputError, NoBrainError, StoreError
from cyberbrain.home import private_folder
from cyberbrain.stores.base import Commit, HeadMovedError, diff_trees
from cyberbrain.stores.lock import hold_lock

if TYPE_CHECKING:
    from cyberbrain.stores.objects import ObjectReader

# Git holds a ref's lock for milliseconds, so one this old was left by a killed process.
_STALE_LOCK_SECONDS = 3
_STALE_PACK_SECONDS = 3600
_MAX_PACKS = 30


class EmbeddedStore:
    """A `Store` that needs no account, network or Git identity."""

    remote = False

    def __init__(self, path: Path) -> None:
        self.location = str(path)
        self._path = path
        self._reader: ObjectReader | None = None

    def prepare(self, *, create: bool) -> None:
        """Make the repository if it is missing. That needs no `create`, as it costs nothing."""
        from cyberbrain.stores import bare_repo

        try:
            names = {entry.name for entry in private_folder(self._path).iterdir()}
        except FileExistsError:
            raise InputError(f"{self._path} is a file. Name a new or empty folder.") from None
        except OSError as error:
            raise bare_repo.write_failure(self._path, error) from error
        is_bare = {"HEAD", "objects"} <= names and self._path.name != ".git"
        if names and "cyberbrain.lock" not in names and not is_bare:
            raise InputError(
                f"{self._path} holds other files. Name a new or empty folder, or a bare Git "
                "repository. To bring in notes, use `cyberbrain import`."
            )
        with self.writing():
            if not all((self._path / name).exists() for name in ("HEAD", "objects", "refs")):
                bare_repo.create_bare(self._path)

    def check_private(self) -> None:
        """Nothing to check: the folder's permissions decide who reads it."""

    def checking_private(self) -> AbstractContextManager[None]:
        return nullcontext()

    def git_access(self) -> tuple[str, dict[str, str]]:
        from cyberbrain.stores.gitcmd import ISOLATED

        return self.location, ISOLATED

    def head(self, branch: str | None = None) -> str | None:
        try:
            return self._read_ref(self._ref(branch))
        except OSError as error:
            raise StoreError(
                f"Cannot read {self._path}: {error.strerror}. Check its permissions."
            ) from error

    def resolve(self, revision: str) -> str:
        return self._objects.resolve(revision)

    def tree(self, commit: str, folder: str = "") -> dict[str, str]:
        return self._objects.tree(commit, folder)

    def expect(self, commit: str) -> None:
        """Everything is at hand."""

    def diff(
        self, old: str, new: str, old_files: Mapping[str, str] | None = None
    ) -> dict[str, str | None]:
        if old_files is not None:
            return diff_trees(old_files, self.tree(new))
        return self._objects.diff(old, new)

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        return self._objects.read(blobs)

    def descends(self, commit: str, ancestor: str) -> bool:
        return self._objects.descends(commit, ancestor)

    def history(
        self, commit: str, path: str | None = None, limit: int | None = None
    ) -> list[Commit]:
        from cyberbrain.stores import bare_repo

        return bare_repo.history(self._path, commit, path, limit)

    def commit(
        self,
        branch: str | None,
        expected: str | None,
        files: Mapping[str, bytes | None],
        message: str,
    ) -> str:
        from cyberbrain.stores import bare_repo

        with self.writing():
            if self.head(branch) != expected:
                raise HeadMovedError
            sha = bare_repo.build_commit(self._path, expected, files, message)
            self._move_branch(branch, expected, sha)
            self._repack_if_due()
        return sha

    def writing(self) -> AbstractContextManager[None]:
        if not self._path.is_dir():
            raise self._missing()
        return hold_lock(self._path / "cyberbrain.lock")

    def close(self) -> None:
        if self._reader:
            self._reader.close()

    @property
    def _objects(self) -> ObjectReader:
        from cyberbrain.stores.objects import ObjectReader

        self._reader = self._reader or ObjectReader(self._path)
        return self._reader

    def _missing(self) -> NoBrainError:
        return NoBrainError(
            f"There is no brain at {self._path}. Check the path; `cyberbrain init` makes your own."
        )

    def _ref(self, branch: str | None) -> str:
        try:
            default = (self._path / "HEAD").read_text("utf-8").removeprefix("ref:").strip()
        except (FileNotFoundError, NotADirectoryError):
            raise self._missing() from None
        return f"refs/heads/{branch}" if branch else default

    def _read_ref(self, ref: str) -> str | None:
        if ref.endswith("/.invalid") or (self._path / "reftable").is_dir():
            raise StoreError(
                f"{self._path} keeps its refs in a reftable. Convert it there with "
                "`git refs migrate --ref-format=files`."
            )
        # The loose ref comes first: `git gc` packs a ref before it deletes the loose file.
        with suppress(FileNotFoundError, NotADirectoryError):
            sha = (self._path / ref).read_text("utf-8", "replace").strip()
            if len(sha) != 40:
                raise StoreError(f"{self._path / ref} is not a SHA-1 ref. Run `git fsck` there.")
            return sha
        with suppress(FileNotFoundError):
            for line in (self._path / "packed-refs").read_text("utf-8", "replace").splitlines():
                if line[41:] == ref:
                    return line[:40]
        return None

    def _move_branch(self, branch: str | None, expected: str | None, sha: str) -> None:
        from cyberbrain.stores import bare_repo

        ref = self._ref(branch)
        self._clear_stale_locks(ref)
        try:
            bare_repo.update_ref(self._path, ref, expected, sha)
        except StoreError as error:
            now = self.head(branch)
            if now and self.descends(now, sha):
                return
            if now != expected or (self._path / f"{ref}.lock").exists():
                raise HeadMovedError from error
            raise

    def _clear_stale_locks(self, ref: str) -> None:
        # A push by hand does not take our lock, so a young lock file gets time to go away.
        for lock in (self._path / f"{ref}.lock", self._path / "HEAD.lock"):
            with suppress(OSError):
                first = lock.stat()
                wait = min(_STALE_LOCK_SECONDS, first.st_mtime + _STALE_LOCK_SECONDS - time.time())
                deadline = time.monotonic() + wait
                while time.monotonic() < deadline and lock.exists():
                    time.sleep(0.02)
                if lock.stat().st_mtime_ns == first.st_mtime_ns:
                    log.debug(__name__, "removing the stale lock %s", lock)
                    lock.unlink()

    def _repack_if_due(self) -> None:
        """Merge the small packs now and then. The write has landed, so no failure matters."""
        from cyberbrain.stores import bare_repo

        packs = self._path / "objects" / "pack"
        with suppress(OSError):
            names = os.listdir(packs)  # noqa: PTH208
            if sum(name.endswith(".pack") for name in names) < _MAX_PACKS:
                return
            for name in names:
                is_leftover = name.startswith(("tmp_", ".tmp-")) or name.endswith(".keep")
                age = time.time() - (packs / name).stat().st_mtime
                if is_leftover and age > _STALE_PACK_SECONDS:
                    (packs / name).unlink()
            bare_repo.repack(self._path)
