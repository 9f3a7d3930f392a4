"""Which candidates await review, by name alone, so that the read path can say so cheaply."""

from __future__ import annotations

import re
from functools import cached_property
from typing import NamedTuple

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import repo_paths

_CANDIDATE_FILE = re.compile(r"candidates/([0-9a-f]{2})/(\1[0-9a-f]+-\d+)(?:\.extended)?\.md")


class CandidateFile(NamedTuple):
    path: str
    blob: str


def candidate_files(tree: dict[str, str]) -> dict[str, CandidateFile]:
    """Return the candidates in a tree of the inbox branch, by id."""
    matches = filter(None, map(_CANDIDATE_FILE.fullmatch, tree))
    return {match[2]: CandidateFile(match[0], tree[match[0]]) for match in matches}


class Waiting:
    """A candidate is pending while the snapshot has no decision record for it."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    @cached_property
    def pending(self) -> dict[str, str]:
        """The blob of each pending candidate, by its id."""
        decided = self._snapshot.index.blobs(map(repo_paths.decision_path, self._files))
        return {
            cid: file.blob
            for cid, file in self._files.items()
            if repo_paths.decision_path(cid) not in decided
        }

    @cached_property
    def _head(self) -> str | None:
        return self._snapshot.store.head(repo_paths.INBOX_BRANCH)

    @cached_property
    def _files(self) -> dict[str, CandidateFile]:
        if not self._head:
            return {}
        return candidate_files(self._snapshot.store.tree(self._head))
