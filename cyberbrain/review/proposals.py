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
from cyberbrain.recall.similar import Similar, find_similar
from cyberbrain.reporter import Reporter
from cyberbrain.repository import Repository
from cyberbrain.review import auto_approval, changed_facts
from cyberbrain.review.applier import Applier, render_within_limits
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.review.commit_records import ApprovalRecorder, record_of
from cyberbrain.review.human_gate import Via, check_gate, check_reason
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.merge import says_the_same
from cyberbrain.review.proposal_result import (
    Proposal,
    caveat,
    duplicate_result,
    follow_fusion,
    refuse_if_fused,
    update_advice,
)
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


def submit_waiting(repository: Repository, via: Via, *, dry_run: bool) -> list[Proposal]:
    """Let in the waiting candidates that the policy covers, and return those. The rest stay."""
    with repository.snapshot() as snapshot:
        if not dry_run:
            check_gate(snapshot.policy, via)
        inbox = Inbox(snapshot)
        waiting = inbox.load_readable(inbox.pending if snapshot.policy.auto_approve else ())
    candidates = sorted(waiting.values(), key=lambda one: (one.proposed_at, one.id))
    submission = _Submission(repository, candidates, from_inbox=True, dry_run=dry_run)
    return [proposal for proposal in submission.run() if proposal.status == "approved"]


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
    again: bool = False
    via: Via | None = None
    strict: bool = False
    compare: bool = False
    from_inbox: bool = False
    dry_run: bool = False

    def run(self) -> list[Proposal]:
        if self.strict:
            check_text(self.candidates[0])
        results: dict[int, Proposal] = {}
        # What policy lets in and what it holds go to two branches, so they can take two writes.
        while waiting := [n for n in range(len(self.candidates)) if n not in results]:
            results |= write(self.repository, lambda builder: _Attempt(self, builder).take(waiting))
        return [results[n] for n in range(len(self.candidates))]


class _Attempt:
    """One attempt at a submission, on one head."""

    def __init__(self, submission: _Submission, builder: CommitBuilder) -> None:
        self._options = submission
        self._reporter: Reporter = submission.repository.reporter
        self._entrance = self._reporter.entrance
        self._builder = builder
        self._snapshot = builder.snapshot
        self._inbox = Inbox(builder.snapshot)
        self._applier = Applier(builder)
        self._approval = ApprovalRecorder(builder, self._inbox.records, submission.repository)
        self._inbox_builder = CommitBuilder(builder.snapshot)
        self._staged: dict[str, None] = {}
        self._has_policy = bool(builder.snapshot.policy.auto_approve) and not submission.via
        self._auto_approved: list[Memory] = []
        self._revised_ids = {
            candidate.changes[0].id for candidate in submission.candidates if _revises(candidate)
        }

    def take(self, numbers: list[int]) -> dict[int, Proposal]:
        """Stage and commit the candidates at these positions, and return the results.

        If some land on the main branch, those bound for the inbox are left for the next attempt.
        """
        via = self._options.via
        if via:
            check_gate(self._snapshot.policy, via)
        candidates = [self._options.candidates[n] for n in numbers]
        self._applier.read_ahead(candidates)
        self._inbox.records.read_ahead(candidates)
        tracked = self._reporter.track(candidates, "Checking", len(candidates))
        results = dict(zip(numbers, map(self._take_or_skip, tracked), strict=True))
        del self._applier  # Frees memory during a large import.
        if self._options.dry_run:
            return results
        commit = self._snapshot.commit
        if self._approval.has_changes:
            commit, batch = self._approval.commit()
            results = {n: result for n, result in results.items() if result.status != "pending"}
            for result in results.values():
                if result.status == "approved":
                    result.candidate = batch.get(result.id, result.candidate)
        elif self._staged:
            self._inbox.commit(self._inbox_builder, list(self._staged))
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
                return Proposal(id="", status="skipped", note=_secret_note(candidate, error))
            note = error.explain(self._entrance)
            return Proposal(id=candidate.changes[0].id, status="skipped", note=note)

    def _take(self, candidate: Candidate) -> Proposal:
        if self._options.from_inbox and not self._is_waiting(candidate):
            return Proposal(id=candidate.changes[0].id, status="skipped")
        update = self._as_update(candidate)
        if not update:
            return self._take_as_it_is(self._with_bases(candidate))
        result = self._take_as_it_is(update)
        if result.status == "approved" and self._is_waiting(candidate):
            self._supersede(candidate, update.id)
        return result

    def _as_update(self, candidate: Candidate) -> Candidate | None:
        """Return news of a changed value as an update of its memory, if `corrections` is on.

        One that is held waits as that update, so that approving it replaces the old value.
        """
        if not self._has_policy or "corrections" not in self._snapshot.policy.auto_approve:
            return None
        update = changed_facts.as_update(self._snapshot.index, self._applier, candidate)
        if not update or self._inbox.records.declined(candidate):
            return None
        if not self._is_waiting(candidate):
            return update
        # It gives up its place in the inbox only to an update that lands.
        change = update.changes[0]
        similar = self._similar(update, change.applied_to(self._applier.current(change.id)))
        verdict = auto_approval.judge(self._snapshot, update, similar, self._revised_ids)
        return update if verdict.policy else None

    def _take_as_it_is(self, candidate: Candidate) -> Proposal:
        first = candidate.changes[0]
        before = None
        if first.action != "add":
            before = self._applier.current(first.id)
        memory = first.applied_to(before)
        settled = self._already_settled(candidate, before, memory)
        if settled:
            settled.action = first.action
            settled.scope = memory.scope
            return settled
        if before:
            refuse_if_fused(self._snapshot.index, before, first)
        attempt = self._inbox.records.next_attempt(candidate.hash)
        if attempt != candidate.attempt:
            candidate = replace(candidate, attempt=attempt)
        memory_id = self._applier.free_id(first) if before is None else first.id
        result = Proposal(
            candidate=candidate.id,
            id=memory_id,
            status="pending",
            action=first.action,
            scope=memory.scope,
            note=caveat(first, memory, self._entrance),
        )
        result.similar = self._similar(candidate, memory)
        if self._options.via:
            return self._land(candidate, result, self._options.via)
        if self._is_waiting(candidate) and not self._options.from_inbox:
            return self._advised(candidate, result)
        verdict = auto_approval.judge(self._snapshot, candidate, result.similar, self._revised_ids)
        if before and not before.version.startswith(first.base or ""):
            result.note = (
                f"{before.id} has changed since version {first.base}: approval will conflict."
            )
        elif verdict.policy:
            self._land(candidate, result, "policy", policy=verdict.policy)
            self._auto_approved.append(memory)
            for addition in self._additions_replaced_by(candidate, memory):
                self._supersede(addition, candidate.id)
            return result
        elif verdict.held:
            result.note = f"Held for review: {verdict.held}."
        if not self._options.from_inbox:
            self._stage(candidate, memory)
            result.changed = True
        return self._advised(candidate, result)

    def _is_waiting(self, candidate: Candidate) -> bool:
        return candidate.id in self._inbox.pending or candidate.id in self._staged

    def _stage(self, candidate: Candidate, memory: Memory) -> None:
        refuse_secrets(render_within_limits(memory).decode(), "the memory")
        self._inbox.stage(self._inbox_builder, candidate)
        self._staged[candidate.id] = None
        for addition in self._additions_replaced_by(candidate, memory):
            self._inbox_builder.put(addition.path, None, "")

    def _additions_replaced_by(self, candidate: Candidate, memory: Memory) -> list[Candidate]:
        """Return what an agent first proposed as a new memory, and now proposes as this update."""
        if not _revises(candidate) or "summary" not in candidate.changes[0].fields:
            return []
        return changed_facts.waiting_additions(self._inbox, memory)

    def _supersede(self, addition: Candidate, update_id: str) -> None:
        record = record_of(addition, "superseded", "policy")
        self._builder.put_record(replace(record, policy="corrections", superseded_by=update_id))

    def _advised(self, candidate: Candidate, result: Proposal) -> Proposal:
        """Tell an agent whose new memory waits and conflicts how to make it an update."""
        if candidate.source == "learned" and result.action == "add":
            advice = update_advice(result.similar, self._entrance)
            result.note = f"{result.note} {advice}".strip()
        return result

    def _similar(self, candidate: Candidate, memory: Memory) -> list[Similar]:
        """Find what a new statement resembles, if the caller or the policy needs to know."""
        # A fusion says nothing that the brain did not say already.
        says_more = "summary" in candidate.changes[0].fields and candidate.source != "dream"
        if not says_more or not (self._options.compare or self._has_policy):
            return []
        members = frozenset(c.id for c in candidate.changes if c.action != "add")
        similar = find_similar(self._snapshot.index, memory, members, self._auto_approved)
        return changed_facts.with_outdated(self._snapshot.index, candidate, similar)

    def _with_bases(self, candidate: Candidate) -> Candidate:
        if all(change.action == "add" for change in candidate.changes):
            return candidate
        return replace(candidate, changes=[self._with_base(c) for c in candidate.changes])

    def _with_base(self, change: Change) -> Change:
        """Give the change its memory's exact id, and a whole version as its base."""
        if change.action == "add":
            return change
        if change.base and not re.fullmatch(r"[0-9a-f]{4,40}", change.base):
            raise InputError("A base is a memory's `version`.", NextStep("read_version"))
        memory = self._snapshot.require(change.id)
        base = change.base
        if memory.version.startswith(base or ""):
            base = memory.version
        return replace(change, id=memory.id, base=base)

    def _already_settled(
        self, candidate: Candidate, before: Memory | None, memory: Memory
    ) -> Proposal | None:
        """Return the result if the brain already says this, or a person has declined it."""
        again = self._options.again
        is_single = len(candidate.changes) == 1
        if is_single and before and says_the_same(before, memory):
            change = candidate.changes[0]
            is_status = change.action == "retire" or set(change.fields) == {"status"}
            said = f"is already {before.status}" if is_status else "already says this"
            return Proposal(id=before.id, status="known", note=f"{before.id} {said}.")
        duplicate = None
        if is_single and not before:
            duplicate = self._applier.duplicate_of(memory)
        if duplicate and duplicate.status != memory.status:
            duplicate = follow_fusion(self._snapshot.index, duplicate)
        if duplicate and self._is_retired_by_policy(duplicate):
            duplicate = None  # What was true once may be true again, and no person said otherwise.
        if duplicate and (duplicate.status in ("active", memory.status) or not again):
            return duplicate_result(duplicate, candidate.changes[0], self._entrance)
        if again:
            return None
        record = self._inbox.records.declined(candidate)
        if record:
            why = f" ({record.reason})" if record.reason else ""
            fate = record.decision.replace("superseded", "approved in another form")
            note = f"This was {fate} on {record.at[:10]}{why}."
            note = advise(note, NextStep("propose_again"), self._entrance)
            return Proposal(candidate=record.candidate, id=memory.id, status="rejected", note=note)
        return None

    def _is_retired_by_policy(self, memory: Memory) -> bool:
        return (
            self._has_policy
            and memory.status == "retired"
            and auto_approval.is_untouched_by_people(self._snapshot, memory)
        )

    def _land(
        self, candidate: Candidate, result: Proposal, via: str, *, policy: str = ""
    ) -> Proposal:
        if candidate.reason:  # It goes into a record that the whole batch may share.
            check_reason(candidate.reason)
        done = self._applier.apply(candidate)
        in_batch = not self._is_waiting(candidate)
        self._approval.approve(candidate, done, via, policy=policy, in_batch=in_batch)
        result.id = done[0][1]
        result.status = "approved"
        result.changed = True
        return result


def _revises(candidate: Candidate) -> bool:
    """Whether it is an agent's new wording of a memory, or its retirement."""
    change = candidate.changes[0]
    is_reworded = change.action == "update" and "summary" in change.fields
    return candidate.source == "learned" and (is_reworded or change.action == "retire")


def _secret_note(candidate: Candidate, refusal: CyberBrainError) -> str:
    """Say which field holds the secret. A person can find that, unlike a line of our own file."""
    try:
        check_text(candidate)
    except CyberBrainError as error:
        return str(error)
    return str(refusal)
