"""Writes to a local bare repository and reads its history, through GitPython."""

from __future__ import annotations

import sys
import tempfile
import time
from collections.abc import Iterator, Mapping
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from cyberbrain.errors import StoreError
from cyberbrain.stores.base import Commit, NoSuchObjectError, check_paths, checked_revision
from cyberbrain.stores.gitcmd import ISOLATED, GitMissingError, git_program, inherited

try:
    from git import Git, GitCommandError
except ImportError as error:  # GitPython looks for Git as it is imported.
    raise GitMissingError from error

# The decision record says who approved; Git's own identity is neither needed nor read.
_AUTHOR = "CyberBrain <cyberbrain@localhost>"
_SCRATCH_REF = "refs/cyberbrain/scratch"
_ENV_PROGRAM = "/usr/bin/env"
# What `env -u NAME ... COMMAND` does, for Windows.
_ENV_SCRIPT = """import os, subprocess, sys
words = sys.argv[1:]
while words[0] == "-u":
    os.environ.pop(words[1], None)
    words = words[2:]
sys.exit(subprocess.call(words))"""


class IsolatedGit(Git):
    """GitPython's commands on one repository, with no inherited `GIT_*` variable or setting.

    `git.Repo` is not used, because it obeys variables such as `GIT_OBJECT_DIRECTORY`.
    """

    def __init__(self, git_dir: Path) -> None:
        super().__init__()
        self.set_persistent_git_options(git_dir=str(git_dir))
        self.update_environment(**ISOLATED)

    def execute(self, command: Any, *arguments: Any, **options: Any) -> Any:
        command = [*_unsetting_prefix(), git_program(), *command[1:]]
        return super().execute(command, *arguments, **options)


def write_failure(git_dir: Path, error: OSError | GitCommandError) -> StoreError:
    """Explain a write that the system or Git refused."""
    if isinstance(error, OSError):
        cause = error.strerror
    else:
        stderr = error.args[2].decode(errors="replace")
        cause = stderr.strip().partition("\n")[0] or "Git was stopped"
    failure = StoreError(
        f"Cannot write to {git_dir} ({cause}). Check that the disk has room and that the folder "
        "is writable."
    )
    failure.nothing_saved = True
    return failure


def create_bare(git_dir: Path) -> None:
    """Make an empty repository that only its owner can read, with `main` as its branch."""
    git = IsolatedGit(git_dir)
    try:
        git.init(bare=True, quiet=True, template="", shared="0600", initial_branch="main")
        # `--shared` also forbids force pushes, which the owner needs to purge a secret by hand.
        git.config("receive.denyNonFastforwards", "false")
    except GitCommandError as error:
        raise write_failure(git_dir, error) from error


def build_commit(
    git_dir: Path, parent: str | None, files: Mapping[str, bytes | None], message: str
) -> str:
    """Store a commit and return its SHA. `fast-import` rebuilds only the trees that changed."""
    check_paths(files)
    # One pack a commit is one sync to disk, where loose objects would need fifteen.
    git = IsolatedGit(git_dir)(c=["fastimport.unpackLimit=0", "pack.compression=1"])
    try:
        with tempfile.TemporaryFile(dir=git_dir) as stream:
            stream.writelines(_import_stream(parent, files, message))
            stream.seek(0)
            # Deltas between unrelated small files cost time and save nothing.
            return str(git.fast_import(quiet=True, done=True, depth="0", istream=stream))
    except (OSError, GitCommandError) as error:
        raise write_failure(git_dir, error) from None  # Git may quote the stream.


def update_ref(git_dir: Path, ref: str, expected: str | None, sha: str) -> None:
    """Move `ref` to `sha` if it is at `expected`, and raise `StoreError` otherwise."""
    git = IsolatedGit(git_dir)(c=["core.fsync=reference", "core.logAllRefUpdates=false"])
    try:
        git.update_ref(ref, sha, expected or "0" * 40)
    except GitCommandError as error:
        raise write_failure(git_dir, error) from error


def repack(git_dir: Path) -> None:
    """Merge the small packs, if Git can."""
    IsolatedGit(git_dir).repack("-d", "-q", "-n", geometric=2, with_exceptions=False)


def history(git_dir: Path, commit: str, path: str | None, limit: int | None) -> list[Commit]:
    """Implement `Store.history`."""
    try:
        output = IsolatedGit(git_dir).log(
            checked_revision(commit),
            "--",
            path or None,
            z=True,
            topo_order=True,
            format="%H%n%P%n%an%n%ct%n%B",
            max_count=limit,
            stdout_as_string=False,
        )
    except GitCommandError as error:
        raise NoSuchObjectError(commit) from error
    commits = []
    for entry in output.decode(errors="replace").split("\0")[:-1]:
        sha, parents, author, seconds, message = entry.split("\n", 4)
        when = datetime.fromtimestamp(int(seconds), UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
        commits.append(Commit(sha, tuple(parents.split()), author, when, message.strip()))
    return commits


def _unsetting_prefix() -> list[str]:
    """Return the words that start a command without the inherited `GIT_*` variables.

    GitPython can add variables but not drop them, and some act even when empty. `os.environ`
    belongs to the program that embeds us, so they are dropped in the child.
    """
    words = []
    for name in inherited(("GIT_",)).keys() - ISOLATED.keys():
        words += ["-u", name]
    if not words:
        return []
    if Path(_ENV_PROGRAM).exists():
        return [_ENV_PROGRAM, *words]
    return [sys.executable, "-I", "-S", "-c", _ENV_SCRIPT, *words]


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
