"""Decides, against one snapshot, which items are new, which are updates and which are known."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from copy import copy
from pathlib import Path
from typing import NamedTuple

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import stamps
from cyberbrain.domain.candidate import FINGERPRINT_PREFIX, Candidate, Change
from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.identity import content_hash, id_from_name, id_from_summary
from cyberbrain.domain.memory import DEFAULTS, Fields, Memory
from cyberbrain.domain.origin import heading_of, under
from cyberbrain.errors import RefusedError
from cyberbrain.importers.item import STATED_KEYS, ImportItem, Stamp, stated_hash
from cyberbrain.importers.loader import Batch
from cyberbrain.importers.markdown.headings import either_anchor
from cyberbrain.importers.matcher import match
from cyberbrain.importers.report import Skipped
from cyberbrain.importers.source_file import SourceFile
from cyberbrain.review.inbox import Inbox
from cyberbrain.text.terms import normalise

_HELD = "Its source has changed, but a person has edited or retired it since it was imported."

_MAX_ORDERED = 10_000


class SourcedCandidate(NamedTuple):
    candidate: Candidate
    path: Path
    line: int


class Reconciler:
    """`ready` may be approved at once. `held` would undo a person's work, so it needs review."""

    def __init__(self, snapshot: Snapshot, batches: list[Batch], *, again: bool) -> None:
        self.ready: list[SourcedCandidate] = []
        self.held: list[SourcedCandidate] = []
        self.known = 0
        self.orphaned: list[str] = []
        self.skipped: list[Skipped] = []
        self._proposer, self._now = stamps.person(), stamps.now()
        self._snapshot = snapshot
        matched = [(source, match(snapshot.index, source, items)) for source, items in batches]
        # Memories that their files no longer state, and so cannot stand in for another.
        self._outdated = {memory.id for _, matches in matched for _, memory in matches.changed}
        self._outdated.update(memory.id for _, matches in matched for memory in matches.gone)
        self._revised: dict[tuple[str, str], str] = {}
        self._unlimited = {
            _gist(item.fields): (source, item)
            for source, items in batches
            for item in (items if source.format == "rules" else ())
            if "paths" not in item.fields
        }
        settled: set[str] = set()
        new: list[tuple[SourceFile, ImportItem]] = []
        for source, matches in matched:
            for item, memory in matches.unchanged:
                if again and memory.status == "retired" and "status" not in item.fields:
                    self.ready.append(self._update(source, item, memory, {"status": "active"}))
                else:
                    self.known += 1
            memories = snapshot.with_bodies([memory for _, memory in matches.changed])
            for (item, _), memory in zip(matches.changed, memories, strict=True):
                self._revise(source, item, memory)
            settled.update(_gist(item.fields) for item, _ in matches.unchanged + matches.changed)
            new += ((source, item) for item in matches.new)
            self.orphaned += (memory.id for memory in matches.gone)
        self._lift_limits()
        self._add(self._distinct(new, settled))

    def reuse_waiting(self, inbox: Inbox) -> None:
        """A rule that waits in the inbox already, from another file, is not raised twice."""
        alike = defaultdict[str, list[str]](list)
        for cid in inbox.pending:
            alike[cid[:FINGERPRINT_PREFIX]].append(cid)
        for n, planned in enumerate(self.ready if alike else ()):
            ours = planned.candidate
            if ours.changes[0].action != "add" or ours.id in inbox.pending:
                continue
            for cid in alike.get(ours.id[:FINGERPRINT_PREFIX], ()):
                with suppress(RefusedError):
                    if _added(theirs := inbox.load(cid)) == _added(ours):
                        self.ready[n] = planned._replace(candidate=theirs)

    def _revise(self, source: SourceFile, item: ImportItem, memory: Memory) -> None:
        if _gist(item.fields) in self._unlimited and item.fields.pop("paths", None):
            item.written = stated_hash(item.fields)
        fields = {key: item.fields.get(key, copy(DEFAULTS[key])) for key in STATED_KEYS}
        is_as_imported = Stamp.of(memory).is_unedited(memory)
        if is_as_imported and (twin := self._stand_in(item, memory)):
            reason = f"Its source has changed, and now says what {twin} says."
            # No longer stamped or the same, it cannot keep the file from going back to its words.
            marked = {"origin_hash": None, "body": f"{memory.body}\n\n{reason}".lstrip("\n")}
            retire = Change("retire", memory.id, marked, memory.version)
            self.ready.append(self._planned(source, item, retire, reason))
        elif is_as_imported:
            self._revised[_gist(item.fields), item.anchor] = memory.id
            self.ready.append(self._update(source, item, memory, fields))
        elif memory.status != "active" and _gist(item.fields) == _gist(vars(memory)):
            self.known += 1
        else:
            # The person's own scope and routing stay, so that approving changes only the text.
            text = {key: fields[key] for key in ("summary", "body", "status")}
            self.held.append(self._update(source, item, memory, text, _HELD))

    def _stand_in(self, item: ImportItem, memory: Memory) -> str | None:
        """The other memory that updating this one would make it a copy of."""
        if {"id", "status"} & item.fields.keys() or _gist(item.fields) == _gist(vars(memory)):
            return None
        twins = (t.id for t in self._twins(item.fields) if heading_of(t) in ("", item.anchor))
        return self._revised.get((_gist(item.fields), item.anchor)) or next(twins, None)

    def _lift_limits(self) -> None:
        """A rule that was imported for some paths applies to all, once a file says it of all."""
        for source, item in self._unlimited.values():
            limited = [twin for twin in self._twins(item.fields) if twin.paths]
            for twin in self._snapshot.with_bodies(limited):
                if twin.origin_hash and (stamp := Stamp.of(twin)).is_unedited(twin):
                    stamp = stamp.rewritten(vars(twin) | {"paths": []})
                    fields: Fields = {"paths": [], "origin_hash": str(stamp)}
                    change = Change.update(twin.id, fields, twin.version)
                    self.ready.append(self._planned(source, item, change))

    def _twins(self, fields: Fields) -> list[Memory]:
        twins = _active_twins(fields, self._snapshot)
        return [twin for twin in twins if twin.id not in self._outdated]

    def _update(
        self, source: SourceFile, item: ImportItem, memory: Memory, fields: Fields, reason: str = ""
    ) -> SourcedCandidate:
        fields = fields | _provenance(source, item)
        differing = {key: value for key, value in fields.items() if value != getattr(memory, key)}
        return self._planned(
            source, item, Change.update(memory.id, differing, memory.version), reason
        )

    def _distinct(
        self, new: list[tuple[SourceFile, ImportItem]], settled: set[str]
    ) -> list[tuple[SourceFile, ImportItem]]:
        """Each statement once. A global one covers a project's."""
        first: dict[str, ImportItem] = {}
        kept = []
        for source, item in sorted(new, key=lambda pair: "projects" in pair[1].fields):
            if item.restored or "status" in item.fields:
                kept.append((source, item))
                continue
            gist = _gist(item.fields)
            if (
                gist in settled
                or (source.project and _is_global(item, first, settled, self._snapshot))
                or (source.format == "rules" and _is_said_with_heading(item, self._snapshot))
            ):
                self.known += 1
            elif (twin := first.setdefault(gist, item)) is item:
                kept.append((source, item))
            else:
                _merge_routing(twin.fields, item.fields)
                if not twin.keyed:
                    twin.anchor = either_anchor(twin.anchor, item.anchor)
                twin.written = stated_hash(twin.fields)
                self.known += 1
        return kept

    def _add(self, new: Iterable[tuple[SourceFile, ImportItem]]) -> None:
        chosen_ids: set[str] = set()
        # A retired memory must precede an active twin, and a chosen id any generated one.
        for source, item in sorted(
            new, key=lambda n: ("status" not in n[1].fields, "id" not in n[1].fields)
        ):
            fields = item.fields
            if (chosen := fields.pop("id", None)) in chosen_ids:
                reason = "its id is that of another memory in this import; give it its own"
                self.skipped.append(Skipped.at(source.path, reason, item.line))
                continue
            if chosen:
                chosen_ids.add(chosen)
            if not item.restored:
                fields |= _provenance(source, item)
            made = chosen or (
                id_from_name(item.name) if item.name else id_from_summary(fields["summary"])
            )
            self.ready.append(
                self._planned(source, item, Change("add", made, fields, generated=not chosen))
            )

    def _planned(
        self, source: SourceFile, item: ImportItem, change: Change, reason: str = ""
    ) -> SourcedCandidate:
        # Times of their own keep a file's rules in order for review. A huge import saves the room.
        if len(self.ready) < _MAX_ORDERED:
            self._now = stamps.now()
        candidate = Candidate([change], "document", reason, self._proposer, proposed_at=self._now)
        return SourcedCandidate(candidate, source.path, item.line)


def _provenance(source: SourceFile, item: ImportItem) -> Fields:
    stamp = Stamp.for_item(item, source.place)
    return {"origin": source.origin_of(item.anchor).rstrip(), "origin_hash": str(stamp)}


def _gist(fields: Fields) -> str:
    """What `content_hash` covers, at a fraction of its cost."""
    lists = (",".join(fields.get(key, ())) for key in ("projects", "agents", "needs", "provides"))
    return "\0".join((normalise(fields["summary"]), fields.get("body", ""), *lists))


def _is_global(
    item: ImportItem, first: dict[str, ImportItem], settled: set[str], snapshot: Snapshot
) -> bool:
    unscoped: Fields = item.fields | {"projects": []}
    if (gist := _gist(unscoped)) in first or gist in settled:
        return True
    return bool(_active_twins(unscoped, snapshot))


def _is_said_with_heading(item: ImportItem, snapshot: Snapshot) -> bool:
    """A fused or shared memory has its heading in its summary."""
    said = item.fields | {"summary": under(item.anchor, item.fields["summary"])}
    unscoped: Fields = said | {"projects": []}
    return bool(item.anchor) and any(_active_twins(each, snapshot) for each in (said, unscoped))


def _active_twins(fields: Fields, snapshot: Snapshot) -> list[Memory]:
    unnamed: Fields = fields | {"id": ""}
    twins = snapshot.index.with_digest(content_hash(Memory(**unnamed)))
    return [twin for twin in twins if twin.status == "active"]


def _merge_routing(kept: Fields, other: Fields) -> None:
    if "paths" not in other:  # The copy with no limit wins.
        kept.pop("paths", None)
    for key in ("tags", "triggers", "paths"):
        if key in other and (key != "paths" or key in kept):
            kept[key] = clean_field(key, [*kept.get(key, ()), *other[key]])
    if other.get("always"):
        kept["always"] = True


def _added(candidate: Candidate) -> str | None:
    change, *others = candidate.changes
    return _gist(change.fields) if change.action == "add" and not others else None
