"""A memory on its way into an answer."""

from typing import NamedTuple

from cyberbrain.catalog.index import Entry, parse_line
from cyberbrain.catalog.rows import Row, memory_of
from cyberbrain.catalog.tool_cues import CueMatch
from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import heading_of
from cyberbrain.recall.answer import Item
from cyberbrain.recall.sources import Source


class Match(NamedTuple):
    """What one of the task's terms added to a score, and the memory's term that it was found as."""

    score: float
    found: str


class Hit:
    """A matching memory. `score` orders it, and `relevance` decides whether it is served.

    `matched` is keyed by the task's terms, and `passage` numbers the one that gave the score.
    `is_called` means that the task has one of its cues exactly, which passes any bar.
    """

    def __init__(self, source: Source, entry: Entry, score: float = 0, why: str = "") -> None:
        self.source = source
        self.entry = entry
        self.score = score
        self.why = why
        self.relevance = 0.0
        self.is_called = False
        self.cue: CueMatch | None = None
        self.id = source.qualified(entry.id)
        self.matched: dict[str, Match] = {}
        self.passage = 0
        self._row: Row = {}
        self._memory: Memory | None = None

    @property
    def row(self) -> Row:
        """The catalog row: enough for ranking, and cheaper than `memory`."""
        self._row = self._row or parse_line(self.entry.line)
        return self._row

    @property
    def tags(self) -> list[str]:
        return list(self.row.get("tags", ()))

    @property
    def memory(self) -> Memory:
        self._memory = self._memory or memory_of(self.row, self.entry.id)
        return self._memory


def best_first(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.id))


def item_of(hit: Hit) -> Item:
    memory = hit.memory
    return Item(
        id=hit.id,
        summary=memory.summary,
        kind=memory.kind,
        tags=memory.tags,
        score=round(hit.score, 3),
        why=hit.why,
        version=memory.version,
        brain=hit.source.name,
        origin=memory.origin,
        body_tokens=memory.body_tokens,
        heading=heading_of(memory),
        relevance=round(hit.relevance, 3),
    )
