"""Orders and groups the pending candidates, without reading the whole inbox for every page."""

from __future__ import annotations

import threading
from collections.abc import Sequence
from contextlib import suppress

from cyberbrain.brain import Brain
from cyberbrain.errors import CyberBrainError
from cyberbrain.review.pending import Pending


class Backlog:
    """A cache of candidates. One never changes under its id, so each is read once.

    They are as first seen, with no diff or comparison, so they only order and group. A page
    reviews afresh those that it shows.
    """

    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self._known: dict[str, Pending] = {}
        self._lock = threading.Lock()

    def read_ahead(self) -> None:
        """Start reading the inbox while the browser opens."""

        def read() -> None:
            with suppress(CyberBrainError):  # The first page will say what is wrong.
                self.entries(self._brain.status().items)

        threading.Thread(target=read, daemon=True).start()

    def entries(self, waiting: Sequence[str]) -> list[Pending]:
        """List them oldest first, with each group together. Damaged ones are left out."""
        with self._lock:
            new = [cid for cid in waiting if cid not in self._known]
            if new:
                for pending in self._brain.review(new, compare=False, diff=False).candidates:
                    self._known[pending.candidate] = pending
            self._known = {cid: self._known[cid] for cid in waiting if cid in self._known}
            known = list(self._known.values())
        groups: dict[str, list[Pending]] = {}
        for pending in sorted(known, key=lambda pending: pending.proposed_at):
            groups.setdefault(group_of(pending), []).append(pending)
        return [pending for group in groups.values() for pending in group]

    def reviewed(self, entries: Sequence[Pending]) -> list[Pending]:
        """Return those of the entries that still wait, as they stand now, in the same order."""
        found = self._brain.review([entry.candidate for entry in entries]).candidates
        by_id = {pending.candidate: pending for pending in found}
        return [by_id[entry.candidate] for entry in entries if entry.candidate in by_id]


def group_of(pending: Pending) -> str:
    """Return the file that a candidate came from, or else who proposed it."""
    if pending.is_enrichment:
        return "enrich"
    return pending.file or pending.agent or pending.source


def in_group(entries: list[Pending], group: str) -> list[Pending]:
    """Return the entries of a group. The group "" has them all."""
    return [entry for entry in entries if group in ("", group_of(entry))]
