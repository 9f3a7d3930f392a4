"""Follows the tags of the best hits to their neighbours."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence

from cyberbrain.recall.hit import Hit, best_first
from cyberbrain.recall.rank.query import Query
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Source
from cyberbrain.text.terms import fold

_VOTERS = 8
_LIFTED = 20
_SEEDS = 3
# The most that a shared tag can add to a match, as a share of the best score.
_LIFT = 0.5
# A neighbour scores at most this share of the hit that brought it.
PULL = 0.4


def lift_by_tags(hits: list[Hit], query: Query) -> list[Hit]:
    """Favour matches on the subject that the best matches agree on, if it is a rare one."""
    votes = defaultdict[str, float](float)
    total = sum(hit.score for hit in hits[:_VOTERS])
    for hit in hits[:_VOTERS]:
        for tag in hit.tags:
            votes[fold(tag)] += hit.score / total
    if not votes:
        return hits
    for tag, count in query.pooled("tag", votes).items():
        votes[tag] *= _LIFT * hits[0].score * query.rarity(count) / query.rarity(1)
    for hit in hits[:_LIFTED]:
        # Never by more than its own score, so that a tag cannot make a stray word a good match.
        hit.score += min(hit.score, max((votes[fold(tag)] for tag in hit.tags), default=0))
    return best_first(hits)


def neighbours(
    seeds: list[Hit], sources: Sequence[Source], scope: Scope, query: Query, widest: int
) -> list[Hit]:
    """Return the memories that share a tag with a seed, if at most `widest` have that tag."""
    tagged = [(seed, tag) for seed in seeds[:_SEEDS] for tag in seed.tags]
    counts = query.pooled("tag", {fold(tag) for _, tag in tagged})
    links = defaultdict[str, list[Hit]](list)
    for seed, tag in tagged:
        count = counts[fold(tag)]
        if not 1 < count <= widest:
            continue
        pull = PULL * seed.score * (2 / count) ** 0.25
        for source in sources:
            for entry in filter(scope.admits, source.snapshot.index.labelled("tag", [fold(tag)])):
                hit = Hit(source, entry, pull, f"shares the tag {tag}")
                links[hit.id].append(hit)
    found = []
    for strongest, *others in map(best_first, links.values()):
        more = sum(other.score for other in others) / 10
        strongest.score = min(strongest.score + more, PULL * seeds[0].score)
        found.append(strongest)
    return best_first(found)
