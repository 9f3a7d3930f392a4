"""Runs Git on one repository, whatever `GIT_*` variables and personal settings are around."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, NamedTuple

from cyberbrain.errors import StoreError

if TYPE_CHECKING:
    from subprocess import Popen

ISOLATED = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "GIT_LITERAL_PATHSPECS": "1",
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_TERMINAL_PROMPT": "0",
}
_environment_lock = threading.Lock()


class GitMissingError(StoreError):
    def __init__(self) -> None:
        super().__init__("Git is not on the PATH. Install it (https://git-scm.com) and try again.")


class Outcome(NamedTuple):
    status: int
    output: bytes
    complaint: str


def environment(variables: Mapping[str, str] = ISOLATED) -> dict[str, str]:
    """This process's environment, with `variables` in place of all `GIT_*` ones."""
    with _environment_lock:
        kept = {key: value for key, value in os.environ.items() if not key.startswith("GIT_")}
    return {**kept, **variables}


def inherited(prefixes: tuple[str, ...]) -> dict[str, str]:
    """This process's variables whose names start with one of `prefixes`."""
    with _environment_lock:
        return {key: value for key, value in os.environ.items() if key.startswith(prefixes)}


def run_git(
    git_dir: Path,
    *arguments: str,
    stdin: bytes | BinaryIO = b"",
    variables: Mapping[str, str] = ISOLATED,
) -> Outcome:
    """Run one Git command through GitPython. The caller judges the exit status."""
    data, stream = (stdin, None) if isinstance(stdin, bytes) else (None, stdin)
    with started_git(git_dir, arguments, variables, stream) as process:
        output, complaint = process.communicate(data)
    return Outcome(process.returncode, output, complaint.decode(errors="replace").strip())


@contextmanager
def started_git(
    git_dir: Path,
    arguments: Sequence[str],
    variables: Mapping[str, str],
    stdin: BinaryIO | None = None,
    *,
    detached: bool = False,
) -> Iterator[Popen[bytes]]:
    """A Git process that GitPython started, with pipes. A `detached` one has no terminal."""
    import subprocess

    with _without_git_variables():
        try:
            import git
        except ImportError:
            raise GitMissingError from None
        execute: Any = git.Git().execute
        # GitPython ends the process once this wrapper is dropped.
        running = execute(
            ["git", f"--git-dir={git_dir}", *arguments],
            istream=stdin or subprocess.PIPE,
            env=variables,
            as_process=True,
            start_new_session=detached,
        )
    yield running.proc


@contextmanager
def _without_git_variables() -> Iterator[None]:
    # GitPython can add variables but not drop them, and some act even when empty.
    with _environment_lock:
        hidden = {key: os.environ.pop(key) for key in list(os.environ) if key.startswith("GIT_")}
        try:
            yield
        finally:
            os.environ.update(hidden)
