"""Pairs a file's items with the memories that an earlier import made from it."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from cyberbrain.catalog.index import Index
from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import file_of
from cyberbrain.importers.item import ImportItem, Stamp, as_distilled, as_imported
from cyberbrain.importers.loader import Batch
from cyberbrain.importers.markdown.cleanup import struck_text
from cyberbrain.importers.source_file import SourceFile
from cyberbrain.importers.stated_text import StatedText, is_made_of, keys_of, statement_keys
from cyberbrain.text.likeness import relation, similarity

_ALIKE = 0.5
_ALIKE_UNDER_ONE_HEADING = 0.3
# Beyond this many pairs a file has been replaced rather than edited.
_MAX_COMPARISONS = 250_000


@dataclass
class Revision:
    """An item that differs from the memory that was made from it.

    If it is not `reworded`, the file still has the memory's words, and only more was added or
    the file is now cut up differently. `absorbed` are other memories that the item now holds.
    """

    item: ImportItem
    memory: Memory
    reworded: bool
    absorbed: list[Memory] = field(default_factory=list)


@dataclass
class Matches:
    """`gone` have left the file. `dropped` are still in it, but are no longer memories."""

    unchanged: list[tuple[ImportItem, Memory]] = field(default_factory=list)
    changed: list[Revision] = field(default_factory=list)
    new: list[ImportItem] = field(default_factory=list)
    gone: list[Memory] = field(default_factory=list)
    dropped: list[Memory] = field(default_factory=list)
    struck_out: list[str] = field(default_factory=list)  # The ids of some of those.

    @property
    def outdated(self) -> list[Memory]:
        """The memories that the file no longer gives as they are."""
        revised = [m for revision in self.changed for m in (revision.memory, *revision.absorbed)]
        return [*revised, *self.gone, *self.dropped]


def imported_from(index: Index, source: SourceFile) -> list[Memory]:
    """Return the memories of any status whose origin has this file's name, wherever it was."""
    found = index.from_origin(source.origin)
    return [memory for memory in found if file_of(memory.origin) == source.origin]


def match(snapshot: Snapshot, batch: Batch, proposed: Sequence[Memory] = ()) -> Matches:
    """Sort a file's items into unchanged, changed and new ones.

    The `proposed` memories, which have their bodies, are paired as if they were stored.
    """
    stored = imported_from(snapshot.index, batch.source)
    earlier = [*proposed, *stored]
    # A memory that is served speaks for any retired one of the same text.
    by_hash = {Stamp.of(m).read: m for m in sorted(earlier, key=lambda m: m.status == "active")}
    matches = Matches()
    unknown = []
    for item in batch.items:
        memory = by_hash.get(item.read) or by_hash.get(as_distilled(item.read))
        if item.restored:
            matches.new.append(item)
        elif memory:
            matches.unchanged.append((item, memory))
        else:
            unknown.append(item)
    stated = {Stamp.of(memory).read for _, memory in matches.unchanged}
    left = snapshot.with_bodies([m for m in stored if _may_be_updated(m, batch.source, stated)])
    left += (memory for memory in proposed if _may_be_updated(memory, batch.source, stated))
    if left:
        _Pairing(batch, unknown, left).add_to(matches)
    else:
        matches.new += unknown
    fused = [m for m in stored if m.status == "consolidated" and _is_from(m, batch.source)]
    if fused and matches.new:
        _take_fused(matches, snapshot.with_bodies(fused))
    return matches


def _take_fused(matches: Matches, fused: list[Memory]) -> None:
    """Count as unchanged each new item that only joins or parts what a dream has fused."""
    said = {key for memory in fused for key in keys_of(memory)}
    new = []
    for item in matches.new:
        if item.text and is_made_of(item.text, said):
            matches.unchanged.append((item, fused[0]))
        else:
            new.append(item)
    matches.new = new


def _is_from(memory: Memory, source: SourceFile) -> bool:
    return Stamp.of(memory).place == source.place


def _may_be_updated(memory: Memory, source: SourceFile, stated: set[str]) -> bool:
    """A consolidated memory is never served again, so a change to its source is a new one."""
    is_left = Stamp.of(memory).read not in stated
    return _is_from(memory, source) and is_left and memory.status != "consolidated"


class _Pairing:
    """Pairs the items and memories that no hash has paired, by ever weaker evidence."""

    def __init__(self, batch: Batch, items: list[ImportItem], memories: list[Memory]) -> None:
        self._batch = batch
        self._items = items
        self._left = {memory.id: memory for memory in memories}
        self._pairs: dict[int, Revision] = {}
        text = StatedText(batch.text)
        self._parts = {memory.id: text.parts_of(memory) for memory in memories}

    def add_to(self, matches: Matches) -> None:
        if self._batch.source.format == "jsonl":  # There, similar lines are separate records.
            self._by_origin()
        else:
            self._by_summary()
            self._by_text()
            self._by_origin()
            matches.dropped = self._take_dropped()
            struck = statement_keys(struck_text(self._batch.text))
            matches.struck_out = [m.id for m in matches.dropped if struck >= set(self._parts[m.id])]
            self._by_likeness()
            matches.gone = [memory for memory in self._left.values() if memory.status == "active"]
        matches.changed = [self._pairs[number] for number in sorted(self._pairs)]
        matches.new += self._unpaired().values()

    def _by_summary(self) -> None:
        by_summary = {memory.summary: memory for memory in self._left.values()}
        for number, item in self._unpaired().items():
            if item.line and item.fields["summary"] in by_summary:
                self._pair(number, by_summary.pop(item.fields["summary"]))

    def _by_text(self) -> None:
        """Pair each memory whose words are still in the file with the item that now has them."""
        holders = defaultdict[str, list[int]](list)
        for number, item in enumerate(self._items):
            if item.line:
                for key in statement_keys(item.text):
                    holders[key].append(number)
        for memory in sorted(self._left.values(), key=_is_edited):
            votes = Counter(number for key in self._parts[memory.id] for number in holders[key])
            if not votes:
                continue
            number = max(votes, key=lambda n: (votes[n], self._is_in_place(self._items[n], memory)))
            if number in self._pairs:
                if not _is_edited(memory):
                    self._pairs[number].absorbed.append(self._left.pop(memory.id))
            elif not _is_edited(memory) or "body" not in self._items[number].fields or memory.body:
                self._pair(number, memory)

    def _by_origin(self) -> None:
        """Pair a file, a passage or a line of JSON with the only memory that has its origin."""
        at_origin = defaultdict[str | None, list[Memory]](list)
        for memory in self._left.values():
            at_origin[memory.origin].append(memory)
        keyed = {number: item for number, item in self._unpaired().items() if item.keyed}
        claims = Counter(item.anchor for item in keyed.values())
        for number, item in keyed.items():
            origin = self._batch.source.origin_of(item.anchor)
            rivals = [memory for memory in at_origin[origin] if memory.id in self._left]
            if item.line and "id" not in item.fields:  # A section's rules are not its passage.
                rivals = [memory for memory in rivals if not memory.is_fragment]
            is_alone = len(rivals) == 1 and (claims[item.anchor] == 1 or not item.line)
            if is_alone and item.fields.get("id") in (None, rivals[0].id):
                self._pair(number, rivals[0])

    def _take_dropped(self) -> list[Memory]:
        """Take the memories whose words are in the file, but in none of its items."""
        stated = [m for m in self._left.values() if self._parts[m.id] and not _is_edited(m)]
        if not stated:
            return []
        kept = statement_keys("\n\n".join(item.text for item in self._batch.items))
        dropped = [memory for memory in stated if kept.isdisjoint(self._parts[memory.id])]
        return [self._left.pop(memory.id) for memory in dropped]

    def _by_likeness(self) -> None:
        items = self._unpaired()
        if len(items) * len(self._left) > _MAX_COMPARISONS:
            return
        scored = [
            (-self._likeness(item, memory), number, memory.id)
            for number, item in items.items()
            for memory in self._left.values()
            if "id" not in item.fields
        ]
        for score, number, memory_id in sorted(scored):
            if score and number not in self._pairs and memory_id in self._left:
                self._pair(number, self._left[memory_id])

    def _likeness(self, item: ImportItem, memory: Memory) -> float:
        """Return zero unless the item could be the memory, reworded."""
        summary = item.fields["summary"]
        score = similarity(summary, memory.summary)
        if self._is_in_place(item, memory) and score >= _ALIKE_UNDER_ONE_HEADING:
            return score + 0.1
        if score >= _ALIKE:
            return score
        if score and relation(summary, memory.summary) in ("duplicate", "conflict"):
            return score
        return 0

    def _is_in_place(self, item: ImportItem, memory: Memory) -> bool:
        return memory.origin == self._batch.source.origin_of(item.anchor)

    def _unpaired(self) -> dict[int, ImportItem]:
        return {n: item for n, item in enumerate(self._items) if n not in self._pairs}

    def _pair(self, number: int, memory: Memory) -> None:
        item = self._items[number]
        before = statement_keys(f"{memory.summary}\n\n{memory.body}")
        now = f"{item.fields['summary']}\n\n{item.fields.get('body', '')}"
        has_new_words = any(statement_keys(line) - before for line in now.split("\n"))
        reworded = has_new_words and not self._parts[memory.id]
        self._pairs[number] = Revision(item, self._left.pop(memory.id), reworded)


def _is_edited(memory: Memory) -> bool:
    return as_imported(memory) is None
