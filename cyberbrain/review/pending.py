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
from cyberbrain.review.candidate_pairs import similar_candidates
from cyberbrain.review.changed_facts import with_outdated
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.merge import Clash, says_the_same
from cyberbrain.review.obstacles import Obstacle, obstacle_to, rebased, served_fusion
from cyberbrain.review.replacement import is_narrower
from cyberbrain.stores.base import HeadMovedError

# Comparing costs a search for each candidate, so a longer list gets it a part at a time.
_MAX_COMPARED = 5000
_CONFLICTS: dict[Obstacle, str] = {
    "": "",
    "changed": "{id} has changed since. The diff merges this into its new version.",
    "retired": "{id} has been retired since, so no agent would be served this.",
    "fused": "{id} has been fused into {fusion}, which is what agents are served.",
    "deleted": "{id} was deleted or cannot be read.",
    "id_taken": "The id {id} has been taken since. Give this memory another.",
}


@dataclass(frozen=True, kw_only=True)
class PendingChange:
    """The memory now, and as it would be. `conflict` says why the change cannot land.

    `obstacle` says the same as a keyword. If the memory has changed since, `after` merges the
    two changes, with the candidate winning any `clashes`.
    """

    action: Action
    id: str
    base: str | None
    before: Memory | None
    after: Memory | None
    diff: str
    conflict: str
    obstacle: Obstacle = ""
    clashes: list[Clash] = field(default_factory=list)
    fused_into: str = ""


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
    # The ids of the similar memories that are served in places where this one would not be.
    wider: list[str] = field(default_factory=list)
    # Whether similar memories and candidates were looked for.
    compared: bool = False

    @property
    def is_doubtful(self) -> bool:
        """Whether it cannot land as it is, or may contradict a memory or another candidate."""
        is_blocked = any(change.conflict for change in self.changes)
        return is_blocked or any(other.relation == "conflict" for other in self.similar)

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


def review(
    repository: Repository,
    prefixes: Sequence[str] | None = None,
    *,
    compare: bool = True,
    diff: bool = True,
) -> Review:
    """Return all pending candidates, or those of the named ones that are still pending.

    With `compare`, each is compared with the memories and with the rest of the inbox.
    Without `diff`, the diff of each change is left empty.
    """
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
            shown = [_as_pending(snapshot, candidate, diff) for candidate in candidates]
            if compare and 0 < len(shown) <= _MAX_COMPARED:
                shown = _compare(repository, snapshot, inbox, shown, candidates)
            return Review(snapshot.commit, shown)


def pending_memories(repository: Repository) -> dict[str, Memory]:
    """Return the memory that each pending candidate would store, by the candidate's id."""
    candidates = review(repository, compare=False, diff=False).candidates
    proposed = {one.candidate: one.changes[0].after for one in candidates}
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


def _with_diff(change: PendingChange) -> PendingChange:
    return replace(change, diff=text_diff(_rendered(change.before), _rendered(change.after)))


def _as_pending(snapshot: Snapshot, candidate: Candidate, diff: bool) -> Pending:
    changes = [_preview(snapshot, change, candidate.source) for change in candidate.changes]
    if diff:
        changes = [_with_diff(change) for change in changes]
    memory = changes[0].after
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
        similar=[],
        warnings=cue_warnings(memory) if memory else [],
        is_enrichment=is_enrichment(candidate),
    )


def _compare(
    repository: Repository,
    snapshot: Snapshot,
    inbox: Inbox,
    shown: list[Pending],
    candidates: list[Candidate],
) -> list[Pending]:
    """Return `shown`, which are the previews of `candidates`, with what each resembles."""
    others = sorted(inbox.pending.keys() - {candidate.id for candidate in candidates})
    beside = inbox.load_readable(others[:_MAX_COMPARED])
    rivals = similar_candidates(snapshot, candidates, list(beside.values()))
    pairs = repository.reporter.track(zip(shown, candidates, strict=True), "Comparing", len(shown))
    return [_with_similar(snapshot, pending, one, rivals[one.id]) for pending, one in pairs]


def _with_similar(
    snapshot: Snapshot, pending: Pending, candidate: Candidate, rivals: list[Similar]
) -> Pending:
    """Return the candidate with the memories that it resembles, and then its `rivals`."""
    memory = pending.changes[0].after
    similar = []
    wider = []
    if memory and "summary" in candidate.changes[0].fields:
        members = frozenset(change.id for change in candidate.changes if change.action != "add")
        similar = find_similar(snapshot.index, memory, members)
        similar = with_outdated(snapshot.index, candidate, similar)
        wider = [other.id for other in similar if is_narrower(memory, snapshot.require(other.id))]
    return replace(pending, similar=similar + rivals, wider=wider, compared=True)


def _preview(snapshot: Snapshot, change: Change, source: str) -> PendingChange:
    found = snapshot.index.get(change.id)
    obstacle = obstacle_to(snapshot.index, change)
    before = None
    after = None
    fusion = None
    clashes: list[Clash] = []
    if change.action == "add":
        after = replace(change, fields={"source": source} | change.fields).applied_to(None)
    elif found:
        before = snapshot.with_bodies([found])[0]
        after = change.applied_to(before)
        if obstacle == "changed" and says_the_same(before, after):
            obstacle = ""
        if obstacle:
            merged, clashes = rebased(snapshot, change, before.version)
            after = merged.applied_to(before)
            fusion = served_fusion(snapshot.index, found)
    fused_into = fusion.id if fusion else ""
    return PendingChange(
        action=change.action,
        id=change.id,
        base=change.base,
        before=before,
        after=after,
        diff="",
        conflict=_CONFLICTS[obstacle].format(id=change.id, fusion=fused_into),
        obstacle=obstacle,
        clashes=clashes,
        fused_into=fused_into,
    )
