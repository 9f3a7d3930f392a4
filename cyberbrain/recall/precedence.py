"""Orders the person's own memories and those of mounts. Only equal text leaves one out."""

from __future__ import annotations

from cyberbrain.domain.origin import heading_of
from cyberbrain.recall.hit import Hit
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.similar import closest_entries, relation_to
from cyberbrain.recall.sources import OWN, Source
from cyberbrain.text.likeness import is_same_text, similarity

# Each check is a search, so matches past any likely limit keep their place unchecked.
_MAX_CHECKED = 30
# An own match with this share of a mount's terms goes ahead of it, whatever their relation.
_ALIKE = 0.5


def prefer_own(hits: list[Hit], own: Source, scope: Scope, wanted: int) -> list[Hit]:
    """Return the hits with each mount's memory after any own memory that resembles it.

    A mount's memory is left out only if one that comes before it says exactly the same.
    """
    matched = {hit.id for hit in hits if hit.source.name == OWN}
    ordered: dict[str, Hit] = {}
    checks_left = max(_MAX_CHECKED, wanted)
    for hit in hits:
        if hit.source.name != OWN and checks_left:
            checks_left -= 1
            counterpart = _counterpart(hit, own, scope, matched)
            if counterpart:
                ordered.setdefault(counterpart.id, counterpart)
            if any(_says_the_same(earlier, hit) for earlier in ordered.values()):
                continue
        ordered.setdefault(hit.id, hit)
    return list(ordered.values())


def _counterpart(hit: Hit, own: Source, scope: Scope, matched: set[str]) -> Hit | None:
    """Return the own memory to serve ahead of a mount's hit, if there is one."""
    closest = None
    for entry in filter(scope.admits, closest_entries(own.snapshot.index, hit.memory, frozenset())):
        counterpart = Hit(own, entry, hit.score, f"goes before {hit.id}")
        if _says_the_same(counterpart, hit):
            counterpart.why = f"overrides {hit.id}"
            return counterpart
        memory = counterpart.memory
        is_alike = (
            counterpart.id in matched and similarity(memory.summary, hit.memory.summary) >= _ALIKE
        )
        if is_alike or relation_to(hit.memory, memory) in ("duplicate", "conflict"):
            closest = closest or counterpart
    return closest


def _says_the_same(kept: Hit, other: Hit) -> bool:
    """Whether serving `kept` gives all of `other`: its summary, heading, body and step."""
    ours = kept.memory
    theirs = other.memory
    if not is_same_text(ours.summary, theirs.summary) or heading_of(ours) != heading_of(theirs):
        return False
    if theirs.is_fragment and not (theirs.needs or theirs.provides):
        return True
    # The catalog has no bodies, but its digest covers them.
    return bool(kept.row["digest"] == other.row["digest"])
