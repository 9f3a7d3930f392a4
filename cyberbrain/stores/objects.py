"""Reads a local repository's objects through one `git cat-file` process.

Catching up with a moved head is on the path of every prompt, and importing GitPython takes
longer than all of that work, so this module uses the standard library.
"""

from __future__ import annotations

import subprocess
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path

from cyberbrain.errors import StoreError
from cyberbrain.stores.base import NoSuchObjectError, checked_revision
from cyberbrain.stores.gitcmd import GitMissingError, environment

_FOLDER = b"40000"
# So many requests always fit in a pipe's buffer, so writing them cannot block.
_BATCH = 64

_Entries = dict[bytes, tuple[bytes, bytes]]


class ObjectReader:
    """The reading half of the store protocol, for a repository on this disk."""

    def __init__(self, git_dir: Path) -> None:
        self._git_dir = git_dir
        self._process: subprocess.Popen[bytes] | None = None

    def resolve(self, revision: str) -> str:
        return self._object(f"{checked_revision(revision)}^{{commit}}")[0]

    def tree(self, commit: str, folder: str = "") -> dict[str, str]:
        entries = self._root(commit)
        for name in filter(None, folder.encode().split(b"/")):
            mode, sha = entries.get(name, (b"", b""))
            entries = self._entries(sha.hex()) if mode == _FOLDER else {}
        changes = self._compare({}, entries, f"{folder}/" if folder else "")
        return {path: blob for path, blob in changes if blob}

    def diff(self, old: str, new: str) -> dict[str, str | None]:
        return dict(self._compare(self._root(old), self._root(new), ""))

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        return dict(self._objects(map(checked_revision, dict.fromkeys(blobs))))

    def missing(self, objects: Iterable[str]) -> list[str]:
        """Those of the objects that the repository lacks."""
        names = list(map(checked_revision, dict.fromkeys(objects)))
        request = "".join(f"{name}\n" for name in names).encode()
        replies, _ = self._start("--batch-check").communicate(request)
        present = {line.split()[0] for line in replies.decode().splitlines() if line[-1].isdigit()}
        return [name for name in names if name not in present]

    def descends(self, commit: str, ancestor: str) -> bool:
        queue, seen = [commit], {commit}
        for sha in queue:
            if sha == ancestor:
                return True
            for line in self._object(checked_revision(sha))[1].partition(b"\n\n")[0].split(b"\n"):
                if line.startswith(b"parent ") and (parent := line[7:].decode()) not in seen:
                    seen.add(parent)
                    queue.append(parent)
        return False

    def close(self) -> None:
        process, self._process = self._process, None
        if process:
            process.kill()
            with suppress(OSError):
                process.communicate()

    def _root(self, commit: str) -> _Entries:
        return self._entries(f"{checked_revision(commit)}^{{tree}}")

    def _entries(self, tree: str) -> _Entries:
        data, entries, at = self._object(tree)[1], {}, 0
        while at < len(data):
            end = data.index(b"\0", at)
            mode, _, name = data[at:end].partition(b" ")
            entries[name] = (mode, data[end + 1 : end + 21])
            at = end + 21
        return entries

    def _compare(self, old: _Entries, new: _Entries, at: str) -> Iterator[tuple[str, str | None]]:
        for name in old.keys() | new.keys():
            before, after = old.get(name, (b"", b"")), new.get(name, (b"", b""))
            if before == after:
                continue
            path = at + name.decode(errors="replace")
            if _FOLDER in (before[0], after[0]):
                yield from self._compare(self._folder(*before), self._folder(*after), f"{path}/")
            if (blob := _regular_file(*after)) != _regular_file(*before):
                yield path, blob

    def _folder(self, mode: bytes, sha: bytes) -> _Entries:
        return self._entries(sha.hex()) if mode == _FOLDER else {}

    def _object(self, name: str) -> tuple[str, bytes]:
        return self._objects([name])[0]

    def _objects(self, names: Iterable[str]) -> list[tuple[str, bytes]]:
        found: list[tuple[str, bytes]] = []
        queue = iter(names)
        try:
            while batch := list(islice(queue, _BATCH)):
                found += self._ask(batch)
        except OSError:
            self.close()
            raise StoreError(
                f"Git cannot read {self._git_dir}. Check its permissions and run `git fsck`."
            ) from None
        except BaseException:
            self.close()  # Replies that were not read would answer the next request.
            raise
        return found

    def _ask(self, names: list[str]) -> Iterator[tuple[str, bytes]]:
        process = self._process = self._process or self._start("--batch")
        assert process.stdin and process.stdout
        process.stdin.write("".join(f"{name}\n" for name in names).encode())
        process.stdin.flush()
        for name in names:
            header = process.stdout.readline().split()
            if len(header) == 2:
                raise NoSuchObjectError(name.partition("^")[0])
            data = process.stdout.read(int(header[2]) + 1) if header else b""
            if not header or len(data) <= int(header[2]):
                raise BrokenPipeError
            yield header[0].decode(), data[:-1]

    def _start(self, mode: str) -> subprocess.Popen[bytes]:
        try:
            return subprocess.Popen(
                ["git", f"--git-dir={self._git_dir}", "cat-file", mode],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.DEVNULL,
                env=environment(),
            )
        except FileNotFoundError:
            raise GitMissingError from None


def _regular_file(mode: bytes, sha: bytes) -> str | None:
    return sha.hex() if mode.startswith(b"100") else None
