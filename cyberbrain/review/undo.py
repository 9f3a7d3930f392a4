"""Undoes a commit with a new, recorded one, and can return its candidates to the inbox."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from typing import Literal

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import repo_paths
from cyberbrain.domain.candidate import Candidate
from cyberbrain.domain.codec import parse_memory
from cyberbrain.domain.decision import Decision
from cyberbrain.domain.identity import digest, statement_hash
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import ConflictError, InputError, NextStep, NotFoundError
from cyberbrain.repository import Repository
from cyberbrain.review.candidate_pairs import stated_memory
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.review.commit_records import commit_subject
from cyberbrain.review.decision_lookup import REOPEN, reopened_by, revert_id
from cyberbrain.review.decisions import Applied, Decided
from cyberbrain.review.file_changes import Versions, changed_files, id_at
from cyberbrain.review.history import decisions_of, find_commit
from cyberbrain.review.human_gate import Via, check_gate, check_reason
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.writer import write

Effect = Literal["remove", "serve_again", "retire_again", "rewind"]


@dataclass(frozen=True)
class RevertStep:
    """What a revert would do to one memory. `summary` is its sentence afterwards, or its last."""

    effect: Effect
    id: str
    summary: str


@dataclass(frozen=True)
class RevertPreview:
    """What a revert would do. All three lists are empty if it has been done.

    `files` are those that are no memory, such as the policy. `candidates` are the sentences of
    those that can return to the inbox.
    """

    steps: list[RevertStep]
    files: list[str]
    candidates: list[str]


def revert(
    repository: Repository,
    revision: str,
    via: Via,
    *,
    reason: str,
    only: Collection[str],
    reopen: bool,
) -> Decided:
    """Undo a commit, or `only` what it did to some memories.

    With `reopen`, its candidates return to the inbox instead of counting as declined. Raises
    `ConflictError` if one of the memories has changed since.
    """
    check_reason(reason)

    def attempt(builder: CommitBuilder) -> tuple[Decided, list[Candidate]]:
        check_gate(builder.snapshot.policy, via)
        reversal = _Reversal(builder, revision, only, reopen=reopen)
        if reversal.is_done:
            # The write to the inbox may have failed that time.
            return Decided(builder.snapshot.commit, [], []), reversal.candidates
        return reversal.commit(via, reason), reversal.candidates

    decided, candidates = write(repository, attempt)
    if not candidates:
        return decided
    reopened = write(repository, lambda builder: _reopen(builder, candidates))
    return replace(decided, reopened=reopened)


def preview_revert(repository: Repository, revision: str, only: Collection[str]) -> RevertPreview:
    """Say what `revert` would do, or raise what it would raise."""
    with repository.snapshot() as snapshot:
        reversal = _Reversal(CommitBuilder(snapshot), revision, only, reopen=True)
        if reversal.is_done:
            return RevertPreview([], [], [])
        restored, removed = reversal.stage()
        steps = [RevertStep("remove", memory.id, memory.summary) for memory in removed]
        steps += (RevertStep(_effect(snapshot, one), one.id, one.summary) for one in restored)
        files = [path for path in reversal.versions if not repo_paths.is_memory(path)]
        summaries = [stated_memory(snapshot, one).summary for one in reversal.candidates]
        return RevertPreview(steps, files, summaries)


class _Reversal:
    """The undoing of one commit. `versions` are the files that are still to be put back."""

    def __init__(
        self, builder: CommitBuilder, revision: str, only: Collection[str], *, reopen: bool
    ) -> None:
        self._builder = builder
        self._snapshot = snapshot = builder.snapshot
        self._inbox = Inbox(snapshot)
        self._is_remembered = not reopen
        commit = find_commit(snapshot, revision)
        self._sha = commit.sha
        self._records = decisions_of(snapshot, [commit])[0]
        self._record_id = revert_id(commit.sha)
        self.versions: Versions = {}
        if commit.parents:
            self.versions = changed_files(snapshot, commit.parents[0], commit.sha)
        self._check_undoable(reopen=reopen)
        if only:
            self._limit_to(only)
        earlier = self._inbox.records.reverts_of(commit.sha)
        self._skip_what_is_undone(earlier)
        self.is_done = bool(earlier) and not self.versions
        self.candidates = []
        if reopen and self.is_done:
            self.candidates = self._returnable(cid for one in earlier for cid in reopened_by(one))
        elif reopen:
            edited_forms = {record.superseded_by for record in self._records}
            cids = (record.candidate for record in self._records)
            self.candidates = self._returnable(cid for cid in cids if cid not in edited_forms)
        if not (self.versions or self.candidates or self.is_done):
            raise ConflictError(
                f"What commit {self._sha[:12]} rejected is back in the inbox, was decided again, "
                "or cannot be read, so there is nothing to undo.",
                NextStep("list_candidates"),
            )

    def stage(self) -> tuple[list[Memory], list[Memory]]:
        """Stage each file as it was, and return the memories that come back and those that go."""
        index = self._snapshot.index
        contents = self._snapshot.read(before for before, _ in self.versions.values() if before)
        restored = []
        removed = []
        for path, (before, after) in self.versions.items():
            memory = index.at_path(path)
            if index.blob(path) != after:
                name = f"“{memory.summary}”" if memory else path
                raise ConflictError(
                    f"{name} has changed since commit {self._sha[:12]}, so nothing was undone.",
                    NextStep("revert_later_commits"),
                )
            if before and repo_paths.is_memory(path):
                restored.append(self._restore_memory(contents[before], path, before))
                continue
            self._builder.put(path, contents[before] if before else None, path)
            if memory:
                removed.append(memory)
        if self._inbox.records.existing([self._record_id]):
            raise ConflictError(
                f"Commit {self._sha[:12]} was reverted once and then brought back. Revert the "
                "later commit that brought it back.",
                NextStep("list_commits"),
            )
        moved = {memory.id for memory in restored}
        return restored, [memory for memory in removed if memory.id not in moved]

    def commit(self, via: Via, reason: str) -> Decided:
        restored, removed = self.stage()
        changes = [Applied("restore", one.id, one.scope, one.summary) for one in restored]
        changes += (Applied("remove", one.id, one.scope, one.summary) for one in removed)
        done: list[tuple[str, str]] = [(change.action, change.id) for change in changes]
        declined: set[str] = set()
        if self._is_remembered or not self.candidates:
            approvals = [record for record in self._records if record.decision == "approved"]
            declined.update(key for record in approvals for key in record.fingerprints)
            declined.update(map(statement_hash, removed))
        record = Decision(
            candidate=self._record_id,
            decision="reverted",
            via=via,
            reason=reason,
            reverts=self._sha,
            changes=done + [(REOPEN, candidate.id) for candidate in self.candidates],
            fingerprints=sorted(declined),
        )
        self._builder.put_record(record)
        self._builder.subject = f"Revert {self._sha[:12]}"
        if done:
            self._builder.subject += f": {commit_subject(done).lower()}"
        return Decided(self._builder.commit_to_main(), [record.candidate], changes)

    def _check_undoable(self, *, reopen: bool) -> None:
        policy_before, _ = self.versions.get(repo_paths.POLICY, ("unchanged", None))
        made_the_brain = policy_before is None
        if self.versions and not made_the_brain:
            return
        problem = f"Commit {self._sha[:12]} changed no memory, so there is nothing to undo."
        if not any(record.decision == "rejected" for record in self._records):
            raise InputError(problem, NextStep("list_commits"))
        if not reopen:
            step = NextStep("reopen_rejected", commit=self._sha[:12])
            raise InputError(f"{problem} It rejected a candidate.", step)

    def _limit_to(self, only: Collection[str]) -> None:
        """Keep the files and records of these memories, and of any that landed as one with them."""
        ids = set(only)
        changed = {path: id_at(self._snapshot, path) for path in self.versions}
        strangers = sorted(ids.difference(changed.values()))
        if strangers:
            raise NotFoundError(
                f"Commit {self._sha[:12]} did not change {strangers[0][:80]}.",
                NextStep("list_commits"),
            )
        parts = [part for record in self._records for part in _split_batch(record)]
        kept: list[Decision] = []
        while len(touching := [part for part in parts if ids & _ids_in(part)]) > len(kept):
            kept = touching
            ids.update(*map(_ids_in, kept))
        approved = {record.candidate for record in kept}
        self._records = kept + [part for part in parts if part.superseded_by in approved]
        if not ids.issuperset(changed.values()):
            self._record_id = revert_id(digest([self._sha, sorted(ids)]))
        self.versions = {path: pair for path, pair in self.versions.items() if changed[path] in ids}

    def _skip_what_is_undone(self, earlier: list[Decision]) -> None:
        """Leave out the files that earlier reverts of this commit have put back."""
        undone = {memory_id for record in earlier for memory_id in _ids_in(record)}
        was_whole = any(record.candidate == revert_id(self._sha) for record in earlier)
        for path, (before, _) in list(self.versions.items()):
            is_back = self._snapshot.index.blob(path) == before
            if is_back and (was_whole or id_at(self._snapshot, path) in undone):
                del self.versions[path]

    def _returnable(self, cids: Iterable[str]) -> list[Candidate]:
        """Load those of the candidates that once waited, and have not been raised again since."""
        found = self._inbox.load_decided(list(cids)).values()
        return [candidate for candidate in found if not self._inbox.has_successor(candidate)]

    def _restore_memory(self, data: bytes, path: str, blob: str) -> Memory:
        index = self._snapshot.index
        try:
            memory = parse_memory(data, path, blob)
        except InputError as error:
            raise InputError(
                f"That would bring back {path}, but {error.problem}. Edit the memory instead."
            ) from None
        holder = index.get(memory.id)
        if holder and holder.path not in self.versions and not index.blob(path):
            raise ConflictError(f"The id {memory.id} has been taken since, so nothing was undone.")
        self._builder.put_memory(memory, data)
        return memory


def _reopen(builder: CommitBuilder, candidates: list[Candidate]) -> list[str]:
    """Put the candidates in the inbox as their next attempts, and return their new ids."""
    inbox = Inbox(builder.snapshot)
    cids = []
    for candidate in candidates:
        if not inbox.has_successor(candidate):
            again = replace(candidate, attempt=candidate.attempt + 1)
            inbox.stage(builder, again)
            cids.append(again.id)
    if cids:
        inbox.commit(builder, cids)
    return cids


def _split_batch(record: Decision) -> list[Decision]:
    """Return a record for each candidate in this one. A batch has one change for each."""
    if record.decision != "approved" or len(record.fingerprints) != len(record.changes):
        return [record]
    pairs = zip(record.changes, record.fingerprints, strict=True)
    return [replace(record, changes=[change], fingerprints=[key]) for change, key in pairs]


def _ids_in(record: Decision) -> set[str]:
    return {memory_id for _, memory_id in record.changes}


def _effect(snapshot: Snapshot, earlier: Memory) -> Effect:
    current = snapshot.index.get(earlier.id)
    is_served = current is not None and current.status == "active"
    if earlier.status == "active" and not is_served:
        return "serve_again"
    if earlier.status != "active" and is_served:
        return "retire_again"
    return "rewind"
