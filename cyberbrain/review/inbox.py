"""The inbox branch, as seen from one commit of the main branch."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from cyberbrain.catalog.inbox_names import Waiting, candidate_files
from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import repo_paths
from cyberbrain.domain.candidate import Candidate, parse_candidate, render_candidate
from cyberbrain.errors import InputError, NextStep, NotFoundError, RefusedError
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.review.decision_lookup import DecisionLookup
from cyberbrain.stores.base import HeadMovedError
from cyberbrain.text.display import plural

# Each hundred changes cost a remote store a request, so there a backlog is swept bit by bit.
_MAX_REMOTE_SWEEP = 90

# A review compares with the whole inbox, and the page and the terminal ask for one after another.
_parse_once = lru_cache(maxsize=8192)(parse_candidate)


class Inbox(Waiting):
    """Reads candidates, and writes new ones."""

    def __init__(self, snapshot: Snapshot) -> None:
        super().__init__(snapshot)
        self.records = DecisionLookup(snapshot)

    def resolve(self, prefix: str) -> str:
        """Return the id of the one candidate, pending or decided, that starts with `prefix`."""
        prefix = prefix.strip().lower()
        if not re.fullmatch(r"[0-9a-f]+(-\d*)?", prefix):
            raise NotFoundError("That is not a candidate's id.", NextStep("list_candidates"))
        if prefix in self.pending or self.records.existing([prefix]):
            return prefix
        matches = [cid for cid in self.pending if cid.startswith(prefix)]
        matches = matches or list(self.records.starting(prefix))
        # Several attempts at one text count as one candidate: the latest.
        if len({cid.partition("-")[0] for cid in matches}) > 1:
            shown = ", ".join(sorted(matches)[:5])
            raise InputError(
                f"Several candidates start with {prefix}: {shown}. Give more of the id."
            )
        if matches:
            return max(matches, key=lambda cid: (len(cid), cid))
        if self._snapshot.store.head() != self._snapshot.commit:
            raise HeadMovedError  # It may have been decided and swept since our snapshot.
        raise NotFoundError(f"There is no candidate {prefix[:40]}.", NextStep("list_candidates"))

    def holds(self, cid: str) -> bool:
        """Whether its file is in the inbox. A decided candidate's stays until it is swept."""
        return cid in self._files

    def read_ahead(self, cids: Iterable[str]) -> None:
        self._snapshot.read(self.pending[cid] for cid in cids)

    def load(self, cid: str) -> Candidate:
        """Parse a candidate. Raises `RefusedError` if its file is not what was proposed."""
        blob = self._files[cid].blob
        try:
            return _parse_once(self._snapshot.read([blob])[blob], cid)
        except InputError as error:
            raise RefusedError(
                f"Candidate {cid} cannot be trusted: {error.problem}.",
                NextStep("drop_candidate", candidate=cid),
            ) from None

    def load_readable(self, cids: Iterable[str]) -> dict[str, Candidate]:
        """Load pending candidates, and silently leave out the damaged ones."""
        return self._parse_readable({cid: self.pending[cid] for cid in cids})

    def load_decided(self, cids: Sequence[str], searches: int = -1) -> dict[str, Candidate]:
        """Load decided candidates, from the branch's history if they have been swept.

        It leaves out those that never waited, are damaged, or take more than so many `searches`.
        """
        blobs = {cid: self._files[cid].blob for cid in cids if cid in self._files}
        for cid in cids:
            if cid in blobs or not self._head or searches == 0:
                continue
            searches -= 1
            # Candidates that were decided together are mostly swept together.
            files = candidate_files(self._tree_before_sweep(self._head, cid))
            blobs |= {other: files[other].blob for other in cids if other in files}
        return self._parse_readable(blobs)

    def has_successor(self, candidate: Candidate) -> bool:
        """Whether the same candidate was raised again, and waits or has been decided."""
        successor = f"{candidate.hash}-{candidate.attempt + 1}"
        return successor in self.pending or bool(self.records.existing([successor]))

    def stage(self, builder: CommitBuilder, candidate: Candidate) -> None:
        text = render_candidate(candidate).encode()
        builder.put(candidate.path, text, "the candidate")

    def commit(self, builder: CommitBuilder, candidates: Sequence[str]) -> None:
        """Land the staged candidates, and sweep out decided ones."""
        decided = (cid for cid in self._files if cid not in self.pending)
        limit = _MAX_REMOTE_SWEEP if self._snapshot.store.remote else None
        for cid in islice(decided, limit):
            builder.put(self._files[cid].path, None, "")
        builder.subject = f"Propose {name_candidates(candidates)}"
        builder.commit_to_inbox(self._head)

    def withdraw(self, builder: CommitBuilder, cids: Iterable[str]) -> None:
        """Take pending candidates out undecided, so that they may be proposed again."""
        pending = sorted(cid for cid in cids if cid in self.pending)
        for cid in pending:
            builder.put(self._files[cid].path, None, "")
        if pending:
            builder.subject = f"Withdraw {name_candidates(pending)}"
            builder.commit_to_inbox(self._head)

    def _tree_before_sweep(self, head: str, cid: str) -> dict[str, str]:
        """Return the branch's files just before the candidate's was deleted, if it ever was."""
        store = self._snapshot.store
        for extended in (False, True):
            path = repo_paths.candidate_path(cid, extended=extended)
            for sweep in store.history(head, path, limit=1):
                if sweep.parents:
                    return store.tree(sweep.parents[0])
        return {}

    def _parse_readable(self, blobs: dict[str, str]) -> dict[str, Candidate]:
        contents = self._snapshot.read(blobs.values())
        candidates = {}
        for cid, blob in blobs.items():
            with suppress(InputError):
                candidates[cid] = _parse_once(contents[blob], cid)
        return candidates


def name_candidates(cids: Sequence[str]) -> str:
    """Name a single candidate by its id, and several by their number."""
    if len(cids) == 1:
        return cids[0]
    return plural(len(cids), "candidate")
