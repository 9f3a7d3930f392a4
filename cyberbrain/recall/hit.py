"""A memory on its way into an answer."""

from __future__ import annotations

from cyberbrain.catalog.index import Entry
from cyberbrain.model.memory import Memory
from cyberbrain.recall.sources import Source


class Hit:
    """`score` orders hits. `strength` says whether one is worth showing at all."""

    __slots__ = ("_memory", "entry", "matched", "score", "source", "strength", "why")

    def __init__(self, source: Source, entry: Entry, score: float = 0, why: str = "") -> None:
        self.source = source
        self.entry = entry
        self.score = score
        self.why = why
        self.strength = 0.0
        self.matched: dict[str, float] = {}
        self._memory: Memory | None = None

    @property
    def id(self) -> str:
        return self.source.qualified(self.entry.id)

    @property
    def memory(self) -> Memory:
        self._memory = self._memory or self.entry.memory
        return self._memory


def best_first(hits: list[Hit]) -> list[Hit]:
    return sorted(hits, key=lambda hit: (-hit.score, hit.id))
