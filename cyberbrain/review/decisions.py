"""A human's decisions on pending candidates. Each call is one commit, or changes nothing."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.decision import Decision
from cyberbrain.errors import ConflictError, InputError, NextStep, RefusedError
from cyberbrain.repository import Repository
from cyberbrain.review.applier import Applier, IdTakenError, StaleBaseError
from cyberbrain.review.commit_builder import Draft
from cyberbrain.review.commit_records import Approval, record_of
from cyberbrain.review.human_gate import Via, check_gate, check_reason
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.proposals import check_text
from cyberbrain.review.writer import write
from cyberbrain.text.display import plural


@dataclass(frozen=True)
class Applied:
    """One change that landed, with where its memory applies."""

    action: str
    id: str
    scope: str


@dataclass(frozen=True)
class Decided:
    """`candidates` are those that this call decided: none, if it only repeated a decision."""

    commit: str
    candidates: list[str]
    changes: list[Applied]


def approve(repository: Repository, prefixes: Sequence[str] | None, via: Via) -> Decided:
    """None means all that are pending. If one no longer applies, none lands: `ConflictError`."""

    def attempt(draft: Draft) -> Decided:
        inbox = _open(draft, via)
        cids = _undecided(inbox, prefixes, "approved")
        candidates = sorted(map(inbox.load, cids), key=lambda c: (c.proposed_at, c.id))
        tracked = repository.reporter.track(candidates, "Approving", len(candidates))
        applier = Applier(draft)
        applier.read_ahead(candidates)
        approval = Approval(draft, inbox.records, repository)
        for candidate in tracked:
            approval.approve(candidate, _apply(applier, candidate, candidate.id), via)
        return _landed(draft, approval, cids)

    return write(repository, attempt)


def reject(
    repository: Repository, prefixes: Sequence[str] | None, via: Via, *, reason: str, for_now: bool
) -> Decided:
    """Unless `for_now`, the same thing is not raised again."""
    check_reason(reason)

    def attempt(draft: Draft) -> Decided:
        inbox = _open(draft, via)
        cids = _undecided(inbox, prefixes, "rejected")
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
            draft.put_record(record)
        if not cids:
            return Decided(draft.snapshot.commit, [], [])
        draft.subject = f"Reject {cids[0] if len(cids) == 1 else plural(len(cids), 'candidate')}"
        return Decided(draft.commit_to_main(), cids, [])

    return write(repository, attempt)


def revise(
    repository: Repository,
    prefix: str,
    via: Via,
    *,
    fields: Mapping[str, Any],
    base: str | None,
    replacing: Sequence[str],
) -> Decided:
    """Approve an edited form of a candidate, and record the original as superseded.

    `fields` change its first memory. `base` moves that change onto another version. The memories
    in `replacing` are retired in the same commit; `ID@VERSION` insists on a version.
    """

    def attempt(draft: Draft) -> Decided:
        inbox = _open(draft, via)
        if not inbox.holds(cid := inbox.resolve(prefix)):
            _undecided(inbox, [cid], agreeing=None)
        original = inbox.load(cid)
        changes = _edited(original.changes, fields, base) + _retirements(draft, original, replacing)
        edited = replace(original, changes=changes)
        check_text(edited)
        if cid not in inbox.pending and _has_landed(inbox, edited):
            return Decided(draft.snapshot.commit, [], [])
        _undecided(inbox, [cid], agreeing=None)
        if edited.hash != original.hash:
            edited = replace(edited, attempt=inbox.records.next_attempt(edited.hash))
            # The wording that the person changed is not raised again.
            reworded = list({original.fingerprint} - {edited.fingerprint})
            record = record_of(original, "superseded", via)
            draft.put_record(replace(record, superseded_by=edited.id, fingerprints=reworded))
        approval = Approval(draft, inbox.records, repository)
        approval.approve(edited, _apply(Applier(draft), edited, original.id), via)
        return _landed(draft, approval, [edited.id])

    return write(repository, attempt)


def _retirements(draft: Draft, candidate: Candidate, replacing: Sequence[str]) -> list[Change]:
    changed = {change.id for change in candidate.changes if change.action != "add"}
    named = (one.partition("@") for one in replacing)
    versions = ((draft.snapshot.require(memory_id), version) for memory_id, _, version in named)
    return [
        Change.retire(old.id, base or old.version)
        for old, base in versions
        if old.id not in changed
    ]


def _has_landed(inbox: Inbox, candidate: Candidate) -> bool:
    records = inbox.records.load(inbox.records.starting(f"{candidate.hash}-"))
    return any(record.decision == "approved" for record in records)


def _open(draft: Draft, via: Via) -> Inbox:
    check_gate(draft.snapshot.policy, via)
    return Inbox(draft.snapshot)


def _undecided(inbox: Inbox, prefixes: Sequence[str] | None, agreeing: str | None) -> list[str]:
    """The pending ones. Repeating a decision is harmless; contradicting one is a conflict."""
    cids = list(inbox.pending if prefixes is None else dict.fromkeys(map(inbox.resolve, prefixes)))
    decided = inbox.records.existing(cid for cid in cids if cid not in inbox.pending)
    for record in inbox.records.load(decided):
        if record.decision != agreeing:
            step = NextStep("change_landed")
            if record.decision == "rejected":
                step = NextStep("propose_again")
            raise ConflictError(
                f"Candidate {record.candidate} was already {record.decision} by {record.by} on "
                f"{record.at[:10]}, so nothing was written.",
                step,
            )
    pending = [cid for cid in cids if cid in inbox.pending]
    inbox.read_ahead(pending)
    return pending


def _edited(changes: list[Change], fields: Mapping[str, Any], base: str | None) -> list[Change]:
    first, *rest = changes
    if first.action == "add":
        kept_id = {} if first.generated else {"id": first.id}
        edited = Change.add({**first.fields, **kept_id, **fields}) if fields else first
        if rest and edited.generated:
            edited = replace(edited, id=first.id, generated=False)
        merged = {"merged_into": edited.id}
        return [edited, *(replace(c, fields=merged) if c.fields else c for c in rest)]
    if first.action == "update":
        return [Change.update(first.id, {**first.fields, **fields}, base or first.base), *rest]
    if fields:
        raise InputError("This candidate retires a memory, so it has no text to edit.")
    return [replace(first, base=base or first.base), *rest]


def _apply(applier: Applier, candidate: Candidate, pending_id: str) -> list[tuple[str, str]]:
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


def _landed(draft: Draft, approval: Approval, cids: list[str]) -> Decided:
    if not approval.has_changes:
        return Decided(draft.snapshot.commit, [], [])
    commit, _ = approval.commit()
    # The index has moved with the commit, so it shows the memories as they landed.
    scopes = (draft.snapshot.require(memory_id).scope for _, memory_id in approval.done)
    changes = [Applied(*done, scope) for done, scope in zip(approval.done, scopes, strict=True)]
    return Decided(commit, cids, changes)
