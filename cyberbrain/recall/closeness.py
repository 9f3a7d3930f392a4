"""How close memories are by their words and tags: the cosine of their TF-IDF vectors."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Sequence

from cyberbrain.domain.memory import Memory
from cyberbrain.recall.memory_search import telling_terms
from cyberbrain.text.term_weights import weight
from cyberbrain.text.terms import fold

# Below this, two memories share a common tag or some stray words at most.
_LEAST_CLOSENESS = 0.1
# A tag was chosen to say what a memory is about, so it counts for more than a word.
_TAG_WEIGHT = 1.5


class Closeness:
    """Compares the memories of one brain. What few of them share is a closer tie."""

    def __init__(self, memories: Sequence[Memory]) -> None:
        self._memories = memories
        self._features = {memory.id: _features(memory) for memory in memories}
        self._counts = Counter(key for own in self._features.values() for key in own)
        self._vectors: dict[str, dict[str, float]] = {}

    def between(self, a: Memory, b: Memory) -> float:
        """Return a number from 0 to 1. One word in common, however rare, counts as nothing."""
        ours = self._vector(a)
        theirs = self._vector(b)
        shared = ours.keys() & theirs.keys()
        if len(shared) < 2 and not any(key.startswith("#") for key in shared):
            return 0
        return math.fsum(ours[key] * theirs[key] for key in shared)

    def neighbours(
        self, seeds: Sequence[Memory], among: Sequence[Memory] | None = None
    ) -> list[Memory]:
        """Return the other memories that are close to any of the seeds, closest first."""
        seed_ids = {seed.id for seed in seeds}
        others = [m for m in (self._memories if among is None else among) if m.id not in seed_ids]
        scores = {m.id: max((self.between(seed, m) for seed in seeds), default=0) for m in others}
        close = [memory for memory in others if scores[memory.id] >= _LEAST_CLOSENESS]
        return sorted(close, key=lambda memory: -scores[memory.id])

    def _vector(self, memory: Memory) -> dict[str, float]:
        if memory.id not in self._vectors:
            features = self._features.get(memory.id) or _features(memory)
            weights = {
                key: share * math.log1p(len(self._memories) / max(self._counts[key], 1))
                for key, share in features.items()
            }
            length = math.hypot(*weights.values()) or 1
            self._vectors[memory.id] = {key: value / length for key, value in weights.items()}
        return self._vectors[memory.id]


def _features(memory: Memory) -> dict[str, float]:
    text = "\n".join([memory.summary, *memory.triggers])
    words = {term: weight(term) for term in telling_terms(text)}
    return words | {f"#{fold(tag)}": _TAG_WEIGHT for tag in memory.tags}
