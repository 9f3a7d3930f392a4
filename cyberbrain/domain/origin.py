"""The file and the headings that an imported memory's `origin` records."""

from __future__ import annotations

from cyberbrain.domain.memory import Memory

# In an origin: before a heading below the last, and before another place with the same rule.
SUBHEADING, OTHER_HEADING = " > ", " | "


def file_of(origin: str | None) -> str:
    return (origin or "").partition("#")[0]


def heading_of(memory: Memory) -> str:
    """The headings that an imported rule stood under, less those that its summary starts with.

    They may be all that limits the rule, as "Frontend" limits "Timeout is 60 seconds".
    """
    anchor = (memory.origin or "").partition("#")[2]
    if anchor == memory.id:  # A line of JSON has its id there.
        return ""
    places = [
        SUBHEADING.join(
            name for name in place.split(SUBHEADING) if not _leads(name, memory.summary)
        )
        for place in anchor.split(OTHER_HEADING)
    ]
    return OTHER_HEADING.join(places) if all(places) else ""


def under(heading: str, summary: str) -> str:
    return f'Under "{heading}": {summary}' if heading else summary


def headed_summary(memory: Memory) -> str:
    return under(heading_of(memory), memory.summary)


def _leads(heading: str, summary: str) -> bool:
    """Whether the summary starts with it, or goes on with it after a colon."""
    _, found, rest = f": {summary}".casefold().partition(f": {heading}".casefold().rstrip("…"))
    return bool(found) and (heading.endswith("…") or not rest[:1].isalnum())
