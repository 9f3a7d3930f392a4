"""The order and origins of all that waits, without reading the whole inbox for every page."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cyberbrain.brain import Brain
from cyberbrain.review.pending import Pending


class Place(NamedTuple):
    """Where a candidate stands. `group` is the file it came from, or else who proposed it."""

    candidate: str
    summary: str
    group: str
    proposed_at: str


class Backlog:
    """A candidate never changes under its id, so each is read here only once."""

    def __init__(self, brain: Brain) -> None:
        self._brain = brain
        self._known: dict[str, Place] = {}

    def places(self, waiting: Sequence[str]) -> list[Place]:
        """Oldest first, but each group together. Candidates that cannot be read are left out."""
        known = self._known
        if new := [cid for cid in waiting if cid not in known]:
            known = known | {p.candidate: _place(p) for p in self._brain.review(new).candidates}
        still = set(waiting)
        self._known = known = {cid: place for cid, place in known.items() if cid in still}
        groups: dict[str, list[Place]] = {}
        for place in sorted(known.values(), key=lambda place: place.proposed_at):
            groups.setdefault(place.group, []).append(place)
        return [place for group in groups.values() for place in group]


def _place(pending: Pending) -> Place:
    group = pending.file or pending.agent or pending.source
    return Place(pending.candidate, pending.summary, group, pending.proposed_at)
