"""Follows the tags of the best hits to their neighbours."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from itertools import islice

from cyberbrain.recall.hit import Hit, best_first
from cyberbrain.recall.relevance import Relevance
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Source
from cyberbrain.text.terms import fold

_SEEDS = 5
# The most that shared tags can add to a hit, as a share of the best score.
_LIFT = 0.2
_LIFTED = 30
# A neighbour scores at most this share of the hit that brought it.
_PULL = 0.5


def lift_by_tags(hits: list[Hit], relevance: Relevance) -> list[Hit]:
    """Favour matches on the subject that the best matches agree on."""
    seeds = hits[:_SEEDS]
    if not (votes := _votes(seeds, relevance)):
        return hits
    total, best = sum(seed.score for seed in seeds), hits[0].score
    for hit in hits[:_LIFTED]:
        shared = max((votes[fold(tag)] for tag in hit.memory.tags), default=0)
        hit.score += _LIFT * best * shared / total
    return best_first(hits)


def neighbours(
    seeds: list[Hit], sources: Sequence[Source], scope: Scope, relevance: Relevance, widest: int
) -> list[Hit]:
    """Memories that share a tag with a seed. A tag on over `widest` memories links none."""
    seeds = seeds[:_SEEDS]
    counts = relevance.counts("tag", [fold(tag) for seed in seeds for tag in seed.memory.tags])
    found: dict[str, Hit] = {}
    for seed in seeds:
        for tag in seed.memory.tags:
            if not 1 < (count := counts[fold(tag)]) <= widest:
                continue
            pull = _PULL * seed.score * (2 / count) ** 0.25
            for source in sources:
                linked = filter(scope.admits, source.snapshot.index.labelled("tag", [fold(tag)]))
                for entry in islice(linked, widest):
                    hit = Hit(source, entry, pull, f"shares the tag {tag}")
                    if hit.id != seed.id and (known := found.setdefault(hit.id, hit)) is not hit:
                        # Each further link counts, but can never lift it above its best seed.
                        if pull > known.score:
                            known.score, pull_left, known.why = pull, known.score, hit.why
                        else:
                            pull_left = pull
                        known.score = min(known.score + pull_left / 10, _PULL * seeds[0].score)
    return best_first(list(found.values()))


def _votes(seeds: list[Hit], relevance: Relevance) -> Counter[str]:
    votes = Counter[str]()
    for seed in seeds:
        for tag in seed.memory.tags:
            votes[fold(tag)] += seed.score  # type: ignore[assignment]
    return votes
