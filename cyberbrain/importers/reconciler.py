"""Decides, against one snapshot, which items are new, which are updates and which are known."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterable
from contextlib import suppress
from copy import copy
from functools import cached_property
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
from cyberbrain.importers.item import (
    STATED_KEYS,
    ImportItem,
    Stamp,
    as_imported,
    stated_hash,
    with_additions,
)
from cyberbrain.importers.loader import Batch
from cyberbrain.importers.markdown.headings import either_anchor
from cyberbrain.importers.matcher import Matches, Revision, match
from cyberbrain.importers.report import Skipped
from cyberbrain.importers.source_file import SourceFile
from cyberbrain.review.inbox import Inbox
from cyberbrain.text.terms import normalise

_HELD = "Its source has changed, but a person has edited or retired it since it was imported."
_IMPROVED = "Its file still says this, and is now read differently."
_DROPPED = "In its file it is struck out, a task, or only a label or separator."
_MAX_ORDERED = 10_000


class SourcedCandidate(NamedTuple):
    candidate: Candidate
    path: Path
    line: int
    is_id_taken: bool = False


class Reconciler:
    """`ready` may be approved at once. `held` would undo a person's work, so it needs review."""

    def __init__(
        self, snapshot: Snapshot, batches: list[Batch], *, again: bool, reworded_only: bool = False
    ) -> None:
        self.ready: list[SourcedCandidate] = []
        self.held: list[SourcedCandidate] = []
        self.known = 0
        self.orphaned: list[str] = []
        self.skipped: list[Skipped] = []
        # By a memory's id, the candidate that follows its file's new wording.
        self.rewordings: dict[str, Candidate] = {}
        self._proposer = stamps.person()
        self._now = stamps.now()
        self._snapshot = snapshot
        matched = [(batch.source, match(snapshot, batch)) for batch in batches]
        # Memories that their files no longer state, and so cannot stand in for another.
        self._outdated = {memory.id for _, matches in matched for memory in matches.outdated}
        self._revised: dict[tuple[str, str], str] = {}
        # Rules that some file states with no limit to paths.
        self._unlimited = {
            _gist(item.fields): (batch.source, item)
            for batch in batches
            for item in batch.items
            if batch.source.format == "rules" and not item.is_limited
        }
        # The statements that need no new memory.
        self._settled: set[str] = set()
        new: list[tuple[SourceFile, ImportItem]] = []
        for source, matches in matched:
            self._reconcile(source, matches, again=again)
            self._settled.update(_gist(item.fields) for item, _ in matches.unchanged)
            self._settled.update(_gist(revision.item.fields) for revision in matches.changed)
            new += ((source, item) for item in matches.new)
        self._lift_limits()
        if reworded_only:
            wanted = {candidate.id for candidate in self.rewordings.values()}
            self.ready = [entry for entry in self.ready if entry.candidate.id in wanted]
            self.held = [entry for entry in self.held if entry.candidate.id in wanted]
        else:
            self._add(self._distinct(new))

    def reuse_waiting(self, inbox: Inbox, superseded: set[str]) -> None:
        """Put in each new memory's place a candidate that already waits with the same text."""
        alike = defaultdict[str, list[str]](list)
        for cid in sorted(inbox.pending.keys() - superseded):
            alike[cid[:FINGERPRINT_PREFIX]].append(cid)
        if not alike:
            return
        for number, entry in enumerate(self.ready):
            ours = entry.candidate
            if ours.changes[0].action != "add" or ours.id in inbox.pending:
                continue
            for cid in alike.get(ours.id[:FINGERPRINT_PREFIX], ()):
                with suppress(RefusedError):
                    theirs = inbox.load(cid)
                    if _added(theirs) == _added(ours):
                        self.ready[number] = entry._replace(candidate=theirs)

    def _reconcile(self, source: SourceFile, matches: Matches, *, again: bool) -> None:
        """Raise the candidates that change what was imported from one file before."""
        improvable = [
            memory for item, memory in matches.unchanged if self._improvements(item, memory)
        ]
        whole = {memory.id: memory for memory in self._snapshot.with_bodies(improvable)}
        for item, memory in matches.unchanged:
            if again and memory.status == "retired" and "status" not in item.fields:
                change = _update(source, item, memory, {"status": "active"})
                self.ready.append(self._sourced(source, item.line, [change]))
            elif memory.id in whole:
                self._improve(source, item, whole.pop(memory.id))
            else:
                self.known += 1
        for revision in matches.changed:
            self._revise(source, revision)
        for memory in matches.dropped:
            self.ready.append(self._sourced(source, 0, [_retirement(memory, _DROPPED)], _DROPPED))
            if memory.id in matches.struck_out:
                self.rewordings[memory.id] = self.ready[-1].candidate
        self.orphaned += (memory.id for memory in matches.gone)

    def _improve(self, source: SourceFile, item: ImportItem, memory: Memory) -> None:
        """Give the memory of an unchanged item what is now inferred of it, unless it was edited."""
        imported = as_imported(memory)
        fields = self._improvements(item, imported) if imported else {}
        if not imported or not fields:
            self.known += 1
            return
        if "folders" in fields:  # It will stand for another statement.
            self._outdated.add(memory.id)
            self._settled.add(_gist(item.fields | fields))
        change = _restamped_update(memory, imported, fields)
        self.ready.append(self._sourced(source, item.line, [change], _IMPROVED))

    def _improvements(self, item: ImportItem, memory: Memory) -> Fields:
        """Return what is now inferred of an unchanged item, and its memory lacks."""
        if not item.inferred or memory.status != "active" or Stamp.of(memory).read != item.read:
            return {}
        better = {key: value for key, value in item.inferred.items() if key != "folders"}
        at_root: Fields = item.fields | {"folders": []}
        if memory.folders and _gist(at_root) in self._unlimited and not self._twins(at_root):
            better["folders"] = []
        # Another file's copy of the rule may have widened the paths, or taken them away.
        stated = item.stated.get("paths", [])
        if memory.paths == stated or (
            stated and "folders" in item.fields and stated[0] in memory.paths
        ):
            if "folders" in item.fields and not memory.folders:
                better["folders"] = item.fields["folders"]
        else:
            better.pop("paths", None)
        return {key: value for key, value in better.items() if value != getattr(memory, key)}

    def _revise(self, source: SourceFile, revision: Revision) -> None:
        item = revision.item
        memory = revision.memory
        if item.is_limited and _gist(item.fields) in self._unlimited:
            _merge_routing(item, self._unlimited[_gist(item.fields)][1])
        fields = {key: item.fields.get(key, copy(DEFAULTS[key])) for key in STATED_KEYS}
        imported = as_imported(memory)
        if not imported:
            self._hold(source, revision, fields)
            return
        twin = self._stand_in(item, imported)
        if twin:
            reason = f"Its source has changed, and now says what {twin} says."
            changes = [_retirement(memory, reason)]
        else:
            reason = "" if revision.reworded else _IMPROVED
            self._revised[_gist(item.fields), item.anchor] = memory.id
            changes = [_update(source, item, memory, with_additions(fields, memory, imported))]
        merged = f"It is now part of {twin or memory.id}."
        changes += (_retirement(other, merged) for other in revision.absorbed)
        if len(changes) == 1 and changes[0].fields.keys() == {"origin_hash"}:
            self.known += 1  # As after a project's memories were rescoped.
            return
        self.ready.append(self._sourced(source, item.line, changes, reason))
        if revision.reworded:
            self.rewordings[memory.id] = self.ready[-1].candidate

    def _hold(self, source: SourceFile, revision: Revision, fields: Fields) -> None:
        """Leave the update of a memory that a person has changed for them to review."""
        memory = revision.memory
        is_same = _gist(revision.item.fields) == _gist(vars(memory))
        if is_same or (memory.status != "active" and not revision.reworded):
            self.known += 1
            return
        # The person's own scope and routing stay, so that approving changes only the text.
        text = {key: fields[key] for key in ("summary", "body", "status")}
        change = _update(source, revision.item, memory, text)
        self.held.append(self._sourced(source, revision.item.line, [change], _HELD))
        # If the person changed only its tags or cues, its words are still the file's old ones.
        if (
            revision.reworded
            and memory.status == "active"
            and revision.item.differs_only_in_text(memory)
        ):
            self.rewordings[memory.id] = self.held[-1].candidate

    def _stand_in(self, item: ImportItem, memory: Memory) -> str | None:
        """Return the id of a memory that the update would make this one a copy of."""
        if {"id", "status"} & item.fields.keys() or _gist(item.fields) == _gist(vars(memory)):
            return None
        twins = (t.id for t in self._twins(item.fields) if heading_of(t) in ("", item.anchor))
        return self._revised.get((_gist(item.fields), item.anchor)) or next(twins, None)

    def _lift_limits(self) -> None:
        """Take the limit off each imported rule that a file now states with none."""
        changed = {change.id for entry in self.ready for change in entry.candidate.changes}
        for source, item in self._unlimited.values():
            cues = item.fields.get("paths", [])
            twins = (twin for twin in self._twins(item.fields) if twin.id not in changed)
            limited = [twin for twin in twins if not set(twin.paths) <= set(cues)]
            for twin in self._snapshot.with_bodies(limited):
                imported = as_imported(twin) if twin.origin_hash else None
                if imported and not set(imported.paths) <= set(cues):
                    change = _restamped_update(twin, imported, item.inferred | {"paths": cues})
                    self.ready.append(self._sourced(source, item.line, [change]))

    def _twins(self, fields: Fields) -> list[Memory]:
        twins = _active_twins(fields, self._snapshot) or self._steps.get(_gist(fields), [])
        return [twin for twin in twins if twin.id not in self._outdated]

    @cached_property
    def _steps(self) -> dict[str, list[Memory]]:
        """The sentences that are steps, by their gist without the labels, as a file states them."""
        steps = defaultdict[str, list[Memory]](list)
        for entry in self._snapshot.index.labelled("step"):
            step = entry.memory
            if step.is_fragment and step.status == "active":
                steps[_gist(vars(step) | {"needs": [], "provides": []})].append(step)
        return steps

    def _distinct(
        self, new: list[tuple[SourceFile, ImportItem]]
    ) -> list[tuple[SourceFile, ImportItem]]:
        """Keep each statement once. One with a wider scope covers one with a narrower."""
        first: dict[str, ImportItem] = {}
        kept = []
        for source, item in sorted(new, key=lambda pair: _narrowness(pair[1])):
            gist = _gist(item.fields)
            if item.restored or "status" in item.fields:
                kept.append((source, item))
            elif gist in self._settled or self._is_covered(source, item, first):
                self.known += 1
            elif gist not in first:
                first[gist] = item
                kept.append((source, item))
            else:
                twin = first[gist]
                _merge_routing(twin, item)
                if not twin.keyed:
                    twin.anchor = either_anchor(twin.anchor, item.anchor)
                self.known += 1
        return kept

    def _is_covered(self, source: SourceFile, item: ImportItem, new: Container[str]) -> bool:
        """Whether the same is said for the whole project, or everywhere, or with its heading."""
        wider: list[Fields] = []
        if source.subfolder:
            wider.append(item.fields | {"folders": []})
        if source.project:
            wider.append(item.fields | {"folders": [], "projects": []})
        if any(gist in new or gist in self._settled for gist in map(_gist, wider)):
            return True
        if source.format == "rules" and item.anchor:
            # A fused or shared memory has its heading in its summary.
            headed = {"summary": under(item.anchor, item.fields["summary"])}
            wider += [fields | headed for fields in (item.fields, *wider)]
        return any(map(self._twins, wider))

    def _add(self, new: Iterable[tuple[SourceFile, ImportItem]]) -> None:
        chosen_ids: set[str] = set()
        # A retired memory must precede an active twin, and a chosen id any generated one.
        for source, item in sorted(
            new, key=lambda n: ("status" not in n[1].fields, "id" not in n[1].fields)
        ):
            fields = item.fields
            chosen = fields.pop("id", None)
            if chosen in chosen_ids:
                reason = "its id is that of another memory in this import; give it its own"
                self.skipped.append(Skipped.at(source.path, reason, item.line))
                continue
            if not item.restored:
                fields |= _provenance(source, item)
            if chosen:
                chosen_ids.add(chosen)
                change = Change("add", chosen, fields)
            elif item.name:
                change = Change("add", id_from_name(item.name), fields, generated=True)
            else:
                change = Change("add", id_from_summary(fields["summary"]), fields, generated=True)
            entry = self._sourced(source, item.line, [change])
            if chosen and self._snapshot.index.get(chosen):
                entry = entry._replace(is_id_taken=True)
            self.ready.append(entry)

    def _sourced(
        self, source: SourceFile, line: int, changes: list[Change], reason: str = ""
    ) -> SourcedCandidate:
        # Times of their own keep a file's rules in order for review. A huge import saves the room.
        if len(self.ready) < _MAX_ORDERED:
            self._now = stamps.now()
        candidate = Candidate(changes, "document", reason, self._proposer, proposed_at=self._now)
        return SourcedCandidate(candidate, source.path, line)


def _restamped_update(memory: Memory, imported: Memory, fields: Fields) -> Change:
    """Return an update after which an imported memory still counts as unedited."""
    stamp = Stamp.of(memory).rewritten(imported, fields)
    fields = with_additions(fields, memory, imported)
    return Change.update(memory.id, fields | {"origin_hash": str(stamp)}, memory.version)


def _update(source: SourceFile, item: ImportItem, memory: Memory, fields: Fields) -> Change:
    fields = fields | _provenance(source, item)
    differing = {key: value for key, value in fields.items() if value != getattr(memory, key)}
    return Change.update(memory.id, differing, memory.version)


def _retirement(memory: Memory, reason: str) -> Change:
    # Without its stamp and with another body, it cannot keep the file from going back to its words.
    marked = {"origin_hash": None, "body": f"{memory.body}\n\n{reason}".lstrip("\n")}
    return Change("retire", memory.id, marked, memory.version)


def _provenance(source: SourceFile, item: ImportItem) -> Fields:
    stamp = Stamp.for_item(item, source.place)
    return {"origin": source.origin_of(item.anchor).rstrip(), "origin_hash": str(stamp)}


def _gist(fields: Fields) -> str:
    """Return a key for what `content_hash` covers, at a fraction of its cost."""
    keys = ("projects", "agents", "folders", "needs", "provides")
    lists = (",".join(fields.get(key, ())) for key in keys)
    return "\0".join((normalise(fields["summary"]), fields.get("body", ""), *lists))


def _narrowness(item: ImportItem) -> tuple[bool, bool]:
    return "projects" in item.fields, "folders" in item.fields


def _active_twins(fields: Fields, snapshot: Snapshot) -> list[Memory]:
    unnamed: Fields = fields | {"id": ""}
    twins = snapshot.index.with_digest(content_hash(Memory(**unnamed)))
    return [twin for twin in twins if twin.status == "active"]


def _merge_routing(kept: ImportItem, other: ImportItem) -> None:
    """Give an item the tags and cues of another copy. A copy with no limit to paths wins."""
    merged = ["tags", "triggers", "commands", "errors"]
    if not other.is_limited:
        kept.fields.pop("paths", None)
        kept.stated.pop("paths", None)
        merged.append("paths")
    elif kept.is_limited:
        merged.append("paths")
    for key in merged:
        if key in other.fields:
            kept.fields[key] = clean_field(key, [*kept.fields.get(key, ()), *other.fields[key]])
    if other.fields.get("always"):
        kept.fields["always"] = True
    kept.written = stated_hash(kept.fields)


def _added(candidate: Candidate) -> str | None:
    change, *others = candidate.changes
    if change.action != "add" or others:
        return None
    return _gist(change.fields)
