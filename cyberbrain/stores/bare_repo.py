"""Builds commits and walks history in a local bare repository. Moves no ref."""

from __future__ import annotations

import tempfile
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import BinaryIO

from cyberbrain.errors import NotFoundError, StoreError
from cyberbrain.stores.base import Commit, check_paths, checked_revision
from cyberbrain.stores.gitcmd import run_git

# The decision record says who approved; Git's own identity is neither needed nor read.
_AUTHOR = "CyberBrain <cyberbrain@localhost>"
# Deltas between unrelated small files cost time and save nothing.
_IMPORT_FLAGS = ("--quiet", "--done", "--depth=0")
_SCRATCH_REF = "refs/cyberbrain/scratch"


def git(git_dir: Path, *arguments: str, stdin: bytes | BinaryIO = b"") -> bytes:
    """The output of a Git command that is expected to succeed."""
    outcome = run_git(git_dir, *arguments, stdin=stdin)
    if outcome.status:
        raise write_failure(git_dir, outcome.complaint.partition("\n")[0] or "Git was stopped")
    return outcome.output


def write_failure(git_dir: Path, cause: str | None) -> StoreError:
    return StoreError(
        f"Cannot write to {git_dir} ({cause}). Nothing was saved. Check that the disk has room "
        "and that the folder is writable. An agent in a sandbox can use the MCP tools instead."
    )


def create_bare(git_dir: Path) -> None:
    """Make an empty repository that only its owner can read, with `main` as its branch."""
    git(git_dir, "init", "--bare", "--quiet", "--template=", "--shared=0600")
    git(git_dir, "symbolic-ref", "HEAD", "refs/heads/main")
    # `--shared` also forbids force pushes, which the owner needs to purge a secret by hand.
    git(git_dir, "config", "receive.denyNonFastforwards", "false")


def build_commit(
    git_dir: Path, parent: str | None, files: Mapping[str, bytes | None], message: str
) -> str:
    """Store a commit and return its SHA. `fast-import` rebuilds only the trees that changed."""
    check_paths(files)
    try:
        with tempfile.TemporaryFile(dir=git_dir) as stream:
            stream.writelines(_import_stream(parent, files, message))
            stream.seek(0)
            # One pack a commit is one sync to disk, where loose objects would need fifteen.
            options = ("-c", "fastimport.unpackLimit=0", "-c", "pack.compression=1")
            output = git(git_dir, *options, "fast-import", *_IMPORT_FLAGS, stdin=stream)
    except OSError as error:
        raise write_failure(git_dir, error.strerror) from None
    return output.decode().strip()


def history(git_dir: Path, commit: str, path: str | None, limit: int | None) -> list[Commit]:
    """`Store.history`."""
    outcome = run_git(
        git_dir,
        *("log", "-z", "--topo-order", "--format=%H%n%P%n%an%n%ct%n%B"),
        *([] if limit is None else [f"--max-count={limit:d}"]),
        *(checked_revision(commit), "--", *([path] if path else [])),
    )
    if outcome.status:
        raise NotFoundError(f"This brain has no commit {commit}. `cyberbrain log` lists them.")
    commits = []
    for entry in outcome.output.decode(errors="replace").split("\0")[:-1]:
        sha, parents, author, seconds, message = entry.split("\n", 4)
        when = datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        commits.append(Commit(sha, tuple(parents.split()), author, when, message.strip()))
    return commits


def _import_stream(
    parent: str | None, files: Mapping[str, bytes | None], message: str
) -> Iterator[bytes]:
    header = f"commit {_SCRATCH_REF}\nmark :1\ncommitter {_AUTHOR} {int(time.time())} +0000\n"
    yield header.encode() + _data(message.encode() + b"\n")
    if parent:
        yield f"from {checked_revision(parent)}\n".encode()
    for path, content in files.items():
        quoted = path.replace("\\", "\\\\").replace('"', '\\"').replace("\n", "\\n").encode()
        if content is None:
            yield b'D "%b"\n' % quoted
        else:
            yield b'M 100644 inline "%b"\n%b' % (quoted, _data(content))
    # Resetting the scratch ref keeps it from being written.
    yield f"\nget-mark :1\nreset {_SCRATCH_REF}\n\ndone\n".encode()


def _data(content: bytes) -> bytes:
    return b"data %d\n%b\n" % (len(content), content)
