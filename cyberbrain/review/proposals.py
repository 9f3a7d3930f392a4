"""Takes in candidates from any source: into the inbox, or, once approved, straight to main."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import (
    ConflictError,
    CyberBrainError,
    InputError,
    NextStep,
    NotFoundError,
    SecretError,
    advise,
)
from cyberbrain.recall.similar import find_similar
from cyberbrain.reporter import Reporter
from cyberbrain.repository import Repository
from cyberbrain.review import auto_approval
from cyberbrain.review.applier import Applier, checked_size, says_the_same
from cyberbrain.review.commit_builder import Draft
from cyberbrain.review.commit_records import Approval
from cyberbrain.review.human_gate import Via, check_gate, check_reason
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.proposal_result import Proposal, as_it_stands, caveat, known, refuse_if_fused
from cyberbrain.review.writer import write
from cyberbrain.secrets import refuse_secrets


def submit(
    repository: Repository, candidate: Candidate, *, again: bool = False, via: Via | None = None
) -> Proposal:
    """Propose one candidate; with `via`, a human approves it in the same commit."""
    return _Submission(repository, [candidate], again, via, strict=True, compare=True).run()[0]


def submit_many(
    repository: Repository,
    candidates: Sequence[Candidate],
    *,
    again: bool = False,
    via: Via | None = None,
    compare: bool = False,
) -> list[Proposal]:
    """Like `submit`, with one commit a branch. A bad candidate is `skipped`, and the rest go in.

    Only exact duplicates are looked for, unless `compare` is set or the policy needs more.
    """
    return _Submission(repository, candidates, again, via, strict=False, compare=compare).run()


def check_text(candidate: Candidate) -> None:
    """Refuse a secret or an oversized text, naming its field, before any store is contacted."""
    check_reason(candidate.reason)
    for change in candidate.changes:
        for key, value in (*change.fields.items(), ("id", change.id)):
            text = "\n".join(value) if isinstance(value, list) else str(value)
            refuse_secrets(text, f"the {key}")


@dataclass
class _Submission:
    repository: Repository
    candidates: Sequence[Candidate]
    again: bool
    via: Via | None
    strict: bool
    compare: bool

    def run(self) -> list[Proposal]:
        if self.strict:
            check_text(self.candidates[0])
        results: dict[int, Proposal] = {}
        # What policy lets in and what it holds go to two branches, so they can take two writes.
        while waiting := [n for n in range(len(self.candidates)) if n not in results]:
            results |= write(self.repository, lambda draft: _Round(self, draft).take(waiting))
        return [results[n] for n in range(len(self.candidates))]


class _Round:
    """One attempt, on one head."""

    def __init__(self, submission: _Submission, draft: Draft) -> None:
        self._options = submission
        self._reporter: Reporter = submission.repository.reporter
        self._entrance = self._reporter.entrance
        self._snapshot = draft.snapshot
        self._inbox = Inbox(draft.snapshot)
        self._applier = Applier(draft)
        self._approval = Approval(draft, self._inbox.records, submission.repository)
        self._inbox_draft = Draft(draft.snapshot)
        self._staged: dict[str, None] = {}
        self._has_policy = bool(draft.snapshot.policy.auto_approve) and not submission.via
        self._let_in: list[Memory] = []

    def take(self, numbers: list[int]) -> dict[int, Proposal]:
        if via := self._options.via:
            check_gate(self._snapshot.policy, via)
        candidates = [self._options.candidates[n] for n in numbers]
        self._applier.read_ahead(candidates)
        self._inbox.records.read_ahead(candidates)
        tracked = self._reporter.track(candidates, "Checking", len(candidates))
        results = dict(zip(numbers, map(self._take_or_skip, tracked), strict=True))
        del self._applier  # A large import needs the room.
        commit = self._snapshot.commit
        if self._approval.has_changes:
            commit, batch = self._approval.commit()
            results = {n: result for n, result in results.items() if result.status != "pending"}
            for result in results.values():
                if result.status == "approved":
                    result.candidate = batch.get(result.id, result.candidate)
        elif self._staged:
            self._inbox.commit(self._inbox_draft, list(self._staged))
        for result in results.values():
            result.commit = commit
        return results

    def _take_or_skip(self, candidate: Candidate) -> Proposal:
        try:
            return self._take(candidate)
        except (InputError, NotFoundError, ConflictError, SecretError) as error:
            if self._options.strict:
                raise
            if isinstance(error, SecretError):
                return Proposal(id="", status="skipped", note=_named(candidate, error))
            note = error.explain(self._entrance)
            return Proposal(id=candidate.changes[0].id, status="skipped", note=note)

    def _take(self, candidate: Candidate) -> Proposal:
        candidate = self._based(candidate)
        first = candidate.changes[0]
        before = None if first.action == "add" else self._applier.current(first.id)
        memory = first.applied_to(before)
        if closed := self._already_settled(candidate, before, memory):
            closed.action, closed.scope = first.action, memory.scope
            return closed
        if before:
            refuse_if_fused(self._snapshot.index, before, first)
        if (attempt := self._inbox.records.next_attempt(candidate.hash)) != candidate.attempt:
            candidate = replace(candidate, attempt=attempt)
        memory_id = self._applier.free_id(first) if before is None else first.id
        result = Proposal(
            candidate=candidate.id, id=memory_id, status="pending", scope=memory.scope
        )
        result.action, result.note = first.action, caveat(first, memory, self._entrance)
        is_waiting = candidate.id in self._inbox.pending or candidate.id in self._staged
        # A fusion says nothing that the brain did not say already.
        says_more = "summary" in first.fields and candidate.source != "dream"
        if says_more and (self._options.compare or self._has_policy):
            members = frozenset(c.id for c in candidate.changes if c.action != "add")
            result.similar = find_similar(self._snapshot.index, memory, members, self._let_in)
        if via := self._options.via:
            return self._land(candidate, result, via, is_waiting=is_waiting)
        if is_waiting:
            return result
        verdict = auto_approval.judge(self._snapshot, candidate, result.similar)
        if before and not before.version.startswith(first.base or ""):
            result.note = (
                f"{before.id} has changed since version {first.base}: approval will conflict."
            )
        elif verdict.policy:
            self._let_in.append(memory)
            return self._land(candidate, result, "policy", policy=verdict.policy)
        elif verdict.held:
            result.note = f"Held for review: {verdict.held}."
        refuse_secrets(checked_size(memory).decode(), "the memory")
        self._inbox.stage(self._inbox_draft, candidate)
        self._staged[candidate.id] = None
        result.changed = True
        return result

    def _based(self, candidate: Candidate) -> Candidate:
        if all(change.action == "add" for change in candidate.changes):
            return candidate
        return replace(candidate, changes=[self._with_base(c) for c in candidate.changes])

    def _with_base(self, change: Change) -> Change:
        if change.action == "add":
            return change
        if change.base and not re.fullmatch(r"[0-9a-f]{4,40}", change.base):
            raise InputError("A base is a memory's `version`.", NextStep("read_version"))
        memory = self._snapshot.require(change.id)
        base = memory.version if memory.version.startswith(change.base or "") else change.base
        return replace(change, id=memory.id, base=base)

    def _already_settled(
        self, candidate: Candidate, before: Memory | None, memory: Memory
    ) -> Proposal | None:
        again, is_single = self._options.again, len(candidate.changes) == 1
        if is_single and before and says_the_same(before, memory):
            change = candidate.changes[0]
            is_status = change.action == "retire" or set(change.fields) == {"status"}
            said = f"is already {before.status}" if is_status else "already says this"
            return Proposal(id=before.id, status="known", note=f"{before.id} {said}.")
        twin = self._applier.duplicate_of(memory) if is_single and not before else None
        if twin and twin.status != memory.status:
            twin = as_it_stands(self._snapshot.index, twin)
        if twin and (twin.status in ("active", memory.status) or not again):
            return known(twin, candidate.changes[0], self._entrance)
        if not again and (record := self._inbox.records.declined(candidate)):
            why = f" ({record.reason})" if record.reason else ""
            fate = record.decision.replace("superseded", "approved in another form")
            note = f"This was {fate} on {record.at[:10]}{why}."
            note = advise(note, NextStep("propose_again"), self._entrance)
            return Proposal(candidate=record.candidate, id=memory.id, status="rejected", note=note)
        return None

    def _land(
        self,
        candidate: Candidate,
        result: Proposal,
        via: str,
        *,
        policy: str = "",
        is_waiting: bool = False,
    ) -> Proposal:
        if candidate.reason:  # It goes into a record that the whole batch may share.
            check_reason(candidate.reason)
        done = self._applier.apply(candidate)
        self._approval.approve(candidate, done, via, policy=policy, in_batch=not is_waiting)
        result.id, result.status, result.changed = done[0][1], "approved", True
        return result


def _named(candidate: Candidate, refusal: CyberBrainError) -> str:
    """The refusal that names the field, which a person can find, rather than our own file."""
    try:
        check_text(candidate)
    except CyberBrainError as error:
        return str(error)
    return str(refusal)
