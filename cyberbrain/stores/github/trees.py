"""Computes the SHAs that Git gives trees."""

from __future__ import annotations

import hashlib
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

FOLDER = "040000"
_PLAIN_FILE = "100644"


class Entry(NamedTuple):
    path: str
    mode: str
    sha: str


def tree_sha(entries: Iterable[Entry]) -> str:
    """Compute the SHA of one folder from its direct entries."""
    data = b"".join(
        f"{mode.lstrip('0')} {name}\0".encode(errors="replace") + bytes.fromhex(sha)
        for name, mode, sha in sorted(entries, key=_git_order)
    )
    return hashlib.sha1(b"tree %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def root_sha(files: Mapping[str, str]) -> str:
    """Compute the SHA of a tree that holds these blobs, by their paths, as plain files."""
    entries = []
    folders: defaultdict[str, dict[str, str]] = defaultdict(dict)
    for path, blob in files.items():
        name, slash, rest = path.partition("/")
        if slash:
            folders[name][rest] = blob
        else:
            entries.append(Entry(name, _PLAIN_FILE, blob))
    entries += (Entry(name, FOLDER, root_sha(inner)) for name, inner in folders.items())
    return tree_sha(entries)


def _git_order(entry: Entry) -> str:
    return f"{entry.path}/" if entry.mode == FOLDER else entry.path
