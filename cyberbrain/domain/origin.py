"""The file and the headings that an imported memory's `origin` records."""

from __future__ import annotations

from cyberbrain.domain.memory import Memory

SUBHEADING = " > "  # Between a heading and one below it.
OTHER_HEADING = " | "  # Between two places that have the same rule.


def file_of(origin: str | None) -> str:
    return (origin or "").partition("#")[0]


def heading_of(memory: Memory) -> str:
    """The headings that an imported rule stood under, less those that its summary starts with.

    They may be all that limits the rule, as "Frontend" limits "Timeout is 60 seconds".
    """
    return headings_in(memory.origin, memory.id, memory.summary)


def headings_in(origin: str | None, memory_id: str, summary: str) -> str:
    """Return `heading_of` a memory that has these fields."""
    anchor = (origin or "").partition("#")[2]
    if anchor in ("", memory_id):  # A line of JSON has its id there.
        return ""
    places = []
    for place in anchor.split(OTHER_HEADING):
        names = place.split(SUBHEADING)
        kept = [name for name in names if not _summary_repeats(name, summary)]
        places.append(SUBHEADING.join(kept))
    if not all(places):  # In one place at least, no heading limits the rule.
        return ""
    return OTHER_HEADING.join(places)


def under(heading: str, summary: str) -> str:
    """Put a heading before the summary, as agents are shown it."""
    if not heading:
        return summary
    return f'Under "{heading}": {summary}'


def headed_summary(memory: Memory) -> str:
    return under(heading_of(memory), memory.summary)


def _summary_repeats(heading: str, summary: str) -> bool:
    """Whether the summary has the heading at its start, or just after a colon."""
    _, found, rest = f": {summary}".casefold().partition(f": {heading}".casefold().rstrip("…"))
    return bool(found) and (heading.endswith("…") or not rest[:1].isalnum())
