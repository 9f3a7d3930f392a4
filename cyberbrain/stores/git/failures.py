"""Turns what Git says about a server into a cause and a next step.

Git exits with the same status for every such failure, so its words are all there is to go by.
"""

from __future__ import annotations

import re

from cyberbrain.errors import StoreError
from cyberbrain.text.display import one_line, shorten


class NoAccessError(StoreError):
    """The server cannot be reached or will not let us in, so another request would fail too."""


class GitTimeoutError(StoreError):
    """Git was stopped while it waited for the server, or for an answer to a prompt."""

    def __init__(self, url: str, seconds: float) -> None:
        super().__init__(
            f"No answer from {url} for {seconds:g} s. Check that `git ls-remote {url}` works "
            "without asking anything, or allow more seconds with CYBERBRAIN_GIT_TIMEOUT."
        )


_NO_ACCESS = {
    r"host key verification failed": (
        "Connect once with `ssh` yourself, to check the server's key and accept it."
    ),
    r"permission denied \(|too many authentication failures": (
        "Add your SSH key to the server, and load it with `ssh-add` if it has a passphrase."
    ),
    r"could not read (username|password)|unable to get password|authentication failed|error: 401": (
        "Set up a Git credential helper and sign in once with `git ls-remote {url}`."
    ),
    r"error: 403": "Ask the repository's owner for access, or check your token's permissions.",
    r"repository.* not found|not appear to be a git repository|not be found|not find repo": (
        "Check the address and your access. For a new brain, first create an empty private "
        "repository on the host."
    ),
    r"certificate": "If the server has its own authority, name it in Git's `http.sslCAInfo`.",
    r"could not resolve|failed to connect|connect to host|unable to connect": (
        "Check the address, your network and your proxy."
    ),
}
_LABELS = re.compile(r"^((remote|fatal|error):\s*)+")
_PROGRESS_LINES = re.compile(
    r"$|\w+ (objects|deltas):|Total \d|Delta compression|hint:|warning:|(To|From) \S+$"
    r"|failed to push some refs|Please make sure you have|and the repository exists",
    re.IGNORECASE,
)


def explain(url: str, stderr: str) -> StoreError:
    """Return the error for a Git command that failed with `stderr`."""
    cause = f"Git cannot use {url} ({summarise(stderr)})."
    for pattern, advice in _NO_ACCESS.items():
        if re.search(pattern, stderr.replace(url, ""), re.IGNORECASE):
            return NoAccessError(f"{cause} {advice.format(url=url)}")
    if "No space left" in stderr:
        return StoreError(f"{cause} Make room on the disk, or point TMPDIR at another one.")
    return StoreError(f"{cause} Try again; `git ls-remote {url}` tests the connection.")


def summarise(stderr: str) -> str:
    """Put Git's words on one line, without progress reports or the credentials in any URL."""
    lines = (_LABELS.sub("", line.strip()) for line in stderr.splitlines())
    kept = (line for line in lines if not _PROGRESS_LINES.match(line))
    text = re.sub(r"(?<=://)[^/\s]*@", "", "; ".join(line.rstrip(".") for line in kept))
    return shorten(one_line(text), 300) or "Git was stopped"
