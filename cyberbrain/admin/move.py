"""Carries a whole brain to another store."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass

from cyberbrain.admin.init import holds_brain
from cyberbrain.admin.share import copy_of
from cyberbrain.catalog.snapshot import Snapshot, describe_problems
from cyberbrain.domain import repo_paths
from cyberbrain.domain.candidate import Candidate
from cyberbrain.domain.memory import AUTHORED_KEYS
from cyberbrain.errors import ConflictError
from cyberbrain.repository import Repository
from cyberbrain.review.human_gate import Via, check_gate
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.pending import load_pending
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.review.proposals import submit_many
from cyberbrain.stores.branch_copy import transfer


@dataclass(frozen=True, kw_only=True)
class Moved:
    """The result of a move. With `history`, the whole repository was carried.

    Otherwise the target already held a brain, and `proposed` counts the candidates raised there.
    If it `was_identical` beforehand, it may be the same repository under another name.
    """

    location: str
    previous: str
    commit: str
    history: bool
    proposed: int = 0
    known: int = 0
    left_behind: int = 0
    was_identical: bool = False


def move(own: Repository, target: Repository, via: Via, *, create: bool) -> Moved:
    """Carry the brain to `target`. The source is only read."""
    with own.snapshot() as snapshot:
        check_gate(snapshot.policy, via)
    target.store.prepare(create=create)
    statuses = None
    with own.store.writing():
        was_identical = target.store.head() == own.store.head()
        try:
            commit = transfer(own.store, target.store, [repo_paths.INBOX_BRANCH])
        except ConflictError:
            if not holds_brain(target.store):
                raise
            statuses = Counter(proposal.status for proposal in _propose_all(own, target))
            commit = target.head()
    counts = statuses or Counter()
    return Moved(
        location=target.store.location,
        previous=own.store.location,
        commit=commit,
        history=statuses is None,
        proposed=counts["pending"] + counts["approved"],
        known=counts["known"],
        left_behind=counts["skipped"] + counts["rejected"],
        was_identical=was_identical,
    )


def _propose_all(own: Repository, target: Repository) -> list[Proposal]:
    """Propose every memory and pending candidate to `target`, and warn of what is left behind."""
    reason = "Moved from another brain."
    keys = (*AUTHORED_KEYS, "origin", "origin_hash", "created", "source")
    with own.snapshot() as snapshot:
        memories = snapshot.with_bodies(list(snapshot.index.memories()))
        unreadable = [
            describe_problems(None, row)
            for served, row in snapshot.index.problem_rows()
            if not served
        ]
        inbox = Inbox(snapshot)
        waiting = load_pending(own, inbox, list(inbox.pending))
    candidates = [Candidate([copy_of(memory, keys)], "taught", reason) for memory in memories]
    with target.snapshot() as snapshot:
        mismatched = [one for one in waiting if not _has_same_bases(snapshot, one)]
    proposals = submit_many(target, candidates + [one for one in waiting if one not in mismatched])
    note = "It changes a memory that is not the same there."
    proposals += (
        Proposal(id=f"candidate {one.id}", status="skipped", note=note) for one in mismatched
    )
    proposals += (Proposal(id="a file", status="skipped", note=why) for why in unreadable)
    for proposal in proposals:
        if proposal.status in ("skipped", "rejected"):
            why = proposal.note
            if proposal.status == "rejected":
                why = "It was declined there before."
            own.reporter.warn(f"Left {proposal.id} behind in {own.store.location}. {why}")
    return proposals


def _has_same_bases(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether the memories that the candidate changes are at its base versions there.

    In another brain, the same id may belong to an unrelated memory.
    """
    changed = ((c, snapshot.index.get(c.id)) for c in candidate.changes if c.action != "add")
    return all(memory and memory.version == change.base for change, memory in changed)
