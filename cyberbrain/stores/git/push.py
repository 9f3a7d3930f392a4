"""Moves a remote branch forward by compare-and-swap, and finds out whether it moved."""

from __future__ import annotations

from contextlib import closing, suppress
from pathlib import Path

from cyberbrain.errors import StoreError
from cyberbrain.stores.bare_repo import IsolatedGit
from cyberbrain.stores.base import HeadMovedError, UnconfirmedWriteError
from cyberbrain.stores.git import failures
from cyberbrain.stores.git.mirror import Mirror
from cyberbrain.stores.git.scratch import ScratchFolder
from cyberbrain.stores.git.transport import NEW_DEFAULT, Transport


def push(
    transport: Transport, git_dir: Path, branch: str, expected: str | None, commit: str
) -> None:
    """Move `branch` from `expected` to `commit`, which must descend from it.

    Raises `HeadMovedError` only when it is certain that the commit did not land, and
    `UnconfirmedWriteError` when that cannot be found out.
    """
    try:
        _send(transport, git_dir, f"refs/heads/{branch}", expected, commit)
    except StoreError as failure:
        # A reply can be lost, and servers word a lost race in many ways, so the branch is asked.
        with suppress(StoreError):
            now = transport.branches().heads.get(branch)
            if now and now != expected and _contains(transport, now, commit):
                return
            if now != expected or isinstance(failure, _BranchLockedError):
                raise HeadMovedError from failure
        if isinstance(failure, _DeclinedError | failures.NoAccessError):
            raise
        # Even if the branch has not moved yet, the server may still be at work on the push.
        raise UnconfirmedWriteError(
            f"{failure} It is not known whether the change was saved; repeating the command "
            "is safe."
        ) from failure


def first_branch(transport: Transport) -> str:
    """Return the name that a repository without commits wants for its default branch.

    Only `git clone` reports it, and only if the server speaks version 2 of the protocol.
    """
    scratch = ScratchFolder()
    try:
        clone = scratch.path / "clone.git"
        options = ("-c", f"init.defaultBranch={NEW_DEFAULT}")
        flags = ("--bare", "--no-local", "--depth=1", "--template=")
        transport.checked(
            transport.exchange(clone, *options, "clone", *flags, "--", transport.url, str(clone))
        )
        name = str(IsolatedGit(clone).symbolic_ref("HEAD", short=True, with_exceptions=False))
    finally:
        scratch.remove()
    if not name or name.startswith("cyberbrain/"):
        return NEW_DEFAULT
    return name


class _DeclinedError(StoreError):
    """The server answered, and said no."""


class _BranchLockedError(_DeclinedError):
    """Another push is landing right now."""


def _send(transport: Transport, git_dir: Path, ref: str, expected: str | None, commit: str) -> None:
    # The lease is the comparison: a plain push would restore a branch that its owner rewound.
    # It forces nothing, as the commit descends from the one value that the lease accepts.
    lease = f"--force-with-lease={ref}:{expected or ''}"
    # A thin pack would need the old blobs, which were not fetched.
    flags = ("--porcelain", "--progress", "--no-thin", lease)
    result = transport.exchange(git_dir, "push", *flags, "--", transport.url, f"{commit}:{ref}")
    verdict = result.stdout.decode(errors="replace").partition(f":{ref}\t")[2].partition("\n")[0]
    if verdict.startswith("[rejected]"):
        raise HeadMovedError
    if verdict.startswith("[remote rejected]"):
        kind = _DeclinedError
        if ".lock': File exists" in result.stderr:
            kind = _BranchLockedError
        reason = failures.summarise(f"{result.stderr}\n{verdict}")
        raise kind(
            f"{transport.url} declined the push ({reason}). Ask its owner to let you push to "
            f"{ref.removeprefix('refs/heads/')}."
        )
    transport.checked(result)


def _contains(transport: Transport, head: str, commit: str) -> bool:
    if head == commit:
        return True
    with closing(Mirror(transport)) as mirror:
        return mirror.descends(head, commit)
