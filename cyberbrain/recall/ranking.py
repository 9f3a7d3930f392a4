"""Puts together the steps of routing: called up, text, nudges, association and cut-off."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import NamedTuple

from cyberbrain.recall import association, called
from cyberbrain.recall.hit import Hit, best_first
from cyberbrain.recall.relevance import Relevance
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import OWN, Source
from cyberbrain.recall.usage import Use

MAX_TASK_CHARACTERS = 20_000

_NUDGED = 30
_USABLE_LIFT, _MAX_USAGE_LIFT, _FADING = 0.03, 0.08, 0.12
_FULL_USAGE = 30
# A URL, an address, or a name such as qa-admin beside a word for an account.
_USABLE_AT_ONCE = (
    r"(?i)://|\bwww\.|\w@\w|\w[-_\d][a-z]*`? ?(?:account|user\b|账号|账户|帐号)"
    r"|(?:account|user|(?:log|sign) ?in as|账号|账户|帐号)\W{0,3}(?:is |是|为|用)? ?`?[a-z]+[-_\d]"
)


class Manner(NamedTuple):
    """How readily a verb speaks up."""

    min_strength: float
    min_share_of_best: float
    neighbours: int
    widest_tag: int


QUIET = Manner(min_strength=1.3, min_share_of_best=0.5, neighbours=2, widest_tag=5)
CURIOUS = Manner(min_strength=0, min_share_of_best=0.1, neighbours=8, widest_tag=50)


class Ranking(NamedTuple):
    always: list[Hit]
    matches: list[Hit]
    out_of_scope: int


def rank(
    sources: Sequence[Source],
    scope: Scope,
    manner: Manner,
    task: str,
    triggers: Sequence[str] = (),
    paths: Sequence[str] = (),
    wanted: int = 0,
) -> Ranking:
    if len(task) > MAX_TASK_CHARACTERS:
        half = MAX_TASK_CHARACTERS // 2
        task = f"{task[:half]}\n{task[-half:]}"
    relevance = Relevance(sources, "\n".join([task, *triggers]))
    direct = _nudged(association.lift_by_tags(relevance.hits(scope, wanted), relevance))
    best = direct[0].score if direct else 1
    strong = [hit for hit in direct if _is_strong(hit, best, manner)]
    for hit in strong:
        hit.why = relevance.explain(hit)
    called_up = [
        relevance.scored(hit)
        for source in sources
        for hit in (
            *called.by_trigger(source, scope, task, triggers),
            *called.by_path(source, scope, task, paths),
        )
    ]
    for hit in called_up:
        hit.score += best
    matches = _unique(best_first(called_up) + strong)
    linked = association.neighbours(matches, sources, scope, relevance, manner.widest_tag)
    matches = _with_neighbours(matches, linked, manner)
    always = _always_on(sources, scope, relevance)
    if len(sources) > 1:
        from cyberbrain.recall.precedence import prefer_own

        always, matches = (
            _unique(prefer_own(hits, sources[0], scope, wanted)) for hits in (always, matches)
        )
    missed = sum(_is_strong(hit, 0, manner) for hit in relevance.out_of_scope)
    return Ranking(always, matches, missed)


def _is_strong(hit: Hit, best: float, manner: Manner) -> bool:
    return hit.strength >= manner.min_strength and hit.score >= best * manner.min_share_of_best


def _nudged(hits: list[Hit]) -> list[Hit]:
    uses: dict[str, dict[str, Use]] = {}
    for hit in hits[:_NUDGED]:
        if (name := hit.source.name) not in uses:
            uses[name] = hit.source.usage.of(other.entry.id for other in hits[:_NUDGED])
        use = uses[name].get(hit.entry.id, Use())
        lift = _MAX_USAGE_LIFT * min(1, math.log1p(use.uses) / math.log1p(_FULL_USAGE))
        if re.search(_USABLE_AT_ONCE, hit.memory.summary):
            lift += _USABLE_LIFT
        hit.score *= 1 - _FADING if use.faded else 1 + lift
    return best_first(hits)


def _with_neighbours(matches: list[Hit], linked: list[Hit], manner: Manner) -> list[Hit]:
    """Neighbours go behind the direct hits, so that they never displace one."""
    known = {hit.id for hit in matches}
    added = [hit for hit in linked if hit.id not in known][: manner.neighbours]
    return matches + added


def _always_on(sources: Sequence[Source], scope: Scope, relevance: Relevance) -> list[Hit]:
    """The most relevant come first, in case they do not all fit."""
    hits = [
        relevance.scored(Hit(source, entry, why="always on"))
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
