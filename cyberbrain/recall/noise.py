"""Keeps a hook from repeating a serving that the person has marked as noise."""

from __future__ import annotations

from cyberbrain.recall.hit import Hit
from cyberbrain.recall.usage import NoiseMark

# What the log says of a match by text, in place of the prompt's words.
BY_TEXT = "matches its text"
# A match by text must beat the one that was noise by this much.
_MARGIN = 0.05


def logged_reason(why: str) -> str:
    """Return a `why` that holds the memory's own cue, and no word of the prompt."""
    return BY_TEXT if why.startswith("matches ") else why


def came_with_another(why: str) -> bool:
    """Whether a memory was served only beside another one, so that a mark would not stop it."""
    return why.startswith(("comes before ", "goes before ", "overrides "))


def without_noise(hits: list[Hit]) -> list[Hit]:
    """Drop each hit that comes by a marked cue, or by text that matches no better than a mark."""
    usages = {hit.source.name: hit.source.usage for hit in hits}
    ids = [hit.entry.id for hit in hits]
    marks = {name: usage.noise_marks(ids) for name, usage in usages.items()}
    return [hit for hit in hits if not any(_covers(mark, hit) for mark in marks[hit.source.name])]


def _covers(mark: NoiseMark, hit: Hit) -> bool:
    if mark.id != hit.entry.id:
        return False
    if hit.is_called or hit.cue:
        return mark.why == hit.why
    return hit.relevance < mark.relevance + _MARGIN
