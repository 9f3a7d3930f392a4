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
from cyberbrain.web.request import Visit
from cyberbrain.web.session import Notice

_FILTERS = ("q", "kind", "tag", "source", "status", "project", "only", "order")
_MAX_RECALLED = 200


def browse(visit: Visit) -> Response:
    chosen = {name: visit.text(name) for name in _FILTERS}
    status = chosen["status"] or "active"
    found = visit.brain.list(
        kind=chosen["kind"] or None,
        tags=chosen["tag"] or (),
        source=chosen["source"] or None,
        status=None if status == "any" else status,
        project=chosen["project"] or None,
    ).items
    usage = visit.brain.usage()
    found = memory_search.select(found, chosen["only"], usage)
    if chosen["q"]:
        recalled = visit.brain.recall(
            chosen["q"], any_scope=True, limit=_MAX_RECALLED, budget=10**6, track=False
        )
        found = memory_search.search(found, chosen["q"], recalled)
    if chosen["order"] == "uses":
        found = memory_search.most_used_first(found, usage)
    page = Page(found, visit.number("page", 1))
    return visit.page(
        "memories.html", page=page, chosen=chosen, usage=usage, tags=visit.brain.tags(14)
    )


def show(visit: Visit, error: CyberBrainError | None = None) -> Response:
    memory = visit.brain.read(visit.path["id"], track=False).items[0]
    mount, _ = split_id(memory.id)
    return visit.page(
        "memory.html",
        error,
        memory=memory,
        mount=mount,
        use=visit.brain.usage([memory.id]).get(memory.id, Use()),
        entries=[] if mount else visit.brain.log(memory.id).entries,
    )


def edit(visit: Visit) -> Response:
    if not (fields := changed_fields(visit.given)):
        return visit.done(Notice("Nothing was changed."), "memories", visit.path["id"])
    return _change(visit, "Saved.", lambda **how: visit.brain.edit(**how, **fields))


def retire(visit: Visit) -> Response:
    return _change(visit, "Retired. Agents are no longer given it.", visit.brain.retire)


def _change(visit: Visit, said: str, change: Callable[..., Proposal]) -> Response:
    memory_id, base = visit.path["id"], visit.text("base") or None
    mount, _ = split_id(memory_id)
    if mount:
        raise RefusedError(f"A mount is read-only here. Run `cyberbrain ui --brain {mount}`.")
    try:
        made = change(memory_id=memory_id, base=base, reason=visit.text("reason"), via="web")
    except (ConflictError, InputError, RefusedError) as error:
        return show(visit, error)
    notice = Notice(said, made.commit) if made.changed else Notice("Nothing was changed.")
    return visit.done(notice, "memories", memory_id)
