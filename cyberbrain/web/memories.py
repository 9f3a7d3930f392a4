"""The list of memories: searching it, and changing many at once."""

from __future__ import annotations

from collections.abc import Sequence

from starlette.responses import Response

from cyberbrain.domain.memory import Memory
from cyberbrain.errors import (
    ConflictError,
    CyberBrainError,
    InputError,
    NotFoundError,
    RefusedError,
)
from cyberbrain.recall.memory_search import Found, Search, latest_first, most_used_first
from cyberbrain.recall.usage import Use
from cyberbrain.web import actions
from cyberbrain.web.i18n import _
from cyberbrain.web.mounts import as_served
from cyberbrain.web.pagination import PAGE_SIZE, Page
from cyberbrain.web.request import RequestContext

_FILTERS = ("q", "kind", "tag", "source", "status", "project", "only", "order", "all")
_MAX_RECALLED = 200
_TOP_TAGS = 14


def browse(request: RequestContext, error: CyberBrainError | None = None) -> Response:
    chosen = {name: request.text(name) for name in _FILTERS}
    usage = request.brain.usage()
    listed = _filtered(request, chosen)
    if chosen["only"] == "faded":
        listed = [memory for memory in listed if usage.get(memory.id, Use()).faded]
    found = Found(listed, [])
    unsearched = 0
    if chosen["q"]:
        found = find(request, chosen["q"], listed)
        unsearched = sum(not (memory.is_fragment or memory.body) for memory in listed)
    if chosen["order"] == "uses":
        found = Found(most_used_first(found.exact, usage), most_used_first(found.close, usage))
    memories = as_served(found.exact + found.close, request.status)
    size = len(memories) + 1 if chosen["all"] else PAGE_SIZE
    return request.page(
        "memories.html",
        error,
        page=Page(memories, request.number("page", 1), size),
        exact=len(found.exact),
        search=Search(chosen["q"]),
        unsearched=unsearched,
        chosen=chosen,
        usage=usage,
        tags=request.brain.tags(_TOP_TAGS),
    )


def change(request: RequestContext) -> Response:
    """Change the ticked memories. After a refusal they stay ticked."""
    ticked = request.given.getlist("memory")
    try:
        if not ticked:
            raise InputError(_("No memory is ticked. Tick some, then choose what to do."))
        notice = actions.apply(request, ticked)
    except (ConflictError, InputError, NotFoundError, RefusedError) as error:
        return browse(request, error)
    shown = {name: request.text(name) for name in (*_FILTERS, "page")}
    return request.done(notice, "memories", **shown)


def find(request: RequestContext, query: str, memories: Sequence[Memory]) -> Found:
    """Search these memories, ranked as a recall in any scope would rank them."""
    recalled = request.brain.recall(
        query, any_scope=True, limit=_MAX_RECALLED, budget=10**6, track=False
    )
    return Search(query).find(memories, recalled)


def _filtered(request: RequestContext, chosen: dict[str, str]) -> list[Memory]:
    status = chosen["status"] or "active"
    reading = request.brain.list(
        kind=chosen["kind"] or None,
        tags=chosen["tag"] or (),
        source=chosen["source"] or None,
        status=None if status == "any" else status,
        project=chosen["project"] or None,
        always=chosen["only"] == "always",
        unused=chosen["only"] == "unused",
        local_bodies=bool(chosen["q"]),
    )
    return latest_first(reading.items)
