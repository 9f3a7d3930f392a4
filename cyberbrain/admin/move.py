"""Takes memories from one brain to another: `share`, and `move`."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, replace

from cyberbrain.admin.init import holds_brain
from cyberbrain.catalog.snapshot import Snapshot, describe_problems
from cyberbrain.domain import repo_paths
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.identity import statement_hash
from cyberbrain.domain.memory import AUTHORED_KEYS, MAX_SUMMARY_LENGTH, Memory
from cyberbrain.domain.origin import headed_summary
from cyberbrain.errors import ConflictError, InputError
from cyberbrain.repository import Repository
from cyberbrain.review.history import versions_of
from cyberbrain.review.human_gate import Via, check_gate
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.pending import load_pending
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.review.proposals import submit, submit_many
from cyberbrain.stores.branch_copy import transfer

# Each costs a remote brain a request or two.
_VERSIONS_COMPARED = 10


@dataclass(frozen=True, kw_only=True)
class Moved:
    """With `history`, the whole repository was carried. Otherwise the target already held a
    brain, and `proposed` counts the candidates that were raised there. If it `was_identical`
    beforehand, it may be the same repository under another name."""

    location: str
    previous: str
    commit: str
    history: bool
    proposed: int = 0
    known: int = 0
    left_behind: int = 0
    was_identical: bool = False


def share(
    own: Repository,
    target: Repository,
    memory_id: str,
    via: Via,
    *,
    anonymous: bool,
    reason: str,
    again: bool,
) -> Proposal:
    """Propose a copy. Where it came from on this machine, and its use here, stay behind."""
    with own.snapshot() as snapshot:
        check_gate(snapshot.policy, via)
        memory = _standing_alone(snapshot.with_bodies([snapshot.require(memory_id)])[0])
    if memory.status != "active":
        raise InputError(f"{memory.id} is {memory.status}. Only an active memory can be shared.")
    change = _update_of_copy(own, target, memory) or _copy(memory, AUTHORED_KEYS)
    candidate = Candidate([change], "taught", reason)
    return submit(
        target, replace(candidate, proposed_by="") if anonymous else candidate, again=again
    )


def move(own: Repository, target: Repository, via: Via, *, create: bool) -> Moved:
    """Carry the brain to `target`. The source is only read."""
    with own.snapshot() as snapshot:
        check_gate(snapshot.policy, via)
    target.store.prepare(create=create)
    statuses = None
    with own.store.writing():
        was_identical = target.store.head() == own.store.head()
        try:
            transfer(own.store, target.store, [repo_paths.INBOX_BRANCH])
        except ConflictError:
            if not holds_brain(target.store):
                raise
            statuses = Counter(proposal.status for proposal in _propose_all(own, target))
    counts = statuses or Counter()
    return Moved(
        location=target.store.location,
        previous=own.store.location,
        commit=target.head(),
        history=statuses is None,
        proposed=counts["pending"] + counts["approved"],
        known=counts["known"],
        left_behind=counts["skipped"] + counts["rejected"],
        was_identical=was_identical,
    )


def _standing_alone(memory: Memory) -> Memory:
    """Its origin stays behind, so the heading that limits it must go with its words."""
    summary = headed_summary(memory)
    return replace(memory, summary=summary) if len(summary) <= MAX_SUMMARY_LENGTH else memory


def _update_of_copy(own: Repository, target: Repository, memory: Memory) -> Change | None:
    """What has changed here since an earlier version was shared. Edits made there are kept."""
    with target.snapshot() as snapshot:
        if not (copy := snapshot.index.get(memory.id)) or copy.status != "active":
            return None
        copy = snapshot.with_bodies([copy])[0]
    with own.snapshot() as snapshot:
        versions = map(_standing_alone, versions_of(snapshot, memory, _VERSIONS_COMPARED))
    shared = [old for old in versions if statement_hash(old) == statement_hash(copy)]
    changed = {
        key: getattr(memory, key)
        for key in AUTHORED_KEYS
        if any(getattr(old, key) == getattr(copy, key) != getattr(memory, key) for old in shared)
    }
    return Change.update(copy.id, changed, copy.version) if changed else None


def _propose_all(own: Repository, target: Repository) -> list[Proposal]:
    reason = "Moved from another brain."
    keys = (*AUTHORED_KEYS, "origin", "origin_hash", "created", "source")
    with own.snapshot() as snapshot:
        memories = snapshot.with_bodies(list(snapshot.index.memories()))
        amiss = [
            describe_problems(None, row)
            for served, row in snapshot.index.problem_rows()
            if not served
        ]
        inbox = Inbox(snapshot)
        waiting = load_pending(own, inbox, list(inbox.pending))
    candidates = [Candidate([_copy(memory, keys)], "taught", reason) for memory in memories]
    with target.snapshot() as snapshot:
        strays = [one for one in waiting if not _finds_its_base(snapshot, one)]
    proposals = submit_many(target, candidates + [one for one in waiting if one not in strays])
    note = "It changes a memory that is not the same there."
    proposals += (Proposal(id=f"candidate {one.id}", status="skipped", note=note) for one in strays)
    proposals += (Proposal(id="a file", status="skipped", note=why) for why in amiss)
    for proposal in proposals:
        if proposal.status in ("skipped", "rejected"):
            why = proposal.note if proposal.status == "skipped" else "It was declined there before."
            own.reporter.warn(f"Left {proposal.id} behind in {own.store.location}. {why}")
    return proposals


def _finds_its_base(snapshot: Snapshot, candidate: Candidate) -> bool:
    """In another brain, the same id may belong to an unrelated memory."""
    changed = ((c, snapshot.index.get(c.id)) for c in candidate.changes if c.action != "add")
    return all(memory and memory.version == change.base for change, memory in changed)


def _copy(memory: Memory, keys: tuple[str, ...]) -> Change:
    # Marked as generated, the id is kept if it is free there and changed if it is not.
    return replace(Change.add({key: getattr(memory, key) for key in keys}), generated=True)
