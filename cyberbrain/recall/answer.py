"""What routing returns."""

from dataclasses import dataclass, field
from typing import Literal

from cyberbrain.domain.origin import under
from cyberbrain.text.display import one_line, visible

# The `why` of a standing rule.
ALWAYS_ON = "always on"


@dataclass(frozen=True, kw_only=True)
class Item:
    """A memory that was routed to a task. One from a mount has the id `NAME:id`.

    `heading` is what an imported rule stood under in its file, where the summary lacks that.
    `score` orders the items, and `relevance` is the chance, from 0 to 1, that it bears on the task.
    `step` counts from 1 along a path of steps, which are served together and in order.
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
    relevance: float = 0
    step: int = 0

    @property
    def text(self) -> str:
        """The memory as it is printed, and as the budget counts it."""
        has_more = "; has a body" if self.body_tokens and not self.body else ""
        statement = under(self.heading, self.summary)
        line = one_line(f"[{self.kind}] {statement} ({self.id}; {self.why}{has_more})")
        lines = [f"- {step_label(self.step)}{line}"]
        if self.body:
            lines += (f"  {line}".rstrip(" ") for line in visible(self.body).split("\n"))
        return "\n".join(lines) + "\n"


def step_label(step: int) -> str:
    return f"Step {step}: " if step else ""


MissReason = Literal[
    "below the bar",
    "out of scope",
    "expired",
    "retired",
    "awaiting review",
    "over the budget",
    "reworded",
]


@dataclass(frozen=True, kw_only=True)
class Miss:
    """A memory that was not served. `advice` says what would bring it up.

    If it is awaiting review, `candidate` is the id of its candidate.
    """

    id: str
    summary: str
    reason: MissReason
    relevance: float
    advice: str
    candidate: str = ""


@dataclass(frozen=True)
class ChangedSource:
    """A file on this machine that now words the memories `ids` differently, so they were left out.

    Importing `paths`, with `project` unless that is empty, proposes their updates.
    """

    file: str
    ids: list[str]
    paths: list[str]
    project: str


@dataclass(frozen=True, kw_only=True)
class Answer:
    """The memories for a task, best first.

    `text` is ready for a prompt, and `tokens` is its estimated size. `omitted` counts the matches
    that the limit or budget left out; those among them whose summary still fitted are in
    `too_long`. If there are no items, or there are `changed_sources`, `note` says why. `missed`
    is filled by `explain`.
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
    missed: list[Miss] = field(default_factory=list)
    changed_sources: list[ChangedSource] = field(default_factory=list)
