"""Reads a local repository's objects with `git cat-file` and `git diff-tree`.

Catching up with a moved head is on the path of every prompt, and importing GitPython takes
longer than all of that work, so this module uses the standard library.
"""

from __future__ import annotations

import re
import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from cyberbrain.errors import StoreError
from cyberbrain.stores.base import NoSuchObjectError, checked_revision
from cyberbrain.stores.gitcmd import environment, git_program

_PARENT = re.compile(rb"^parent (\w+)$", re.MULTILINE)
_EMPTY_TREE = "4b825dc642cb6eb9a060e54bf8d69288fbee4904"
# So many requests always fit in a pipe's buffer, so writing them cannot block.
_BATCH = 64


class ObjectReader:
    """The reading half of the store protocol, for a repository on this disk."""

    def __init__(self, git_dir: Path) -> None:
        self._git_dir = git_dir
        self._process: subprocess.Popen[bytes] | None = None

    def resolve(self, revision: str) -> str:
        return self._object(f"{checked_revision(revision)}^{{commit}}")[0]

    def tree(self, commit: str, folder: str = "") -> dict[str, str]:
        changes = self._diff_tree(_EMPTY_TREE, commit, [f"{folder}/"] if folder else [])
        return {path: blob for path, blob in changes.items() if blob}

    def diff(self, old: str, new: str) -> dict[str, str | None]:
        return self._diff_tree(old, new, [])

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        return dict(self._objects(map(checked_revision, dict.fromkeys(blobs))))

    def missing(self, objects: Iterable[str]) -> list[str]:
        """Return those of the objects that the repository lacks."""
        names = list(map(checked_revision, dict.fromkeys(objects)))
        request = "".join(f"{name}\n" for name in names).encode()
        replies, _ = self._start("cat-file", "--batch-check").communicate(request)
        present = {line.split()[0] for line in replies.decode().splitlines() if line[-1].isdigit()}
        return [name for name in names if name not in present]

    def descends(self, commit: str, ancestor: str) -> bool:
        queue = [commit]
        seen = {commit}
        for sha in queue:
            if sha == ancestor:
                return True
            _, data = self._object(checked_revision(sha))
            header, _, _ = data.partition(b"\n\n")
            parents = {parent.decode() for parent in _PARENT.findall(header)} - seen
            seen |= parents
            queue += parents
        return False

    def close(self) -> None:
        process = self._process
        self._process = None
        if process:
            process.kill()
            with suppress(OSError):
                process.communicate()

    def _diff_tree(self, old: str, new: str, paths: list[str]) -> dict[str, str | None]:
        trees = [checked_revision(old), checked_revision(new)]
        process = self._start("diff-tree", "-r", "-z", "--no-renames", *trees, "--", *paths)
        fields = process.communicate()[0].decode(errors="replace").split("\0")
        if process.returncode:
            self._objects(trees)  # Names the one that is missing.
            raise self._unreadable()
        changes = {}
        for header, path in zip(fields[::2], fields[1::2], strict=False):
            old_mode, new_mode, old_blob, new_blob, _ = header.removeprefix(":").split()
            blob = _regular_file(new_mode, new_blob)
            if blob != _regular_file(old_mode, old_blob):
                changes[path] = blob
        return changes

    def _object(self, name: str) -> tuple[str, bytes]:
        return self._objects([name])[0]

    def _objects(self, names: Iterable[str]) -> list[tuple[str, bytes]]:
        found: list[tuple[str, bytes]] = []
        queue = iter(names)
        try:
            while batch := list(islice(queue, _BATCH)):
                found += self._read_batch(batch)
        except OSError as error:
            self.close()
            raise self._unreadable() from error
        except BaseException:
            self.close()  # Replies that were not read would answer the next request.
            raise
        return found

    def _read_batch(self, names: list[str]) -> Iterator[tuple[str, bytes]]:
        process = self._process = self._process or self._start("cat-file", "--batch")
        assert process.stdin and process.stdout
        process.stdin.write("".join(f"{name}\n" for name in names).encode())
        process.stdin.flush()
        for name in names:
            header = process.stdout.readline().split()
            if len(header) == 2:
                raise NoSuchObjectError(name.partition("^")[0])
            if not header:
                raise BrokenPipeError
            sha, _, size = header
            data = process.stdout.read(int(size) + 1)
            if len(data) <= int(size):
                raise BrokenPipeError
            yield sha.decode(), data[:-1]

    def _unreadable(self) -> StoreError:
        return StoreError(
            f"Git cannot read {self._git_dir}. Check its permissions and run `git fsck`."
        )

    def _start(self, *arguments: str) -> subprocess.Popen[bytes]:
        return subprocess.Popen(
            [git_program(), f"--git-dir={self._git_dir}", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment(),
        )


def _regular_file(mode: str, blob: str) -> str | None:
    return blob if mode.startswith("100") else None
