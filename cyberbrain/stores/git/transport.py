"""Runs Git against one server, with the user's credentials and without ever asking for one."""

from __future__ import annotations

import os
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from cyberbrain.errors import StoreError
from cyberbrain.stores.base import configured_timeout
from cyberbrain.stores.git import failures
from cyberbrain.stores.git.watchdog import GitResult, watch
from cyberbrain.stores.gitcmd import environment, git_program, inherited

# Variables that say how to reach a server. The other `GIT_*` ones may select a repository.
_PERSONAL = (
    *("GIT_ALLOW_PROTOCOL", "GIT_ASKPASS", "GIT_CONFIG_", "GIT_EXEC_PATH"),
    *("GIT_HTTP_", "GIT_PROXY_", "GIT_SSH", "GIT_SSL_"),
)
_UNATTENDED = {
    "GCM_INTERACTIVE": "never",
    "GIT_TERMINAL_PROMPT": "0",
    "SSH_ASKPASS": "",
    "SSH_ASKPASS_REQUIRE": "never",
    "LANGUAGE": "C",
    "LC_ALL": "C",
}
# Personal settings that suit a working copy, and would break or prolong our commands.
_OVERRIDES = (
    f"core.hooksPath={os.devnull}",
    "credential.interactive=false",
    "fetch.recurseSubmodules=false",
    "fetch.unpackLimit=1",  # Indexing a pack reports progress, which the watchdog listens for.
    "fetch.writeCommitGraph=false",
    "gc.auto=0",
    "maintenance.auto=false",
    "protocol.ext.allow=never",
    "push.followTags=false",
    "push.gpgSign=false",
    "push.negotiate=false",
    "push.pushOption=",
    "push.recurseSubmodules=no",
)
_TIMEOUT_SECONDS = 15
# A server may work on a pack for a while without a word.
_TRANSFER_FACTOR = 4
_HEADS = "refs/heads/"

NEW_DEFAULT = "main"


class Branches(NamedTuple):
    """Each branch's commit by name, and the default one's name, or None before its first commit."""

    heads: dict[str, str]
    default: str | None


class Transport:
    """Runs the Git commands that talk to one remote repository.

    Git gets `variables`, and those of the user's `GIT_*` ones that start with one of `personal`.
    """

    def __init__(
        self,
        url: str,
        variables: Mapping[str, str] | None = None,
        personal: tuple[str, ...] = _PERSONAL,
        timeout: float | None = None,
    ) -> None:
        self.url = url
        self._personal = personal
        self._variables = variables or {}
        self._timeout = timeout

    @property
    def timeout(self) -> float:
        return self._timeout or configured_timeout("CYBERBRAIN_GIT_TIMEOUT", _TIMEOUT_SECONDS)

    def branches(self) -> Branches:
        """Ask the server where its branches are now, with the standard library only."""
        listing = self.checked(self.ask("ls-remote", "--symref", "--", self.url))
        heads = {}
        default = None
        for line in listing.decode(errors="replace").splitlines():
            value, _, ref = line.partition("\t")
            if ref == "HEAD" and value.startswith("ref: "):
                default = value.removeprefix(f"ref: {_HEADS}")
            elif ref.startswith(_HEADS):
                heads[ref.removeprefix(_HEADS)] = value
        if any(len(sha) == 64 for sha in heads.values()):
            raise StoreError(f"{self.url} uses SHA-256. Create the repository with SHA-1 instead.")
        if default not in heads:
            default = self._likely_default(heads)
        return Branches(heads, default)

    def ask(self, *arguments: str) -> GitResult:
        """Run a command that needs no repository, ignoring any that the working folder is in."""
        return self._run(os.devnull, arguments, b"", self.timeout)

    def exchange(self, git_dir: Path, *arguments: str, stdin: bytes = b"") -> GitResult:
        """Run a command that moves objects between the server and `git_dir`."""
        return self._run(str(git_dir), arguments, stdin, self.timeout * _TRANSFER_FACTOR)

    def checked(self, result: GitResult) -> bytes:
        """Return the output of a command that had to succeed."""
        if result.status:
            raise failures.explain(self.url, result.stderr)
        return result.stdout

    def _run(
        self, git_dir: str, arguments: Sequence[str], stdin: bytes, timeout: float
    ) -> GitResult:
        """Start Git without GitPython, whose time-out cannot tell a slow transfer from silence."""
        process = subprocess.Popen(
            [git_program(), f"--git-dir={git_dir}", *config_options(_OVERRIDES), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment({**inherited(self._personal), **_UNATTENDED, **self._variables}),
            start_new_session=True,  # SSH cannot prompt without a terminal.
        )
        try:
            return watch(process, stdin, timeout)
        except TimeoutError as error:
            raise failures.GitTimeoutError(self.url, timeout) from error

    def _likely_default(self, heads: Mapping[str, str]) -> str | None:
        """Guess the default branch. A plain server's HEAD may name one that was never pushed."""
        names = [name for name in heads if not name.startswith("cyberbrain/")]
        for usual in (NEW_DEFAULT, "master"):
            if usual in names:
                return usual
        if len(names) > 1:
            raise StoreError(
                f"{self.url} has several branches and no default one. Choose it on the host, or "
                "there run `git symbolic-ref HEAD refs/heads/NAME`."
            )
        return names[0] if names else None


def config_options(settings: Iterable[str]) -> list[str]:
    """Turn `key=value` settings into Git's `-c` options."""
    return [word for setting in settings for word in ("-c", setting)]
