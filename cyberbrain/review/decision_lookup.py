"""Looks up decision records. Their names are in the index; their text is read only when needed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import repo_paths
from cyberbrain.domain.candidate import FINGERPRINT_PREFIX, Candidate
from cyberbrain.domain.decision import REVERT_SUFFIX, Decision, parse_decision
from cyberbrain.errors import InputError

# In a revert's record, this action names a candidate that went back to the inbox.
REOPEN = "reopen"


class DecisionLookup:
    """The decisions at one commit."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def starting(self, prefix: str) -> dict[str, str]:
        """Map each candidate id that starts with `prefix` to the blob of its record."""
        start = f"{prefix[:2]}/{prefix}" if len(prefix) > 1 else prefix
        files = self._snapshot.index.files(repo_paths.DECISIONS + start)
        return {repo_paths.stem(path): blob for path, blob in files.items() if path.endswith(".md")}

    def existing(self, cids: Iterable[str]) -> dict[str, str]:
        """Map those of the candidate ids that have a record to its blob."""
        blobs = self._snapshot.index.blobs(map(repo_paths.decision_path, cids))
        return {repo_paths.stem(path): blob for path, blob in blobs.items()}

    def load(self, blobs: Mapping[str, str]) -> list[Decision]:
        """Parse records. A damaged one still closes its candidate, as `unreadable`."""
        contents = self._snapshot.read(blobs.values())
        return [_parse(contents[blob], cid) for cid, blob in blobs.items()]

    def read_ahead(self, candidates: Iterable[Candidate]) -> None:
        """Fetch in one go what `declined` will ask for."""
        if self._snapshot.store.remote:
            related = [b for c in candidates for b in self._with_fingerprint(c).values()]
            self._snapshot.read([*related, *self._reverts.values()])

    def declined(self, candidate: Candidate) -> Decision | None:
        """Return the rejection or revert that is remembered against this candidate, if any."""
        rejections = (
            record
            for record in self.load(self._with_fingerprint(candidate))
            if candidate.fingerprint in record.declined and record.candidate not in self._reopened
        )
        return next(rejections, None) or self._reverted.get(candidate.fingerprint)

    def reverts_of(self, commit: str) -> list[Decision]:
        """Return the records of the reverts that undid this commit, or a part of it."""
        return [record for record in self._revert_records if record.reverts == commit]

    def next_attempt(self, candidate_hash: str) -> int:
        attempts = (cid.rpartition("-")[2] for cid in self.starting(f"{candidate_hash}-"))
        return 1 + max((int(attempt) for attempt in attempts if attempt.isdecimal()), default=0)

    def _with_fingerprint(self, candidate: Candidate) -> dict[str, str]:
        return self.starting(candidate.fingerprint[:FINGERPRINT_PREFIX])

    @cached_property
    def _reverts(self) -> dict[str, str]:
        files = self._snapshot.index.reverts()
        return {repo_paths.stem(path): blob for path, blob in files.items()}

    @cached_property
    def _revert_records(self) -> list[Decision]:
        return self.load(self._reverts)

    @cached_property
    def _reverted(self) -> dict[str, Decision]:
        return {key: record for record in self._revert_records for key in record.declined}

    @cached_property
    def _reopened(self) -> set[str]:
        return {cid for record in self._revert_records for cid in reopened_by(record)}


def reopened_by(record: Decision) -> list[str]:
    return [cid for action, cid in record.changes if action == REOPEN]


def revert_id(commit: str) -> str:
    return commit[:20] + REVERT_SUFFIX


def _parse(data: bytes, cid: str) -> Decision:
    try:
        return parse_decision(data, cid)
    except InputError:
        return Decision(candidate=cid, decision="unreadable", via="", by="", at="")
