"""Which files differ between two commits, and which memories those are."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import repo_paths
from cyberbrain.domain.codec import parse_memory
from cyberbrain.errors import InputError

# Each path's versions before and after. None means that the file did not exist.
Versions = dict[str, tuple[str | None, str | None]]


def changed_files(snapshot: Snapshot, old: str | None, new: str) -> Versions:
    """Map each changed memory, policy or protocol file to its versions before and after."""
    store = snapshot.store
    if old:
        before = store.diff(new, old)
        after = store.diff(old, new)
    else:
        before = {}
        after = dict(store.tree(new))
    return {
        path: (before.get(path), after[path])
        for path in sorted(after)
        if repo_paths.is_memory(path) or path in (repo_paths.POLICY, repo_paths.PROTOCOL)
    }


def id_at(snapshot: Snapshot, path: str) -> str:
    """Return the id of the memory at this path, or the likely id of one that is gone."""
    memory = snapshot.index.at_path(path)
    if memory:
        return memory.id
    return repo_paths.stem(path)


def summaries_in(snapshot: Snapshot, versions: Versions, ids: Collection[str]) -> dict[str, str]:
    """Read the summaries of these memories from the changed files, by id."""
    blobs = {
        path: after or before or ""
        for path, (before, after) in versions.items()
        if repo_paths.is_memory(path) and repo_paths.stem(path) in ids
    }
    contents = snapshot.read(blobs.values())
    summaries = {}
    for path, blob in blobs.items():
        with suppress(InputError):
            summaries[repo_paths.stem(path)] = parse_memory(contents[blob], path).summary
    return summaries
