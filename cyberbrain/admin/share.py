"""Proposes a copy of one memory to a mounted brain."""

from __future__ import annotations

from dataclasses import replace

from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.identity import statement_hash
from cyberbrain.domain.memory import AUTHORED_KEYS, MAX_SUMMARY_LENGTH, Memory
from cyberbrain.domain.origin import headed_summary
from cyberbrain.errors import InputError
from cyberbrain.repository import Repository
from cyberbrain.review.history import versions_of
from cyberbrain.review.human_gate import Via, check_gate
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.review.proposals import submit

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
    with own.snapshot() as snapshot:
        check_gate(snapshot.policy, via)
        memory = _with_heading(snapshot.with_bodies([snapshot.require(memory_id)])[0])
    if memory.status != "active":
        raise InputError(f"{memory.id} is {memory.status}. Only an active memory can be shared.")
    change = _update_of_copy(own, target, memory) or copy_of(memory, AUTHORED_KEYS)
    candidate = Candidate([change], "taught", reason)
    if anonymous:
        candidate = replace(candidate, proposed_by="")
    return submit(target, candidate, again=again)


def _with_heading(memory: Memory) -> Memory:
    """Put the memory's heading in its summary, since its origin is not shared."""
    summary = headed_summary(memory)
    if len(summary) <= MAX_SUMMARY_LENGTH:
        return replace(memory, summary=summary)
    return memory


def _update_of_copy(own: Repository, target: Repository, memory: Memory) -> Change | None:
    """Return an update with what has changed here since an earlier version was shared.

    Fields that were edited there are kept.
    """
    with target.snapshot() as snapshot:
        copy = snapshot.index.get(memory.id)
        if not copy or copy.status != "active":
            return None
        copy = snapshot.with_bodies([copy])[0]
    with own.snapshot() as snapshot:
        versions = map(_with_heading, versions_of(snapshot, memory, _VERSIONS_COMPARED))
    shared = [old for old in versions if statement_hash(old) == statement_hash(copy)]
    changed = {}
    for key in AUTHORED_KEYS:
        theirs = getattr(copy, key)
        is_as_shared = any(getattr(old, key) == theirs for old in shared)
        if is_as_shared and getattr(memory, key) != theirs:
            changed[key] = getattr(memory, key)
    if changed:
        return Change.update(copy.id, changed, copy.version)
    return None


def copy_of(memory: Memory, keys: tuple[str, ...]) -> Change:
    """Return a change that adds a memory with these fields of the given one."""
    # Marked as generated, the id is kept if it is free there and changed if it is not.
    return replace(Change.add({key: getattr(memory, key) for key in keys}), generated=True)
