"""Pairs a file's items with the memories that an earlier import made from it."""

from __future__ import annotations

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from cyberbrain.catalog.index import Index
from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import file_of
from cyberbrain.importers.item import ImportItem, Stamp, as_distilled, stated_hash
from cyberbrain.importers.source_file import SourceFile
from cyberbrain.text.likeness import relation, similarity

_ALIKE = 0.5
_ALIKE_UNDER_ONE_HEADING = 0.3
# Beyond this many pairs a file has been replaced rather than edited.
_MAX_COMPARISONS = 250_000


@dataclass
class Matches:
    unchanged: list[tuple[ImportItem, Memory]] = field(default_factory=list)
    changed: list[tuple[ImportItem, Memory]] = field(default_factory=list)
    new: list[ImportItem] = field(default_factory=list)
    gone: list[Memory] = field(default_factory=list)


def imported_from(index: Index, source: SourceFile) -> list[Memory]:
    """Memories of any status whose origin has this file's name, wherever that file was."""
    found = index.from_origin(source.origin)
    return [m for m in found if file_of(m.origin) == source.origin]


def match(index: Index, source: SourceFile, items: list[ImportItem]) -> Matches:
    """Also sets each item's `read`."""
    for item in items:
        item.read = item.read or stated_hash(item.fields)
    earlier = imported_from(index, source)
    # A memory that is served speaks for any retired one of the same text.
    by_hash = {Stamp.of(m).read: m for m in sorted(earlier, key=lambda m: m.status == "active")}
    matches, unknown = Matches(), []
    for item in items:
        if item.restored:
            matches.new.append(item)
        elif memory := by_hash.get(item.read) or by_hash.get(as_distilled(item.read)):
            matches.unchanged.append((item, memory))
        else:
            unknown.append(item)
    stated = {Stamp.of(memory).read for _, memory in matches.unchanged}
    left = {m.id: m for m in earlier if _may_be_updated(m, source, stated)}
    pairs = _by_origin(source, unknown, left)
    if source.format != "jsonl":  # There, lines that look alike are separate records.
        pairs |= _by_likeness(source, {n: i for n, i in enumerate(unknown) if n not in pairs}, left)
        matches.gone = [memory for memory in left.values() if memory.status == "active"]
    matches.changed = [(unknown[n], memory) for n, memory in sorted(pairs.items())]
    matches.new += (item for n, item in enumerate(unknown) if n not in pairs)
    return matches


def _may_be_updated(memory: Memory, source: SourceFile, stated: set[str]) -> bool:
    """A consolidated memory is never served again, so a change to its source is a new one."""
    place, read, _ = Stamp.of(memory)
    return place == source.place and read not in stated and memory.status != "consolidated"


def _by_origin(
    source: SourceFile, items: list[ImportItem], left: dict[str, Memory]
) -> dict[int, Memory]:
    """Pairs by each item's position. The memories that it pairs are taken out of `left`."""
    at_origin = defaultdict[str | None, list[Memory]](list)
    for memory in left.values():
        at_origin[memory.origin].append(memory)
    pairs, claims = {}, Counter(item.anchor for item in items if left and item.keyed)
    for n, item in enumerate(items if left else ()):
        rivals = [m for m in at_origin[source.origin_of(item.anchor)] if m.id in left]
        if item.line and "id" not in item.fields:  # A section's rules are not its passage.
            rivals = [memory for memory in rivals if not memory.is_fragment]
        is_alone = item.keyed and len(rivals) == 1 and (claims[item.anchor] == 1 or not item.line)
        if is_alone and item.fields.get("id") in (None, rivals[0].id):
            pairs[n] = left.pop(rivals[0].id)
    return pairs


def _by_likeness(
    source: SourceFile, items: dict[int, ImportItem], left: dict[str, Memory]
) -> dict[int, Memory]:
    if len(items) * len(left) > _MAX_COMPARISONS:
        return {}
    scored = [
        (-score, n, memory.id)
        for n, item in items.items()
        for memory in left.values()
        if "id" not in item.fields and (score := _likeness(source, item, memory))
    ]
    pairs: dict[int, Memory] = {}
    for _, n, memory_id in sorted(scored):
        if n not in pairs and memory_id in left:
            pairs[n] = left.pop(memory_id)
    return pairs


def _likeness(source: SourceFile, item: ImportItem, memory: Memory) -> float:
    """Zero unless the item could be the memory, reworded."""
    summary = item.fields["summary"]
    if not (score := similarity(summary, memory.summary)):
        return 0
    is_in_place = memory.origin == source.origin_of(item.anchor)
    is_alike = score >= (_ALIKE_UNDER_ONE_HEADING if is_in_place else _ALIKE)
    if is_alike or relation(summary, memory.summary) in ("duplicate", "conflict"):
        return score + is_in_place / 10
    return 0
