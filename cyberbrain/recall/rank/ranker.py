"""Puts together the steps of routing: called up, text, nudges, association and cut-off."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cyberbrain.recall.evidence import Evidence
from cyberbrain.recall.hit import Hit, best_first
from cyberbrain.recall.rank import bm25, cues, tag_links
from cyberbrain.recall.rank.query import Query
from cyberbrain.recall.rank.tie_breakers import nudged
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import OWN, Source

MAX_TASK_CHARACTERS = 20_000


class Manner(NamedTuple):
    """How readily a verb speaks up."""

    min_strength: float
    min_share_of_best: float
    neighbours: int
    # A tag links memories only if it is on no more than so many, and this share of the brain.
    widest_tag: int
    widest_tag_share: float


QUIET = Manner(
    min_strength=1, min_share_of_best=0.35, neighbours=2, widest_tag=5, widest_tag_share=0.2
)
CURIOUS = Manner(
    min_strength=0, min_share_of_best=0.1, neighbours=6, widest_tag=50, widest_tag_share=1
)


class Ranking(NamedTuple):
    always: list[Hit]
    matches: list[Hit]
    out_of_scope: bool
    # Whether more may match than were scored.
    partial: bool


def rank(
    sources: Sequence[Source],
    scope: Scope,
    manner: Manner,
    task: str,
    triggers: Sequence[str],
    paths: Sequence[str],
    wanted: int,
) -> Ranking:
    if len(task) > MAX_TASK_CHARACTERS:
        half = MAX_TASK_CHARACTERS // 2
        task = f"{task[:half]}\n{task[-half:]}"
    query = Query(sources, "\n".join([task, *triggers]))
    evidence = Evidence(query)
    inside, outside = bm25.text_matches(sources, query, scope, wanted)
    direct = nudged(tag_links.lift_by_tags(_convincing(inside, evidence, manner), query))
    best = direct[0].score if direct else 1
    direct = [hit for hit in direct if hit.score >= best * manner.min_share_of_best]
    for hit in direct:
        hit.why = bm25.explain(hit, query)
    called_up = [
        bm25.scored(hit, query)
        for source in sources
        for hit in (
            *cues.by_trigger(source, scope, task, triggers),
            *cues.by_path(source, scope, task, paths),
        )
    ]
    for hit in called_up:
        hit.score += best * 1.01
    matches = _unique(best_first(called_up) + direct)
    widest = min(manner.widest_tag, int(manner.widest_tag_share * query.size))
    linked = tag_links.neighbours(matches, sources, scope, query, widest)
    matches = _with_neighbours(matches, linked, best, manner)
    always = _always_on(sources, scope, query)
    if len(sources) > 1:
        from cyberbrain.recall.precedence import prefer_own

        always, matches = (
            _unique(prefer_own(hits, sources[0], scope, wanted)) for hits in (always, matches)
        )
    out_of_scope = not matches and bool(_convincing(outside, evidence, manner))
    return Ranking(always, matches, out_of_scope, len(direct) >= max(bm25.SHORTLIST, wanted))


def _convincing(hits: list[Hit], evidence: Evidence, manner: Manner) -> list[Hit]:
    """If nothing has a word of the task itself, words that are merely close must convince alone."""
    is_literal = any(term == match.found for hit in hits for term, match in hit.matched.items())
    bar = manner.min_strength if is_literal else 1
    return [hit for hit in hits if not bar or evidence.strength(hit) >= bar]


def _with_neighbours(
    matches: list[Hit], linked: list[Hit], best: float, manner: Manner
) -> list[Hit]:
    """A neighbour may pass a weak match, but never a strong one."""
    ranked, room = {hit.id: hit for hit in matches}, manner.neighbours
    for hit in linked:
        hit.score = min(hit.score, best * tag_links.PULL)
        if room and (hit.id not in ranked or ranked[hit.id].score < hit.score):
            ranked[hit.id], room = hit, room - 1
    return sorted(ranked.values(), key=lambda hit: -hit.score)


def _always_on(sources: Sequence[Source], scope: Scope, query: Query) -> list[Hit]:
    """The most relevant come first, in case they do not all fit."""
    hits = [
        bm25.scored(Hit(source, entry, why="always on"), query)
        for source in sources
        if source.always
        for entry in filter(scope.admits, source.snapshot.index.labelled("always"))
    ]
    return sorted(best_first(hits), key=lambda hit: hit.source.name != OWN)


def _unique(hits: list[Hit]) -> list[Hit]:
    first: dict[str, Hit] = {}
    for hit in hits:
        first.setdefault(hit.id, hit)
    return list(first.values())
