"""Where a mount repeats or contradicts the person's own memory, the person's own is served."""

from __future__ import annotations

from cyberbrain.recall.hit import Hit
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.similar import closest_entries, relation_to
from cyberbrain.recall.sources import OWN, Source
from cyberbrain.text.terms import normalise

# Each check is a search, so matches past any likely limit are left out instead.
_MAX_CHECKED = 30


def prefer_own(hits: list[Hit], own: Source, scope: Scope, wanted: int) -> list[Hit]:
    """The same hits, with the person's own memory standing in for each one that it overrides."""
    kept, said, checked = [], set[str](), 0
    for hit in hits:
        if hit.source.name == OWN:
            kept.append(hit)
        elif (summary := normalise(hit.memory.summary)) not in said:
            said.add(summary)
            if (checked := checked + 1) <= max(_MAX_CHECKED, wanted):
                kept.append(_overriding(hit, own, scope) or hit)
    return kept


def _overriding(hit: Hit, own: Source, scope: Scope) -> Hit | None:
    for entry in filter(scope.admits, closest_entries(own.snapshot.index, hit.memory, frozenset())):
        if relation_to(hit.memory, entry.memory) in ("duplicate", "conflict"):
            return Hit(own, entry, hit.score, f"overrides {hit.id}")
    return None
