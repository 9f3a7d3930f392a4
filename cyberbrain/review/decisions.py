"""A human's decisions on pending candidates. Each call is one commit, or changes nothing."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.candidate import Action, Candidate, Change
from cyberbrain.domain.decision import Decision
from cyberbrain.errors import ConflictError, NextStep, RefusedError
from cyberbrain.repository import Repository
from cyberbrain.review.applier import Applier, IdTakenError, RivalChangeError, StaleBaseError
from cyberbrain.review.candidate_edits import moved_onto, retirements_of, wider_than, with_fields
from cyberbrain.review.candidate_pairs import stated_memory
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.review.commit_records import ApprovalRecorder, record_of
from cyberbrain.review.human_gate import Via, check_gate, check_reason
from cyberbrain.review.inbox import Inbox, name_candidates
from cyberbrain.review.obstacles import obstacle_to, overtaken_fusions, served_fusion
from cyberbrain.review.proposals import check_text
from cyberbrain.review.replacement import NarrowingError, describe_narrowing
from cyberbrain.review.writer import write
from cyberbrain.text.display import plural


@dataclass(frozen=True)
class Applied:
    """One change that landed, with where its memory applies."""

    action: Action | Literal["restore", "remove"]  # The last two are a revert's.
    id: str
    scope: str
    summary: str = ""


@dataclass(frozen=True)
class Decided:
    """The result of a decision. `candidates` is empty if it only repeated an earlier one.

    `reopened` are the new ids of the candidates that a revert returned to the inbox.
    """

    commit: str
    candidates: list[str]
    changes: list[Applied]
    reopened: list[str] = field(default_factory=list)


def approve(
    repository: Repository, prefixes: Sequence[str] | None, via: Via, always: Mapping[str, bool]
) -> Decided:
    """Approve the candidates, or with None all that are pending.

    `always` switches that field of the candidates that it names. If one no longer applies, none
    lands, and `ConflictError` is raised. Only a fusion gives way to the others: it is rejected for
    now, since a dream can make it again.
    """

    def attempt(builder: CommitBuilder) -> Decided:
        inbox = _gated_inbox(builder, via)
        cids = _still_pending(inbox, prefixes, "approved")
        candidates = sorted(map(inbox.load, cids), key=lambda c: (c.proposed_at, c.id))
        set_aside = _set_aside_fusions(builder, candidates, via)
        candidates = [candidate for candidate in candidates if candidate.id not in set_aside]
        tracked = repository.reporter.track(candidates, "Approving", len(candidates))
        applier = Applier(builder)
        applier.read_ahead(candidates)
        approval = ApprovalRecorder(builder, inbox.records, repository)
        switched = {inbox.resolve(prefix): value for prefix, value in always.items()}
        changed_by: dict[str, str] = {}
        for original in tracked:
            _refuse_unserved(builder.snapshot, original.changes, original.id)
            candidate = original
            if original.id in switched and original.changes[0].action != "retire":
                changes = with_fields(original.changes, {"always": switched[original.id]})
                candidate = _superseding(
                    builder, inbox, replace(original, changes=changes), original, via
                )
            try:
                done = _apply(applier, candidate, original.id)
            except RivalChangeError as error:
                raise _rivals_error(error, changed_by[error.memory_id], original.id) from error
            changed_by.update((memory_id, original.id) for _, memory_id in done)
            approval.approve(candidate, done, via)
        decided = commit_approvals(builder, approval, [cid for cid in cids if cid not in set_aside])
        if set_aside:
            repository.reporter.warn(
                f"Left out {plural(len(set_aside), 'fusion')} of memories that have changed since. "
                "The next dream starts afresh with them."
            )
        return decided

    return write(repository, attempt)


def _set_aside_fusions(builder: CommitBuilder, batch: list[Candidate], via: Via) -> set[str]:
    """Reject for now the fusions that would hold up the rest of a batch, and return their ids."""
    fusions = overtaken_fusions(builder.snapshot.index, batch)
    if len(fusions) == len(batch):
        return set()
    for fusion in fusions:
        builder.put_record(record_of(fusion, "rejected", via, "Its memories have changed."))
    return {fusion.id for fusion in fusions}


def reject(
    repository: Repository, prefixes: Sequence[str] | None, via: Via, *, reason: str, for_now: bool
) -> Decided:
    """Reject the candidates. Unless `for_now`, the same thing is not raised again."""
    check_reason(reason)

    def attempt(builder: CommitBuilder) -> Decided:
        inbox = _gated_inbox(builder, via)
        cids = _still_pending(inbox, prefixes, "rejected")
        for cid in cids:
            record = Decision(candidate=cid, decision="rejected", via=via, reason=reason)
            with suppress(RefusedError):  # A damaged candidate can still be rejected.
                candidate = inbox.load(cid)
                record = replace(
                    record_of(candidate, "rejected", via, reason),
                    # The id of a new memory is made from its text, so that stays out too.
                    changes=[(c.action, c.id) for c in candidate.changes if c.action != "add"],
                    fingerprints=[] if for_now else [candidate.fingerprint],
                )
            builder.put_record(record)
        if not cids:
            return Decided(builder.snapshot.commit, [], [])
        builder.subject = f"Reject {name_candidates(cids)}"
        if for_now:
            builder.subject += " for now"
        return Decided(builder.commit_to_main(), cids, [])

    return write(repository, attempt)


def revise(
    repository: Repository,
    prefix: str,
    via: Via,
    *,
    fields: Mapping[str, Any],
    base: str | None,
    keep: Collection[str],
    restore: bool,
    replacing: Sequence[str],
    allow_narrowing: bool,
) -> Decided:
    """Approve an edited form of a candidate, and record the original as superseded.

    `fields` change its first memory. `base` merges that change into another version; in a clash
    the candidate wins, unless `keep` names the field. `restore` serves the memory again if it was
    retired meanwhile. The memories in `replacing` are retired in the same commit; `ID@VERSION`
    insists on a version.
    """

    def attempt(builder: CommitBuilder) -> Decided:
        inbox = _gated_inbox(builder, via)
        cid = inbox.resolve(prefix)
        if not inbox.holds(cid):
            _still_pending(inbox, [cid], repeating=None)
        original = inbox.load(cid)
        snapshot = builder.snapshot
        moved = moved_onto(snapshot, original.changes, base, keep, restore=restore)
        retirements = retirements_of(snapshot, original, replacing)
        edited = replace(original, changes=with_fields(moved, fields) + retirements)
        check_text(edited)
        if cid not in inbox.pending and _has_landed(inbox, edited):
            return Decided(builder.snapshot.commit, [], [])
        _still_pending(inbox, [cid], repeating=None)
        _refuse_unserved(snapshot, original.changes + retirements, cid, restore=restore)
        new = stated_memory(snapshot, edited)
        wider = wider_than(snapshot, new, retirements)
        if wider and not allow_narrowing:
            raise NarrowingError(new, wider[0])
        edited = _superseding(builder, inbox, edited, original, via)
        approval = ApprovalRecorder(builder, inbox.records, repository)
        approval.approve(edited, _apply(Applier(builder), edited, original.id), via)
        decided = commit_approvals(builder, approval, [edited.id])
        if via == "flag":  # At the other entrances, the person has been asked.
            for old in wider:
                repository.reporter.warn(describe_narrowing(new, old))
        return decided

    return write(repository, attempt)


def _refuse_unserved(
    snapshot: Snapshot, changes: list[Change], cid: str, *, restore: bool = False
) -> None:
    """Refuse a change that would land, but make no difference to what agents are served."""
    for change in changes:
        obstacle = obstacle_to(snapshot.index, change)
        if obstacle not in ("fused", "retired"):
            continue
        memory = snapshot.require(change.id)
        fusion = served_fusion(snapshot.index, memory)
        if fusion:
            raise ConflictError(
                f"“{memory.summary}” was fused into {fusion.id}, which is what agents are served, "
                f"so nothing was written. Candidate {cid} stays pending.",
                NextStep("change_fusion", id=fusion.id),
            )
        if not restore:
            raise ConflictError(
                f"“{memory.summary}” was retired after this update was proposed, so nothing was "
                f"written. Candidate {cid} stays pending.",
                NextStep("approve_and_restore", candidate=cid),
            )


def _rivals_error(error: RivalChangeError, first: str, second: str) -> ConflictError:
    return ConflictError(
        f"{error.problem} Nothing was written, and candidates {first} and {second} stay pending.",
        NextStep("decide_singly", candidate=first),
    )


def _superseding(
    builder: CommitBuilder, inbox: Inbox, edited: Candidate, original: Candidate, via: Via
) -> Candidate:
    """Record the original as superseded, if it differs, and return the edited form to approve."""
    if edited.hash == original.hash:
        return edited
    edited = replace(edited, attempt=inbox.records.next_attempt(edited.hash))
    # The wording that the person changed is not raised again.
    reworded = list({original.fingerprint} - {edited.fingerprint})
    record = record_of(original, "superseded", via)
    builder.put_record(replace(record, superseded_by=edited.id, fingerprints=reworded))
    return edited


def _has_landed(inbox: Inbox, candidate: Candidate) -> bool:
    records = inbox.records.load(inbox.records.starting(f"{candidate.hash}-"))
    return any(record.decision == "approved" for record in records)


def _gated_inbox(builder: CommitBuilder, via: Via) -> Inbox:
    check_gate(builder.snapshot.policy, via)
    builder.snapshot.store.expect(builder.snapshot.commit)  # The decision will be built on it.
    return Inbox(builder.snapshot)


def _still_pending(
    inbox: Inbox, prefixes: Sequence[str] | None, repeating: str | None
) -> list[str]:
    """Return the ids of the named candidates that are pending.

    Raises `ConflictError` if one was decided, unless its decision is the one in `repeating`.
    """
    if prefixes is None:
        cids = list(inbox.pending)
    else:
        cids = list(dict.fromkeys(map(inbox.resolve, prefixes)))
    decided = inbox.records.existing(cid for cid in cids if cid not in inbox.pending)
    for record in inbox.records.load(decided):
        if record.decision != repeating:
            step = NextStep("change_landed")
            if record.decision == "rejected":
                step = NextStep("reopen_candidate")
            raise ConflictError(
                f"Candidate {record.candidate} was already {record.decision} by {record.by} on "
                f"{record.at[:10]}, so nothing was written.",
                step,
            )
    pending = [cid for cid in cids if cid in inbox.pending]
    inbox.read_ahead(pending)
    return pending


def _apply(applier: Applier, candidate: Candidate, pending_id: str) -> list[tuple[Action, str]]:
    """Stage the candidate. A conflict names the pending one, and how to resolve it."""
    stays = f"Candidate {pending_id} stays pending."
    try:
        return applier.apply(candidate)
    except StaleBaseError as error:
        step = NextStep("approve_on_version", candidate=pending_id, version=error.version[:12])
        if len(candidate.changes) > 1:
            step = NextStep("replace_candidate", candidate=pending_id)
        raise ConflictError(error.problem + stays, step) from error
    except IdTakenError as error:
        step = NextStep("approve_with_id", candidate=pending_id)
        raise ConflictError(f"{error.problem} {stays}", step) from error


def commit_approvals(
    builder: CommitBuilder, approval: ApprovalRecorder, cids: list[str]
) -> Decided:
    """Commit what was approved, and report it as the decision on these candidates."""
    if not approval.has_changes:
        return Decided(builder.snapshot.commit, [], [])
    commit, _ = approval.commit()
    # The index has moved with the commit, so it shows the memories as they landed.
    changes = []
    for action, memory_id in approval.done:
        memory = builder.snapshot.require(memory_id)
        changes.append(Applied(action, memory_id, memory.scope, memory.summary))
    return Decided(commit, cids, changes)
