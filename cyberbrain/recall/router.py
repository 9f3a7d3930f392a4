"""The one read path: from a task to an answer."""

from __future__ import annotations

from collections.abc import Callable, Collection
from functools import cache

from cyberbrain.errors import Entrance, NextStep, advise
from cyberbrain.recall.answer import Answer, ChangedSource
from cyberbrain.recall.budget import Selection, footer
from cyberbrain.recall.hit import Hit
from cyberbrain.recall.rank.ranker import Ranking, rank
from cyberbrain.recall.request import MAX_UNASKED, Request
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.source_check import SourceCheck, is_outdated
from cyberbrain.recall.sources import Sources
from cyberbrain.recall.standing import beyond_budget
from cyberbrain.text.display import one_line, plural
from cyberbrain.text.terms import estimate_tokens

# Finds the steps before a hit, given the ids of all that match.
FindSteps = Callable[[Sources, Scope, Hit, Collection[str]], list[Hit]]


def route(
    sources: Sources,
    request: Request,
    entrance: Entrance,
    find_steps: FindSteps,
    check: SourceCheck | None = None,
) -> Answer:
    """Return the memories that match, within the limit and budget. `entrance` words the note.

    With `check`, a memory whose source file now words it differently is left out, and named.
    """
    ranked = rank(sources.available, request)

    @cache
    def steps_before(hit: Hit) -> list[Hit]:
        if request.verb.is_search or not hit.memory.needs:
            return []
        matches = {match.id: match for match in ranked.matches}
        steps = find_steps(sources, request.scope, hit, matches.keys())
        return _wanted([matches.get(step.id, step) for step in steps], request, check)

    ranking = _without_unwanted(ranked, request, check, steps_before)
    longest_footer = footer(sources.commits, len(ranking.always + ranking.matches), partial=True)
    room = request.budget - estimate_tokens(longest_footer)
    selection = Selection(request.limit, room, steps_before, bodies=request.verb.bodies)
    if request.is_unasked:
        selection.add_beyond_budget(ranking.always)
    selection.choose(ranking)
    if request.verb.is_search:
        hits = ranking.matches + ranking.always
    else:
        hits = ranking.always + ranking.matches
    order = selection.in_order(hits)
    items = [selection.item(selection.whole[key]) for key in order if key in selection.whole]
    too_long = [
        selection.item(selection.by_summary[key]) for key in order if key in selection.by_summary
    ]
    omitted = len(order) - len(items)
    text = "".join(item.text for item in items + too_long)
    if text:
        text += footer(sources.commits, omitted, partial=ranking.partial)
    if request.track:
        sources.record_use([item.id for item in items])
    note = ""
    changed = list(check.changed.values()) if check else []
    if changed:
        note = advise(*_why_held_back(changed), entrance)
    elif not items:
        note = advise(*_why_empty(sources, request.scope, ranking, omitted), entrance)
    return Answer(
        commit=sources.commit,
        items=items,
        tokens=estimate_tokens(text),
        omitted=omitted,
        text=text,
        too_long=too_long,
        note=note,
        commits=sources.commits,
        unavailable=sources.unavailable,
        changed_sources=changed,
    )


def _without_unwanted(
    ranking: Ranking,
    request: Request,
    check: SourceCheck | None,
    steps_before: Callable[[Hit], list[Hit]],
) -> Ranking:
    """Drop what is excluded or outdated; and unasked, all but what a hook has room for."""
    always = _wanted(ranking.always, request, check)
    matches = _wanted(ranking.matches, request, check)
    if request.is_unasked:
        beyond = set(beyond_budget({hit.id: hit.memory for hit in always}))
        always = [hit for hit in always if hit.id not in beyond]
        always_on = {hit.id for hit in always}
        routed = [hit for hit in matches if hit.id not in always_on]
        kept = always_on | _first_items(routed, steps_before)
        matches = [hit for hit in matches if hit.id in kept]
    return ranking._replace(always=always, matches=matches)


def _first_items(hits: list[Hit], steps_before: Callable[[Hit], list[Hit]]) -> set[str]:
    """Return the ids in the items that a hook has room for. The steps of a path are one item."""
    paths: list[list[str]] = []
    for hit in hits:
        if any(hit.id in path for path in paths):
            continue
        own = [step.id for step in (*steps_before(hit), hit)]
        paths = [path for path in paths if path[-1] not in own]
        if len(paths) < MAX_UNASKED:
            paths.append(own)
    return {key for path in paths for key in path}


def _wanted(hits: list[Hit], request: Request, check: SourceCheck | None) -> list[Hit]:
    if request.exclude:
        hits = [hit for hit in hits if not request.exclude(hit.id, hit.memory)]
    if check:
        hits = [hit for hit in hits if not is_outdated(hit, check)]
    return hits


def _why_held_back(changed: list[ChangedSource]) -> tuple[str, NextStep]:
    memories = plural(sum(len(source.ids) for source in changed), "memory")
    files = ", ".join(source.file for source in changed)
    problem = f"Left out {memories} whose wording has since changed in {files}."
    return one_line(problem), NextStep("import_reworded")


def _why_empty(
    sources: Sources, scope: Scope, ranking: Ranking, omitted: int
) -> tuple[str, NextStep | None]:
    if omitted:
        matched = plural(omitted, "memory")
        return f"{matched} matched, but none fits the budget whole.", NextStep("raise_budget")
    if ranking.out_of_scope:
        problem = f"The memories that match are out of scope here ({scope})."
        return problem, NextStep("widen_scope")
    if not any(source.snapshot.index.size()[0] for source in sources.available):
        return "The brain has no memories yet.", NextStep("teach")
    return "Nothing matched.", None
