"""Merges two changes to one version of a memory, field by field and line by line."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass
from difflib import SequenceMatcher
from typing import Any, NamedTuple

from cyberbrain.domain.candidate import Change
from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.memory import AUTHORED_KEYS, Fields, Memory

# An empty one of these means "everywhere", so merging two removals could widen the scope.
_SCOPE_KEYS = ("agents", "projects", "folders")


@dataclass(frozen=True)
class Clash:
    """A field that two changes set differently. Of a body, it holds only the lines in dispute."""

    field: str
    current: str
    proposed: str


class Merge(NamedTuple):
    fields: Fields
    clashes: list[Clash]


class _Edit(NamedTuple):
    """One side's `lines`, in the place of the base's lines from `start` up to `end`."""

    start: int
    end: int
    is_proposed: bool
    lines: list[str]


def says_the_same(a: Memory, b: Memory) -> bool:
    return (a.header(), a.body) == (b.header(), b.body)


def merge_update(
    fields: Fields, base: Memory | None, current: Memory, keep: Collection[str] = ()
) -> Merge:
    """Carry an update's fields from `base` over to `current`, keeping what changed in between.

    Where the two clash the update wins, except in the fields that `keep` names. If the base is
    unknown, every difference is a clash.
    """
    merged: Fields = {}
    clashes = []
    for key, proposed in fields.items():
        now = getattr(current, key)
        was = getattr(base, key, None)
        clash = None
        if now == proposed or (base and now == was):
            merged[key] = proposed
        elif base and proposed == was:
            merged[key] = now
        elif base and key == "body":
            merged[key], clash = _merge_body(base.body, now, proposed, keep_current=key in keep)
        elif isinstance(was, list) and key not in _SCOPE_KEYS:
            merged[key] = clean_field(key, _merge_list(was, now, proposed))
        else:
            merged[key] = now if key in keep else proposed
            clash = Clash(key, _as_text(now), _as_text(proposed))
        if clash and key in AUTHORED_KEYS:
            clashes.append(clash)
    return Merge(merged, clashes)


def combine(change: Change, base: Memory, changed: Memory) -> Memory | None:
    """Apply a change to what another change made of the same `base`. None means that they clash."""
    if changed.status != base.status or change.action != "update":
        is_repeat = says_the_same(change.applied_to(base), changed)
        return changed if is_repeat else None
    merge = merge_update(change.fields, base, changed)
    if merge.clashes:
        return None
    return Change("update", change.id, merge.fields).applied_to(changed)


def _merge_list(was: list[str], now: list[str], proposed: list[str]) -> list[str]:
    kept = [item for item in now if item in proposed or item not in was]
    return kept + [item for item in proposed if item not in was]


def _merge_body(
    was: str, now: str, proposed: str, *, keep_current: bool
) -> tuple[str, Clash | None]:
    base = _lines(was)
    edits = [*_edits(base, now, is_proposed=False), *_edits(base, proposed, is_proposed=True)]
    merged: list[str] = []
    disputed_now = []
    disputed_proposed = []
    position = 0
    for group in _overlapping(edits):
        start = group[0].start
        end = max(edit.end for edit in group)
        ours = _applied(base, start, end, [edit for edit in group if not edit.is_proposed])
        theirs = _applied(base, start, end, [edit for edit in group if edit.is_proposed])
        merged += base[position:start]
        position = end
        if base[start:end] == ours or _starts_with(theirs, ours):
            merged += theirs
        elif base[start:end] == theirs or ours == theirs:
            merged += ours
        elif start == end:  # Both only added lines here.
            merged += ours + theirs
        else:
            merged += ours if keep_current else theirs
            disputed_now.append("\n".join(ours))
            disputed_proposed.append("\n".join(theirs))
    text = "\n".join(merged + base[position:])
    if not disputed_now:
        return text, None
    return text, Clash("body", "\n⋯\n".join(disputed_now), "\n⋯\n".join(disputed_proposed))


def _starts_with(lines: list[str], start: list[str]) -> bool:
    return bool(start) and lines[: len(start)] == start


def _lines(text: str) -> list[str]:
    return text.split("\n") if text else []


def _edits(base: list[str], text: str, *, is_proposed: bool) -> Iterator[_Edit]:
    lines = _lines(text)
    for tag, start, end, first, last in SequenceMatcher(None, base, lines).get_opcodes():
        if tag != "equal":
            yield _Edit(start, end, is_proposed, lines[first:last])


def _overlapping(edits: list[_Edit]) -> list[list[_Edit]]:
    """Group the edits that touch the same lines of the base, or add lines at the same place."""
    groups: list[list[_Edit]] = []
    end = -1
    for edit in sorted(edits):
        is_same_place = bool(groups) and groups[-1][0].start == edit.end
        if edit.start < end or is_same_place:
            groups[-1].append(edit)
        else:
            groups.append([edit])
        end = max(end, edit.end)
    return groups


def _applied(base: list[str], start: int, end: int, edits: list[_Edit]) -> list[str]:
    """Return a stretch of the base, with one side's edits to it."""
    lines: list[str] = []
    for edit in edits:
        lines += base[start : edit.start] + edit.lines
        start = edit.end
    return lines + base[start:end]


def _as_text(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(value)
    return "" if value is None else str(value)
