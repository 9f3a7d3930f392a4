"""Runs Git against one server, with the user's credentials and without ever asking for one."""

from __future__ import annotations

import os
import shlex
import subprocess
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from cyberbrain.errors import StoreError
from cyberbrain.stores.base import configured_timeout
from cyberbrain.stores.git import failures
from cyberbrain.stores.git.ssh import sharing_command, ssh_destination
from cyberbrain.stores.git.upload_pack import UploadPack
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
    `state_folder` gets the socket of a shared SSH connection, and what was learned of the server.
    """

    def __init__(
        self,
        url: str,
        variables: Mapping[str, str] | None = None,
        personal: tuple[str, ...] = _PERSONAL,
        state_folder: Path | None = None,
    ) -> None:
        self.url = url
        self._personal = personal
        self._variables = variables or {}
        self._state_folder = state_folder

    @property
    def timeout(self) -> float:
        return configured_timeout("CYBERBRAIN_GIT_TIMEOUT", _TIMEOUT_SECONDS)

    @cached_property
    def real_url(self) -> str:
        """The address after the user's `insteadOf` rules."""
        return os.fsdecode(
            self.checked(self.read("ls-remote", "--get-url", "--", self.url))
        ).strip()

    @cached_property
    def upload_pack(self) -> UploadPack | None:
        """The choice of the server's program, where there is one."""
        if self._state_folder and ssh_destination(self.real_url):
            return UploadPack(self._state_folder / "server.json")
        return None

    def branches(self) -> Branches:
        """Ask the server where its branches are now, with the standard library only."""
        # Version 0 lists the refs unasked, which saves a round trip.
        options = config_options(["protocol.version=0"])
        listing = self.checked(self.ask(*options, "ls-remote", "--symref", "--", self.url))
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

    def read(self, *arguments: str) -> GitResult:
        """Run a command that only reads the user's settings, and none of the working folder's."""
        return self._run(os.devnull, arguments, b"", self.timeout, {})

    def ask(self, *arguments: str) -> GitResult:
        """Run a command that needs no repository, ignoring any that the working folder is in."""
        return self._run(os.devnull, arguments, b"", self.timeout, self._ssh_variables)

    def exchange(self, git_dir: Path, *arguments: str, stdin: bytes = b"") -> GitResult:
        """Run a command that moves objects between the server and `git_dir`."""
        timeout = self.timeout * _TRANSFER_FACTOR
        return self._run(str(git_dir), arguments, stdin, timeout, self._ssh_variables)

    def checked(self, result: GitResult) -> bytes:
        """Return the output of a command that had to succeed."""
        if result.status:
            raise failures.explain(self.url, result.stderr)
        return result.stdout

    @cached_property
    def _ssh_variables(self) -> dict[str, str]:
        """The variables that make Git share an SSH connection, if it can and may."""
        if not self._state_folder:
            return {}
        destination = ssh_destination(self.real_url)
        if not destination:
            return {}
        command = (
            os.environ.get("GIT_SSH_COMMAND")
            or os.fsdecode(self.read("config", "core.sshCommand").stdout).strip()
            or shlex.quote(os.environ.get("GIT_SSH") or "ssh")
        )
        shared = sharing_command(command, destination, self._state_folder)
        return {"GIT_SSH_COMMAND": shared} if shared else {}

    def _run(
        self,
        git_dir: str,
        arguments: Sequence[str],
        stdin: bytes,
        timeout: float,
        ssh_variables: Mapping[str, str],
    ) -> GitResult:
        """Start Git without GitPython, whose time-out cannot tell a slow transfer from silence."""
        variables = {**inherited(self._personal), **_UNATTENDED, **self._variables, **ssh_variables}
        process = subprocess.Popen(
            [git_program(), f"--git-dir={git_dir}", *config_options(_OVERRIDES), *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            env=environment(variables),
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
