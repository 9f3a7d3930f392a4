"""Puts the steps of routing together: cues and text, relevance, the bar, order and neighbours."""

from collections.abc import Sequence
from typing import NamedTuple

from cyberbrain.catalog.search_keys import phrase_forms
from cyberbrain.catalog.tool_cues import ToolCall
from cyberbrain.recall.answer import ALWAYS_ON
from cyberbrain.recall.hit import Hit, best_first
from cyberbrain.recall.noise import without_noise
from cyberbrain.recall.rank import bm25, cues, tag_links
from cyberbrain.recall.rank.overlap import Contest
from cyberbrain.recall.rank.query import Query
from cyberbrain.recall.rank.relevance import relevance
from cyberbrain.recall.rank.tie_breakers import break_ties
from cyberbrain.recall.request import ASKED_BAR, Request
from cyberbrain.recall.sources import OWN, Source

# Only so many of the best text matches are rivals, and are judged for a hook.
RIVALS = 10
# A search also looks for the words of a command or an error.
_SEARCHED_CHARACTERS = 2000


class Candidates(NamedTuple):
    """The memories that match a task at all, each with its BM25 score. The best come first."""

    contest: Contest
    by_cue: list[Hit]
    by_text: list[Hit]
    out_of_scope: list[Hit]


class Ranking(NamedTuple):
    always: list[Hit]
    matches: list[Hit]
    # Whether a memory would have matched but for its scope.
    out_of_scope: bool
    # Whether more may match than were scored.
    partial: bool


def find_candidates(sources: Sequence[Source], request: Request) -> Candidates:
    texts = [request.task, *request.triggers]
    if request.verb.is_search:
        texts += (text[:_SEARCHED_CHARACTERS] for text in request.commands + request.errors)
    query = Query(sources, "\n".join(texts))
    by_text, outside = bm25.text_matches(sources, query, request.scope, request.limit)
    phrases = query.phrases + [form for given in request.triggers for form in phrase_forms(given)]
    by_cue: list[Hit] = []
    for source in sources:
        paths = request.paths + cues.paths_named(source, request.task)
        by_cue += cues.by_call(
            source, request.scope, ToolCall(request.commands, paths, request.errors)
        )
        by_cue += cues.by_trigger(source, request.scope, phrases)
    by_cue = best_first([bm25.scored(hit, query) for hit in by_cue])
    return Candidates(Contest(query, by_text[:RIVALS]), by_cue, by_text, outside)


def rank(sources: Sequence[Source], request: Request) -> Ranking:
    found = find_candidates(sources, request)
    always = _always_on(sources, request, found.contest.query)
    if request.is_unasked:
        matches = _most_relevant(found, request)
    else:
        matches = _best_matches(found, sources, request)
    if len(sources) > 1:
        from cyberbrain.recall.precedence import prefer_own

        always = unique(prefer_own(always, sources[0], request.scope, request.limit))
        matches = unique(prefer_own(matches, sources[0], request.scope, request.limit))
    out_of_scope = not matches and any(
        relevance(found.contest, hit) >= request.reach.bar
        for hit in found.out_of_scope
        if not request.scope.has_expired(hit.entry)
    )
    partial = len(found.by_text) >= max(bm25.SHORTLIST, request.limit)
    return Ranking(always, matches, out_of_scope, partial and len(matches) > request.limit)


def unasked_candidates(found: Candidates) -> list[Hit]:
    """Return the hits that a hook judges, each memory once."""
    called = [hit for hit in found.by_cue if hit.is_called]
    return unique(called[:RIVALS] + found.by_cue[:RIVALS] + found.contest.rivals)


def _most_relevant(found: Candidates, request: Request) -> list[Hit]:
    """Return what passes the bar, by relevance. Tags bring in no neighbours."""
    hits = unasked_candidates(found)
    _judge(hits, found.contest)
    passed = [hit for hit in hits if hit.is_called or hit.relevance >= request.reach.bar]
    _describe(passed, found.contest.query)
    passed = without_noise(passed)
    for hit in passed:
        hit.score = hit.relevance + (1 if hit.is_called else 0)
    return break_ties(best_first(passed))


def _best_matches(found: Candidates, sources: Sequence[Source], request: Request) -> list[Hit]:
    """Return all that a cue calls up, then text matches by score, with neighbours among them."""
    query = found.contest.query
    reach = request.reach
    judged = max(2 * RIVALS, request.limit)
    _judge(found.by_cue[:judged] + found.by_text[:judged], found.contest)
    direct = _worth_offering(found.by_text, query, reach.bar)
    direct = break_ties(tag_links.lift_by_tags(direct, query))
    best = direct[0].score if direct else 1
    direct = [hit for hit in direct if hit.score >= best * reach.least_share_of_best]
    _describe(direct, query)
    for hit in found.by_cue:
        hit.score += best * 1.01
    matches = unique(found.by_cue + direct)
    widest = min(reach.widest_tag, int(reach.widest_tag_share * query.size))
    linked = tag_links.neighbours(matches, sources, request.scope, query, widest)
    return _with_neighbours(matches, linked, best, reach.neighbours)


def _worth_offering(hits: list[Hit], query: Query, bar: float) -> list[Hit]:
    """Return the hits that pass the bar, or that have every word of the task.

    If none has a word of the task itself, even a search offers only those that pass a bar.
    """
    if not any(term == match.found for hit in hits for term, match in hit.matched.items()):
        bar = max(bar, ASKED_BAR)
    return [hit for hit in hits if hit.relevance >= bar or _has_every_word(hit, query)]


def _has_every_word(hit: Hit, query: Query) -> bool:
    own = {term for term, match in hit.matched.items() if term == match.found}
    return own == query.all_terms


def _judge(hits: list[Hit], contest: Contest) -> None:
    for hit in hits:
        hit.relevance = relevance(contest, hit)


def _describe(hits: list[Hit], query: Query) -> None:
    for hit in hits:
        hit.why = hit.why or bm25.describe_match(hit, query)


def _with_neighbours(matches: list[Hit], linked: list[Hit], best: float, room: int) -> list[Hit]:
    """Add up to `room` neighbours. One may pass a weak match, but never a strong one."""
    ranked = {hit.id: hit for hit in matches}
    for hit in linked:
        hit.score = min(hit.score, best * tag_links.PULL)
        if room and (hit.id not in ranked or ranked[hit.id].score < hit.score):
            ranked[hit.id] = hit
            room -= 1
    return sorted(ranked.values(), key=lambda hit: -hit.score)


def _always_on(sources: Sequence[Source], request: Request, query: Query) -> list[Hit]:
    """Return the always-on memories, the best matches first in case they do not all fit."""
    hits = [
        bm25.scored(Hit(source, entry, why=ALWAYS_ON), query)
        for source in sources
        if source.always
        for entry in filter(request.scope.admits, source.snapshot.index.labelled("always"))
    ]
    return sorted(best_first(hits), key=lambda hit: hit.source.name != OWN)


def unique(hits: list[Hit]) -> list[Hit]:
    """Return the first hit for each memory."""
    first: dict[str, Hit] = {}
    for hit in hits:
        first.setdefault(hit.id, hit)
    return list(first.values())
