"""The ways in which a person can alter a candidate's changes while approving it."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import InputError
from cyberbrain.review.obstacles import rebased
from cyberbrain.review.replacement import is_narrower


def with_fields(changes: list[Change], fields: Mapping[str, Any]) -> list[Change]:
    """Return the changes, with these fields set in the first one."""
    first, *rest = changes
    if first.action == "add":
        return _edited_addition(first, rest, fields)
    if first.action == "update":
        return [Change.update(first.id, {**first.fields, **fields}, first.base), *rest]
    if fields:
        raise InputError("This candidate retires a memory, so it has no text to edit.")
    return changes


def _edited_addition(first: Change, rest: list[Change], fields: Mapping[str, Any]) -> list[Change]:
    """Edit a new memory. If it is a fusion, its originals go on pointing at it."""
    edited = first
    if fields:
        values = {**first.fields}
        if not first.generated:
            values["id"] = first.id
        edited = Change.add({**values, **fields})
    if rest and edited.generated:
        edited = replace(edited, id=first.id, generated=False)
    changes = [edited]
    for change in rest:
        if change.fields:
            changes.append(replace(change, fields={"merged_into": edited.id}))
        else:
            changes.append(change)
    return changes


def moved_onto(
    snapshot: Snapshot,
    changes: list[Change],
    base: str | None,
    keep: Collection[str],
    *,
    restore: bool,
) -> list[Change]:
    """Return the changes, with the first one moved onto the version `base`."""
    first, *rest = changes
    if restore and first.action != "update":
        raise InputError("This candidate updates no memory, so it has none to restore.")
    if restore and not base:
        base = snapshot.require(first.id).version
    if base and first.action != "add":
        first, _ = rebased(snapshot, first, base, keep)
    if restore:
        first = replace(first, fields=first.fields | {"status": "active"})
    return [first, *rest]


def retirements_of(
    snapshot: Snapshot, candidate: Candidate, replacing: Sequence[str]
) -> list[Change]:
    """Return a change that retires each memory in `replacing`, named as `ID` or `ID@VERSION`."""
    changed = {change.id for change in candidate.changes if change.action != "add"}
    retirements = []
    for named in replacing:
        memory_id, _, version = named.partition("@")
        old = snapshot.require(memory_id)
        if old.id not in changed:
            retirements.append(Change.retire(old.id, version or old.version))
    return retirements


def wider_than(snapshot: Snapshot, new: Memory, retirements: list[Change]) -> list[Memory]:
    """Return the memories to be retired that are served where `new` would not be."""
    replaced = (snapshot.require(change.id) for change in retirements)
    return [old for old in replaced if old.status == "active" and is_narrower(new, old)]
