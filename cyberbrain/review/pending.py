"""What awaits review, with the diffs and similar memories that a person needs to judge it."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import islice

from cyberbrain import log
from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.broad_cues import cue_warnings
from cyberbrain.domain.candidate import Action, Candidate, Change
from cyberbrain.domain.codec import render_memory
from cyberbrain.domain.enrichment import is_enrichment
from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import file_of
from cyberbrain.errors import RefusedError
from cyberbrain.recall.similar import Similar, find_similar
from cyberbrain.repository import Repository
from cyberbrain.review.candidate_pairs import similar_pairs
from cyberbrain.review.inbox import Inbox
from cyberbrain.stores.base import HeadMovedError

# Comparing costs a search for each candidate, so a longer list gets it one candidate at a time.
_MAX_COMPARED = 200
# So many other candidates are read, to compare them with the ones that were asked for.
_MAX_READ_BESIDE = 500


@dataclass(frozen=True, kw_only=True)
class PendingChange:
    """The memory now, and as it would be. `conflict` says why the change cannot land."""

    action: Action
    id: str
    base: str | None
    before: Memory | None
    after: Memory | None
    diff: str
    conflict: str


@dataclass(frozen=True, kw_only=True)
class Pending:
    """A candidate in the inbox. `project` is where it was proposed; `scope` is where it applies."""

    candidate: str
    summary: str
    source: str
    scope: str
    origin: str | None
    reason: str
    proposed_by: str
    agent: str
    project: str
    proposed_at: str
    changes: list[PendingChange]
    similar: list[Similar]
    # Such as a cue that would fire all the time.
    warnings: list[str] = field(default_factory=list)
    # Whether `enrich` raised it, so that it only adds triggers, cues and steps.
    is_enrichment: bool = False

    @property
    def file(self) -> str:
        """The file that it was imported from, or "" if it came another way."""
        # An update keeps the origin of the memory that it changes, whoever proposes it.
        if self.source != "document":
            return ""
        return file_of(self.origin)


@dataclass(frozen=True)
class Review:
    """Candidates, oldest first, as they stand against `commit`."""

    commit: str
    candidates: list[Pending]


def review(repository: Repository, prefixes: Sequence[str] | None = None) -> Review:
    """Return all pending candidates, or those of the named ones that are still pending."""
    while True:
        with repository.snapshot() as snapshot:
            inbox = Inbox(snapshot)
            named = list(inbox.pending)
            if prefixes is not None:
                try:
                    named = [inbox.resolve(prefix) for prefix in prefixes]
                except HeadMovedError:
                    log.debug(__name__, "the head moved, so the inbox is read again")
                    continue
            waiting = [cid for cid in named if cid in inbox.pending]
            candidates = load_pending(repository, inbox, waiting)
            _read_ahead(snapshot, candidates)
            compare = len(candidates) <= _MAX_COMPARED
            shown = [_as_pending(snapshot, candidate, compare) for candidate in candidates]
            others = sorted(set(inbox.pending) - set(waiting))
            if any(pending.file for pending in shown) and len(others) <= _MAX_READ_BESIDE:
                candidates += load_pending(repository, inbox, others)
            _relate(snapshot, shown, candidates)
            return Review(snapshot.commit, shown)


def _relate(snapshot: Snapshot, shown: list[Pending], candidates: list[Candidate]) -> None:
    """Add to each imported one of `shown` the imported `candidates` that are similar to it."""
    worded = [
        (candidate.id, candidate.changes[0])
        for candidate in candidates
        if candidate.source == "document" and "summary" in candidate.changes[0].fields
    ]
    memories = [
        change.applied_to(None if change.action == "add" else snapshot.index.get(change.id))
        for _, change in worded
    ]
    by_id = {pending.candidate: pending for pending in shown}
    for first, second, relation in similar_pairs(memories):
        for ours, theirs in ((first, second), (second, first)):
            pending = by_id.get(worded[ours][0])
            if pending:
                other = Similar(worded[theirs][0], relation, memories[theirs].summary, "", True)
                pending.similar.append(other)


def pending_memories(repository: Repository) -> dict[str, Memory]:
    """Return the memory that each pending candidate would store, by the candidate's id."""
    proposed = {one.candidate: one.changes[0].after for one in review(repository).candidates}
    return {name: memory for name, memory in proposed.items() if memory}


def text_diff(before: str, after: str) -> str:
    """Return a unified diff without file headers."""
    diff = difflib.unified_diff(_lines(before), _lines(after), lineterm="", n=20)
    # The first three lines name the two files and the first hunk.
    return "\n".join(islice(diff, 3, None))


def load_pending(repository: Repository, inbox: Inbox, cids: list[str]) -> list[Candidate]:
    """Load candidates, oldest first. A damaged one is left out, with a warning."""
    inbox.read_ahead(cids)
    candidates = []
    for cid in cids:
        try:
            candidates.append(inbox.load(cid))
        except RefusedError as error:
            repository.reporter.warn(error.explain(repository.reporter.entrance))
    return sorted(candidates, key=lambda candidate: (candidate.proposed_at, candidate.id))


def _lines(text: str) -> list[str]:
    if not text:
        return []
    # Not `splitlines`, which would hide U+2028 and its like from the reviewer.
    return text.removesuffix("\n").split("\n")


def _read_ahead(snapshot: Snapshot, candidates: list[Candidate]) -> None:
    """Fetch in one go the bodies of the memories that these candidates change."""
    ids = [c.id for candidate in candidates for c in candidate.changes if c.action != "add"]
    snapshot.with_bodies([memory for memory in map(snapshot.index.get, ids) if memory])


def _rendered(memory: Memory | None) -> str:
    if memory:
        return render_memory(memory)
    return ""


def _as_pending(snapshot: Snapshot, candidate: Candidate, compare: bool) -> Pending:
    changes = [_preview(snapshot, change, candidate.source) for change in candidate.changes]
    memory = changes[0].after
    similar = []
    if compare and memory and "summary" in candidate.changes[0].fields:
        members = frozenset(change.id for change in changes if change.action != "add")
        similar = find_similar(snapshot.index, memory, members)
    return Pending(
        candidate=candidate.id,
        summary=memory.summary if memory else changes[0].id,
        source=candidate.source,
        scope=memory.scope if memory else "",
        origin=memory.origin if memory else None,
        reason=candidate.reason,
        proposed_by=candidate.proposed_by,
        agent=candidate.agent,
        project=candidate.project,
        proposed_at=candidate.proposed_at,
        changes=changes,
        similar=similar,
        warnings=cue_warnings(memory) if memory else [],
        is_enrichment=is_enrichment(candidate),
    )


def _preview(snapshot: Snapshot, change: Change, source: str) -> PendingChange:
    found = snapshot.index.get(change.id)
    before = None
    after = None
    conflict = ""
    if change.action == "add":
        after = replace(change.applied_to(None), source=change.fields.get("source", source))
        if found and not change.generated:
            conflict = f"The id {change.id} has been taken since. Give this memory another."
    elif found:
        before = snapshot.with_bodies([found])[0]
        after = change.applied_to(before)
        if not before.version.startswith(change.base or "-"):
            conflict = f"{change.id} has changed since. The diff is against its new version."
    else:
        conflict = f"{change.id} was deleted or cannot be read."
    return PendingChange(
        action=change.action,
        id=change.id,
        base=change.base,
        before=before,
        after=after,
        diff=text_diff(_rendered(before), _rendered(after)),
        conflict=conflict,
    )
