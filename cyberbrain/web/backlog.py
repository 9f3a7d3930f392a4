"""Orders and groups the pending candidates, without reading the whole inbox for every page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cyberbrain.brain import Brain
from cyberbrain.review.pending import Pending


class BacklogEntry(NamedTuple):
    """A candidate in the list. `group` is the file it came from, or else who proposed it."""

    candidate: str
    summary: str
    group: str
    proposed_at: str


class Backlog:
    """A cache of entries. A candidate never changes under its id, so each is read once."""

    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self._known: dict[str, BacklogEntry] = {}

    def entries(self, waiting: Sequence[str]) -> list[BacklogEntry]:
        """List them oldest first, with each group together. Damaged ones are left out."""
        # Requests run in threads, so the dictionary is replaced rather than changed.
        known = dict(self._known)
        new = [cid for cid in waiting if cid not in known]
        if new:
            for pending in self._brain.review(new).candidates:
                known[pending.candidate] = _entry(pending)
        still_waiting = set(waiting)
        known = {cid: entry for cid, entry in known.items() if cid in still_waiting}
        self._known = known
        groups: dict[str, list[BacklogEntry]] = {}
        for entry in sorted(known.values(), key=lambda entry: entry.proposed_at):
            groups.setdefault(entry.group, []).append(entry)
        return [entry for group in groups.values() for entry in group]


def _entry(pending: Pending) -> BacklogEntry:
    group = pending.file or pending.agent or pending.source
    if pending.is_enrichment:
        group = "enrich"
    return BacklogEntry(pending.candidate, pending.summary, group, pending.proposed_at)
