"""What routing returns."""

from __future__ import annotations

from dataclasses import dataclass

from cyberbrain.model.memory import Memory
from cyberbrain.text.display import one_line, visible

# In an origin: before a heading below the last, and before another place with the same rule.
SUBHEADING, OTHER_HEADING = " > ", " | "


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


@dataclass(frozen=True, kw_only=True)
class Item:
    """A memory that was routed to a task. One from a mount has the id `NAME:id`.

    `heading` is what an imported rule stood under in its file, where the summary lacks that.
    """

    id: str
    summary: str
    kind: str
    tags: list[str]
    score: float
    why: str
    version: str
    brain: str
    origin: str | None
    body_tokens: int
    body: str = ""
    heading: str = ""

    @property
    def text(self) -> str:
        """The memory as it is printed, and as the budget counts it."""
        has_more = "; has a body" if self.body_tokens and not self.body else ""
        statement = under(self.heading, self.summary)
        line = one_line(f"[{self.kind}] {statement} ({self.id}; {self.why}{has_more})")
        body = "".join(f"\n  {line}".rstrip(" ") for line in visible(self.body).split("\n"))
        return f"- {line}{body if self.body else ''}\n"


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The memories for a task, best first.

    `text` is ready for a prompt, and `tokens` is its estimated size. `omitted` counts the matches
    that the limit or budget left out; those among them whose summary still fitted are in
    `too_long`. If there are no items, `note` tells a person why.
    """

    commit: str
    items: list[Item]
    tokens: int
    omitted: int
    text: str
    too_long: list[Item]
    note: str
    commits: dict[str, str]
    unavailable: dict[str, str]


def _leads(heading: str, summary: str) -> bool:
    """Whether the summary starts with it, or goes on with it after a colon."""
    _, found, rest = f": {summary}".casefold().partition(f": {heading}".casefold().rstrip("…"))
    return bool(found) and (heading.endswith("…") or not rest[:1].isalnum())
