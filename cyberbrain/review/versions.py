"""Finds the versions that a memory has had."""

from __future__ import annotations

from collections.abc import Iterable
from contextlib import suppress

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.codec import parse_memory
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import InputError, NotFoundError


def blobs_of(snapshot: Snapshot, path: str, limit: int | None = None) -> Iterable[str]:
    """Yield the versions that a file has had, newest first."""
    store = snapshot.store
    folder = path.rpartition("/")[0]
    commits = store.history(snapshot.commit, path, limit=limit)
    return filter(None, (store.tree(commit.sha, folder).get(path) for commit in commits))


def whole_version(snapshot: Snapshot, path: str, start: str) -> str | None:
    """Expand a short version from the file's history, as a store reads only whole SHAs."""
    if len(start) == 40:
        return start
    if not path:
        return None
    return next((blob for blob in blobs_of(snapshot, path) if blob.startswith(start)), None)


def memory_at(snapshot: Snapshot, memory: Memory, version: str) -> Memory | None:
    """Return the whole memory at a version, or None if that cannot be found or read."""
    if memory.version.startswith(version):
        return snapshot.with_bodies([memory])[0]
    blob = whole_version(snapshot, memory.path, version)
    if blob:
        with suppress(InputError, NotFoundError):
            return parse_memory(snapshot.read([blob])[blob], memory.path, blob)
    return None
