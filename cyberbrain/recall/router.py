"""The one read path: from a task to an answer."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, TypedDict

from cyberbrain.domain.memory import Memory
from cyberbrain.errors import InputError
from cyberbrain.recall.answer import Answer
from cyberbrain.recall.budget import Selection, footer
from cyberbrain.recall.rank.ranker import CURIOUS, QUIET, Manner, Ranking, rank
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Pins, Sources
from cyberbrain.text.display import plural
from cyberbrain.text.terms import estimate_tokens


class Routing(TypedDict, total=False):
    """The options of `catalog`, `context` and `recall`."""

    agent: str | None  # The caller. Without it, memories limited to an agent are out of scope.
    project: str | None  # By default, the project of `cwd`.
    cwd: str | os.PathLike[str] | None  # By default, the working folder.
    any_scope: bool
    triggers: Sequence[str]
    paths: Sequence[str | os.PathLike[str]]
    limit: int
    budget: int  # In estimated tokens.
    at: Pins
    track: bool  # Whether it counts as use.
    exclude: Callable[[str, Memory], bool] | None  # Given an id and a memory that the caller has.


class Verb(NamedTuple):
    """What sets `catalog`, `context` and `recall` apart."""

    manner: Manner
    budget: int
    bodies: bool
    track: bool


CATALOG = Verb(QUIET, budget=800, bodies=False, track=False)
CONTEXT = Verb(QUIET, budget=2000, bodies=True, track=True)
RECALL = Verb(CURIOUS, budget=800, bodies=False, track=True)
LIMIT = 8


class Request(NamedTuple):
    task: str
    scope: Scope
    manner: Manner
    triggers: Sequence[str]
    paths: Sequence[str]
    limit: int
    budget: int
    bodies: bool
    track: bool
    exclude: Callable[[str, Memory], bool] | None


def request(verb: Verb, task: str, options: Routing) -> Request:
    if unknown := sorted(options.keys() - Routing.__annotations__.keys()):
        raise TypeError(f"unexpected keyword argument {unknown[0]!r}")
    get = {key: value for key, value in dict[str, Any](options).items() if value is not None}.get
    limit, budget = checked_limit(get("limit", LIMIT)), checked_limit(get("budget", verb.budget))
    scope = Scope(get("agent"), get("project"), cwd=get("cwd"), any_scope=get("any_scope", False))
    triggers, paths = (
        [str(one) for one in ([given] if isinstance(given, str | os.PathLike) else given)]
        for given in (get("triggers", ()), get("paths", ()))
    )
    track, exclude = get("track", verb.track), get("exclude")
    return Request(
        task, scope, verb.manner, triggers, paths, limit, budget, verb.bodies, track, exclude
    )


def checked_limit(number: int) -> int:
    if number < 1:
        raise InputError("A limit or a budget must be at least 1.")
    return min(number, 10**9)


def route(sources: Sources, request: Request) -> Answer:
    ranking = _ranked(sources, request)
    longest_footer = footer(sources.commits, len(ranking.always + ranking.matches), partial=True)
    room = request.budget - estimate_tokens(longest_footer)
    selection = Selection(request.limit, room, bodies=request.bodies)
    selection.choose(ranking)
    # In a search, what was searched for leads.
    first, second = ranking.always, ranking.matches
    order = dict.fromkeys(
        hit.id for hit in (second + first if request.manner is CURIOUS else first + second)
    )
    items, too_long = (
        [selection.item(chosen[key]) for key in order if key in chosen]
        for chosen in (selection.whole, selection.by_summary)
    )
    omitted = len(order) - len(items)
    text = "".join(item.text for item in items + too_long)
    text += footer(sources.commits, omitted, partial=ranking.partial) if text else ""
    if request.track:
        record_use(sources, (item.id for item in items))
    return Answer(
        commit=sources.commit,
        items=items,
        tokens=estimate_tokens(text),
        omitted=omitted,
        text=text,
        too_long=too_long,
        note="" if items else _why_empty(sources, request.scope, ranking, omitted),
        commits=sources.commits,
        unavailable=sources.unavailable,
    )


def record_use(sources: Sources, qualified_ids: Iterable[str]) -> None:
    owned = [sources.owner_of(qualified) for qualified in qualified_ids]
    for source in sources.available:
        source.usage.record(bare for owner, bare in owned if owner is source)


def _ranked(sources: Sources, request: Request) -> Ranking:
    task, scope, manner, triggers, paths, limit = request[:6]
    ranking = rank(sources.available, scope, manner, task, triggers, paths, limit)
    if not (exclude := request.exclude):
        return ranking
    always, matches = (
        [hit for hit in hits if not exclude(hit.id, hit.memory)] for hits in ranking[:2]
    )
    return ranking._replace(always=always, matches=matches)


def _why_empty(sources: Sources, scope: Scope, ranking: Ranking, omitted: int) -> str:
    if omitted:
        matched = plural(omitted, "memory")
        return f"{matched} matched, but none fits the budget whole. Raise --budget, or use `read`."
    if ranking.out_of_scope:
        return (
            f"The memories that match are out of scope here (project {scope.project or 'none'}, "
            f"agent {scope.agent or 'none'}). Name yours with --project and --agent, or use "
            "--any-scope."
        )
    if not any(source.snapshot.index.size()[0] for source in sources.available):
        return 'The brain has no memories yet. Add one with `cyberbrain teach "..."`.'
    return "Nothing matched."
