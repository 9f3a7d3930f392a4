"""Finds the candidates of an earlier import that still wait, though their file has moved on.

A rule that has merely left its file keeps its candidate, since that may be its only copy.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.memory import DEFAULTS, Memory
from cyberbrain.domain.origin import file_of
from cyberbrain.errors import RefusedError
from cyberbrain.importers.item import ImportItem, Stamp
from cyberbrain.importers.loader import Batch
from cyberbrain.importers.matcher import match
from cyberbrain.review.inbox import Inbox

# A fuller inbox is a bulk import's, and would take longer to read than the files.
_MAX_READ = 2000


def find_superseded(
    snapshot: Snapshot, inbox: Inbox, batches: list[Batch], raised: list[Candidate], *, adds: bool
) -> set[str]:
    """Return the ids of the waiting candidates that these files, and `raised`, make obsolete.

    Without `adds`, only updates are looked at.
    """
    waiting = dict(_imported_before(inbox, raised))
    if not waiting:
        return set()
    # An item that waits as it is cannot be the new wording of another.
    unchanged = [one.changes[0] for one in raised if one.id in inbox.pending]
    changed = {change.id for one in raised for change in one.changes if change.action != "add"}
    stated = {(batch.source.place, item.read) for batch in batches for item in batch.items}
    superseded = set()
    proposed = [change.applied_to(None) for change in unchanged if change.action == "add"]
    for cid, change in waiting.items():
        if change.action == "add":
            proposed.append(replace(change.applied_to(None), id=cid))
        elif change.id in changed or _is_undone(change, snapshot.index.get(change.id), stated):
            superseded.add(cid)
    if adds:
        superseded.update(waiting.keys() & _read_otherwise(snapshot, batches, proposed))
    return superseded


def _imported_before(inbox: Inbox, raised: list[Candidate]) -> Iterator[tuple[str, Change]]:
    """Yield the id and first change of each waiting import that is not raised again."""
    hashes = {candidate.hash for candidate in raised}
    others = [cid for cid in inbox.pending if cid.partition("-")[0] not in hashes]
    if len(others) > _MAX_READ:
        return
    inbox.read_ahead(others)
    for cid in others:
        with suppress(RefusedError):
            candidate = inbox.load(cid)
            if candidate.source == "document" and "origin_hash" in candidate.changes[0].fields:
                yield cid, candidate.changes[0]


def _is_undone(change: Change, memory: Memory | None, stated: set[tuple[str, str]]) -> bool:
    """Whether it follows an edit of a file that has since gone back to the memory's words."""
    if not memory:
        return False
    stamp = Stamp.of(memory)
    follows_an_edit = Stamp.of(change.applied_to(memory)).read != stamp.read
    return follows_an_edit and (stamp.place, stamp.read) in stated


def _read_otherwise(snapshot: Snapshot, batches: list[Batch], proposed: list[Memory]) -> set[str]:
    """Return the ids of the memories that their files now give in another form, or strike out."""
    by_file = defaultdict[tuple[str, str], list[Memory]](list)
    for memory in proposed:
        by_file[file_of(memory.origin), Stamp.of(memory).place].append(memory)
    ids: set[str] = set()
    for batch in batches:
        of_file = by_file.get((batch.source.origin, batch.source.place))
        if of_file:
            matches = match(snapshot, batch, of_file)
            ids |= {m.id for m in matches.outdated} - {m.id for m in matches.gone}
            ids |= {memory.id for item, memory in matches.unchanged if _adds_to(item, memory)}
    return ids


def _adds_to(item: ImportItem, memory: Memory) -> bool:
    """Whether more is inferred of the item than when the memory was made from it."""
    stated = DEFAULTS | item.stated
    fields = DEFAULTS | item.fields
    return any(getattr(memory, key) == stated[key] != fields[key] for key in item.inferred)
