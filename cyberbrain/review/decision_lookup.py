"""Looks up decision records. Their names are in the index; their text is read only when needed."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from functools import cached_property

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import repo_paths
from cyberbrain.domain.candidate import FINGERPRINT_PREFIX, Candidate
from cyberbrain.domain.decision import REVERT_SUFFIX, Decision, parse_decision
from cyberbrain.errors import InputError


class Records:
    """The decisions at one commit."""

    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def starting(self, prefix: str) -> dict[str, str]:
        """The blob of each record whose candidate id starts with `prefix`, by that id."""
        start = f"{prefix[:2]}/{prefix}" if len(prefix) > 1 else prefix
        files = self._snapshot.index.files(repo_paths.DECISIONS + start)
        return {repo_paths.stem(path): blob for path, blob in files.items() if path.endswith(".md")}

    def existing(self, cids: Iterable[str]) -> dict[str, str]:
        blobs = self._snapshot.index.blobs(map(repo_paths.decision_path, cids))
        return {repo_paths.stem(path): blob for path, blob in blobs.items()}

    def load(self, blobs: Mapping[str, str]) -> list[Decision]:
        """A damaged record still closes its candidate, with the decision `unreadable`."""
        contents = self._snapshot.read(blobs.values())
        return [_parse(contents[blob], cid) for cid, blob in blobs.items()]

    def read_ahead(self, candidates: Iterable[Candidate]) -> None:
        """Fetch in one go what `declined` will ask for."""
        if self._snapshot.store.remote:
            related = [blob for c in candidates for blob in self._related(c).values()]
            self._snapshot.read([*related, *self._reverts.values()])

    def declined(self, candidate: Candidate) -> Decision | None:
        """The rejection or revert that is remembered against this candidate, if there is one."""
        rejections = (
            record
            for record in self.load(self._related(candidate))
            if candidate.fingerprint in record.declined
        )
        return next(rejections, None) or self._reverted.get(candidate.fingerprint)

    def next_attempt(self, candidate_hash: str) -> int:
        attempts = (cid.rpartition("-")[2] for cid in self.starting(f"{candidate_hash}-"))
        return 1 + max((int(attempt) for attempt in attempts if attempt.isdecimal()), default=0)

    def _related(self, candidate: Candidate) -> dict[str, str]:
        return self.starting(candidate.fingerprint[:FINGERPRINT_PREFIX])

    @cached_property
    def _reverts(self) -> dict[str, str]:
        files = self._snapshot.index.reverts()
        return {repo_paths.stem(path): blob for path, blob in files.items()}

    @cached_property
    def _reverted(self) -> dict[str, Decision]:
        return {key: record for record in self.load(self._reverts) for key in record.declined}


def revert_id(commit: str) -> str:
    return commit[:20] + REVERT_SUFFIX


def _parse(data: bytes, cid: str) -> Decision:
    try:
        return parse_decision(data, cid)
    except InputError:
        return Decision(candidate=cid, decision="unreadable", via="", by="", at="")
