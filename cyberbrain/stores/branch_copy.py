"""Copies a brain's branches, with their history, from one store to another by Git transport."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import closing

from cyberbrain.errors import ConflictError, NoBrainError
from cyberbrain.stores import bare_repo
from cyberbrain.stores.base import HeadMovedError, Store
from cyberbrain.stores.git.push import first_branch, push
from cyberbrain.stores.git.scratch import ScratchFolder
from cyberbrain.stores.git.transport import Transport
from cyberbrain.stores.objects import ObjectReader


def transfer(source: Store, target: Store, branches: Sequence[str]) -> str:
    """Copy the default branch, and those of `branches` that exist, to a prepared target.

    Returns the default branch's commit, which the target's API may be slow to report.
    The target must be empty or hold an earlier copy, so an interrupted transfer can be repeated.
    Otherwise this raises `ConflictError` before writing anything. The source is only read.
    """
    target.check_private()
    origin = _transport(source)
    destination = _transport(target)
    ours = origin.branches()
    theirs = destination.branches()
    if not ours.default:
        raise NoBrainError(f"There is no brain at {source.location}, so there is nothing to move.")
    # The default branch goes first: hosts make the first branch that they receive the default.
    default = theirs.default or first_branch(destination)
    sources = {default: ours.default}
    sources |= {name: name for name in branches if name in ours.heads}
    if not theirs.heads.keys() <= sources.keys():
        raise _not_empty(target)

    scratch = ScratchFolder()
    try:
        git_dir = scratch.path / "transfer.git"
        bare_repo.create_bare(git_dir)
        refspecs = [f"refs/heads/{old}:refs/heads/{new}" for new, old in sources.items()]
        flags = ("--progress", "--no-tags")
        origin.checked(origin.exchange(git_dir, "fetch", *flags, "--", origin.url, *refspecs))
        refs = [f"refs/heads/{name}" for name in sources]
        listing: str = bare_repo.IsolatedGit(git_dir).rev_parse(refs)
        tips = dict(zip(sources, listing.split(), strict=True))
        with closing(ObjectReader(git_dir)) as objects:
            if not all(objects.descends(tips[name], sha) for name, sha in theirs.heads.items()):
                raise _not_empty(target)
        for name, tip in tips.items():
            push(destination, git_dir, name, theirs.heads.get(name), tip)
    except HeadMovedError:
        raise ConflictError(
            f"Someone wrote to {target.location} during the move. This brain is unchanged; "
            "run the command again."
        ) from None
    finally:
        scratch.remove()
    return tips[default]


def _transport(store: Store) -> Transport:
    if store.remote:
        return Transport(*store.git_access())
    return Transport(*store.git_access(), personal=())


def _not_empty(target: Store) -> ConflictError:
    return ConflictError(
        f"{target.location} already has commits of its own, and nothing was copied. Create an "
        "empty repository, without a README, and move the brain there."
    )
