"""Finds which of many feature sets are most alike, in time linear in their number."""

from __future__ import annotations

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import chain, combinations

# How many of an item's common features it is grouped by.
_RAREST = 5
# In a larger block, an item is compared only with those within `_WINDOW` places of it.
_SMALL_BLOCK = 12
_WINDOW = 2
_NEAREST = 6


def nearest_pairs(features: Sequence[frozenset[str]]) -> set[tuple[int, int]]:
    """Pair each item with the few that share the most with it. The lower position comes first."""
    counts = Counter(chain.from_iterable(features))
    weights = {key: math.log1p(len(features) / count) for key, count in counts.items()}

    def weight(keys: frozenset[str]) -> float:
        # An exact sum, so that the order of a set cannot settle a tie.
        return math.fsum(map(weights.__getitem__, keys))

    sizes = [weight(item) for item in features]
    met: list[set[int]] = [set() for _ in features]
    for block in _blocks(features, counts):
        reach = len(block) if len(block) <= _SMALL_BLOCK else _WINDOW
        for place, item in enumerate(block):
            met[item].update(block[max(place - reach, 0) : place + reach + 1])
    pairs: set[tuple[int, int]] = set()
    for item, others in enumerate(met):
        scored = [
            (weight(features[item] & features[other]) / (sizes[item] + sizes[other]), other)
            for other in others - {item}
        ]
        pairs.update((min(item, n), max(item, n)) for _, n in heapq.nlargest(_NEAREST, scored))
    return pairs


def _blocks(features: Sequence[frozenset[str]], counts: Counter[str]) -> Iterator[list[int]]:
    """Group items that share a rare feature, or two common ones, with similar items adjacent."""
    ranked = [sorted((counts[key], key) for key in item if counts[key] > 1) for item in features]
    blocks = defaultdict[object, list[int]](list)
    for item in sorted(range(len(features)), key=ranked.__getitem__):
        common = [entry for entry in ranked[item] if entry[0] > _SMALL_BLOCK][:_RAREST]
        rare = [entry for entry in ranked[item] if entry[0] <= _SMALL_BLOCK][: 4 * _RAREST]
        for key in (*rare, *common[:1], *combinations(common, 2)):
            blocks[key].append(item)
    return (block for block in blocks.values() if len(block) > 1)
