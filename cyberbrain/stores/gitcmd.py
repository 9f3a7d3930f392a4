"""Runs Git on one repository, whatever `GIT_*` variables and personal settings are around."""

from __future__ import annotations

import os
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from cyberbrain.errors import StoreError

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


def run_git(
    git_dir: Path,
    *arguments: str,
    stdin: bytes | BinaryIO = b"",
    variables: Mapping[str, str] = ISOLATED,
) -> Outcome:
    """Run one Git command through GitPython. The caller judges the exit status."""
    import subprocess

    with _without_git_variables():
        try:
            import git
        except ImportError:
            raise GitMissingError from None
        running: Any = git.Git().execute(
            ["git", f"--git-dir={git_dir}", *arguments],
            istream=subprocess.PIPE if isinstance(stdin, bytes) else stdin,
            env=variables,
            as_process=True,
        )
    output, complaint = running.proc.communicate(stdin if isinstance(stdin, bytes) else None)
    return Outcome(running.proc.returncode, output, complaint.decode(errors="replace").strip())


@contextmanager
def _without_git_variables() -> Iterator[None]:
    # GitPython can add variables but not drop them, and some act even when empty.
    with _environment_lock:
        hidden = {key: os.environ.pop(key) for key in list(os.environ) if key.startswith("GIT_")}
        try:
            yield
        finally:
            os.environ.update(hidden)
