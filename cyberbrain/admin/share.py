"""Proposes copies of memories to a mounted brain."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import product, starmap

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import stamps
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.identity import statement_hash
from cyberbrain.domain.memory import AUTHORED_KEYS, MAX_SUMMARY_LENGTH, Memory
from cyberbrain.domain.origin import headed_summary
from cyberbrain.errors import InputError
from cyberbrain.recall.project import canonical_project, without_host
from cyberbrain.recall.scope import names_project
from cyberbrain.repository import Repository
from cyberbrain.review.history import versions_of
from cyberbrain.review.human_gate import Via, check_gate, check_reason
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.review.proposals import submit, submit_many
from cyberbrain.text.terms import fold

# Each costs a remote brain a request or two.
_VERSIONS_COMPARED = 10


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
    check_owner(own, via)
    [candidate] = _candidates(own, target, [memory_id], anonymous=anonymous, reason=reason)
    return submit(target, candidate, again=again)


def propose_copies(
    own: Repository,
    target: Repository,
    ids: Sequence[str],
    *,
    anonymous: bool,
    reason: str,
    again: bool = False,
) -> list[Proposal]:
    """As `share` for several, once `check_owner` has passed. One wrong id stops them all."""
    candidates = _candidates(own, target, ids, anonymous=anonymous, reason=reason)
    return submit_many(target, candidates, again=again, compare=True)


def check_owner(own: Repository, via: Via) -> None:
    """Raise `RefusedError` unless the owner's policy accepts a decision made this way."""
    with own.snapshot() as snapshot:
        check_gate(snapshot.policy, via)


def select(own: Repository, projects: Sequence[str], tags: Sequence[str]) -> list[Memory]:
    """Return the served memories that are limited to one of the projects, or have one of the tags.

    One that applies everywhere belongs to no project.
    """
    wanted = {fold(tag.lstrip("#")) for tag in tags}
    patterns = [without_host(canonical_project(project)) for project in projects]
    today = stamps.today()

    def is_chosen(memory: Memory) -> bool:
        pairs = product(patterns, memory.projects)
        return bool(wanted & set(map(fold, memory.tags))) or any(starmap(names_project, pairs))

    with own.snapshot() as snapshot:
        chosen = filter(is_chosen, snapshot.index.memories("active"))
        return [memory for memory in chosen if (memory.expires or today) >= today]


def _candidates(
    own: Repository, target: Repository, ids: Sequence[str], *, anonymous: bool, reason: str
) -> list[Candidate]:
    check_reason(reason)
    with own.snapshot() as ours, target.snapshot() as theirs:
        memories = ours.with_bodies([ours.require(memory_id) for memory_id in dict.fromkeys(ids)])
        changes = [_change(ours, theirs, _with_heading(memory)) for memory in memories]
    proposer = "" if anonymous else stamps.person()
    return [Candidate([change], "taught", reason, proposer) for change in changes]


def _change(ours: Snapshot, theirs: Snapshot, memory: Memory) -> Change:
    if memory.status != "active":
        raise InputError(f"{memory.id} is {memory.status}. Only an active memory can be shared.")
    return _update_of_copy(ours, theirs, memory) or copy_of(memory, AUTHORED_KEYS)


def _with_heading(memory: Memory) -> Memory:
    """Put the memory's heading in its summary, since its origin is not shared."""
    summary = headed_summary(memory)
    if len(summary) <= MAX_SUMMARY_LENGTH:
        return replace(memory, summary=summary)
    return memory


def _update_of_copy(ours: Snapshot, theirs: Snapshot, memory: Memory) -> Change | None:
    """Return an update with what has changed here since an earlier version was shared.

    Fields that were edited there are kept.
    """
    copy = theirs.index.get(memory.id)
    if not copy or copy.status != "active":
        return None
    copy = theirs.with_bodies([copy])[0]
    versions = map(_with_heading, versions_of(ours, memory, _VERSIONS_COMPARED))
    shared = [old for old in versions if statement_hash(old) == statement_hash(copy)]
    changed = {}
    for key in AUTHORED_KEYS:
        there = getattr(copy, key)
        is_as_shared = any(getattr(old, key) == there for old in shared)
        if is_as_shared and getattr(memory, key) != there:
            changed[key] = getattr(memory, key)
    if changed:
        return Change.update(copy.id, changed, copy.version)
    return None


def copy_of(memory: Memory, keys: tuple[str, ...]) -> Change:
    """Return a change that adds a memory with these fields of the given one."""
    # Marked as generated, the id is kept if it is free there and changed if it is not.
    return replace(Change.add({key: getattr(memory, key) for key in keys}), generated=True)
