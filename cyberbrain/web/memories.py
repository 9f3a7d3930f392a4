"""Finding, reading and changing memories."""

from __future__ import annotations

from collections.abc import Callable

from starlette.responses import Response

from cyberbrain.domain.memory import split_id
from cyberbrain.errors import ConflictError, CyberBrainError, InputError, RefusedError
from cyberbrain.recall import memory_search
from cyberbrain.recall.usage import Use
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.web.forms import changed_fields
from cyberbrain.web.pagination import Page
from cyberbrain.web.request import RequestContext
from cyberbrain.web.session import Notice

_FILTERS = ("q", "kind", "tag", "source", "status", "project", "only", "order")
_MAX_RECALLED = 200


def browse(request: RequestContext) -> Response:
    chosen = {name: request.text(name) for name in _FILTERS}
    status = chosen["status"] or "active"
    found = request.brain.list(
        kind=chosen["kind"] or None,
        tags=chosen["tag"] or (),
        source=chosen["source"] or None,
        status=None if status == "any" else status,
        project=chosen["project"] or None,
    ).items
    usage = request.brain.usage()
    found = memory_search.select(found, chosen["only"], usage)
    if chosen["q"]:
        recalled = request.brain.recall(
            chosen["q"], any_scope=True, limit=_MAX_RECALLED, budget=10**6, track=False
        )
        found = memory_search.search(found, chosen["q"], recalled)
    if chosen["order"] == "uses":
        found = memory_search.most_used_first(found, usage)
    page = Page(found, request.number("page", 1))
    return request.page(
        "memories.html", page=page, chosen=chosen, usage=usage, tags=request.brain.tags(14)
    )


def show(request: RequestContext, error: CyberBrainError | None = None) -> Response:
    memory = request.brain.read(request.path["id"], track=False).items[0]
    mount, _ = split_id(memory.id)
    return request.page(
        "memory.html",
        error,
        memory=memory,
        mount=mount,
        use=request.brain.usage([memory.id]).get(memory.id, Use()),
        entries=[] if mount else request.brain.log(memory.id).entries,
    )


def edit(request: RequestContext) -> Response:
    fields = changed_fields(request.given)
    if not fields:
        return request.done(Notice("Nothing was changed."), "memories", request.path["id"])
    return _change(request, "Saved.", lambda **how: request.brain.edit(**how, **fields))


def retire(request: RequestContext) -> Response:
    return _change(request, "Retired. Agents are no longer given it.", request.brain.retire)


def _change(request: RequestContext, said: str, change: Callable[..., Proposal]) -> Response:
    memory_id = request.path["id"]
    base = request.text("base") or None
    mount, _ = split_id(memory_id)
    if mount:
        raise RefusedError(f"A mount is read-only here. Run `cyberbrain ui --brain {mount}`.")
    try:
        made = change(memory_id=memory_id, base=base, reason=request.text("reason"), via="web")
    except (ConflictError, InputError, RefusedError) as error:
        return show(request, error)
    if not made.changed:
        return request.done(Notice("Nothing was changed."), "memories", memory_id)
    return request.done(Notice(said, made.commit), "memories", memory_id)
