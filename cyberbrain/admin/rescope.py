"""Moves every memory of one project to another name, in one commit."""

from __future__ import annotations

from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.memory import Fields, Memory
from cyberbrain.errors import InputError, NotFoundError
from cyberbrain.importers.item import Stamp, as_imported
from cyberbrain.importers.source_file import place_hash
from cyberbrain.repository import Repository
from cyberbrain.review.applier import Applier
from cyberbrain.review.candidate_builder import named_fields
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.review.commit_records import ApprovalRecorder
from cyberbrain.review.decision_lookup import DecisionLookup
from cyberbrain.review.decisions import Decided, commit_approvals
from cyberbrain.review.human_gate import Via, check_gate
from cyberbrain.review.writer import write
from cyberbrain.text.terms import fold


def rescope(repository: Repository, old: str, new: str, via: Via, *, keep: bool) -> Decided:
    """Put `new` in the place of `old` in each memory's projects; with `keep`, beside it.

    Raises `NotFoundError` if no memory names `old`.
    """
    names = named_fields(None, {"projects": [old, new]})["projects"]
    if len(set(map(fold, names))) != 2 or len(names) != 2:
        raise InputError("Give two different projects: the old name, and the new one.")
    old, new = names

    def attempt(builder: CommitBuilder) -> Decided:
        snapshot = builder.snapshot
        check_gate(snapshot.policy, via)
        named = [m for m in snapshot.index.memories(None) if fold(old) in map(fold, m.projects)]
        if not named:
            raise NotFoundError(f"No memory names the project {old}. Check its spelling.")
        changes = [_moved(memory, old, new, keep=keep) for memory in snapshot.with_bodies(named)]
        reason = f"Rescope from {old} to {new}"
        decisions = DecisionLookup(snapshot)
        applier = Applier(builder)
        approval = ApprovalRecorder(builder, decisions, repository)
        candidates = [Candidate([change], "taught", reason) for change in changes if change]
        applier.read_ahead(candidates)
        for candidate in candidates:
            approval.approve(candidate, applier.apply(candidate), via, in_batch=True)
        return commit_approvals(builder, approval, [candidate.id for candidate in candidates])

    return write(repository, attempt)


def _moved(memory: Memory, old: str, new: str, *, keep: bool) -> Change | None:
    projects = [name for name in memory.projects if keep or fold(name) != fold(old)]
    if fold(new) not in map(fold, projects):
        projects.append(new)
    if projects == memory.projects:
        return None
    fields: Fields = {"projects": projects}
    if memory.origin_hash and not keep:
        fields["origin_hash"] = str(_restamped(memory, fields, old, new))
    return Change.update(memory.id, fields, memory.version)


def _restamped(memory: Memory, fields: Fields, old: str, new: str) -> Stamp:
    """Return the stamp that an import under the new name would know the memory by."""
    stamp = Stamp.of(memory)
    places = {
        place_hash(old, ""): place_hash(new, ""),
        place_hash(old, old): place_hash(new, new),
        place_hash("~", old): place_hash("~", new),
    }
    imported = as_imported(memory)
    if imported:
        stamp = stamp.rewritten(imported, fields)
    return stamp._replace(place=places.get(stamp.place, stamp.place))
