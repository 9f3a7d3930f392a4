"""One memory: reading, adding and changing it."""

from __future__ import annotations

from collections.abc import Callable

from starlette.responses import Response

from cyberbrain.domain.memory import Memory, split_id
from cyberbrain.errors import ConflictError, CyberBrainError, InputError, RefusedError
from cyberbrain.recall.usage import Use
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.web import actions
from cyberbrain.web.forms import changed_fields
from cyberbrain.web.i18n import _
from cyberbrain.web.library_texts import translated
from cyberbrain.web.mounts import as_served
from cyberbrain.web.request import RequestContext
from cyberbrain.web.session import Notice

_REFUSALS = (ConflictError, InputError, RefusedError)


def show(request: RequestContext, error: CyberBrainError | None = None) -> Response:
    [stored] = request.brain.read(request.path["id"], track=False).items
    [memory] = as_served([stored], request.status)
    mount_name = split_id(memory.id)[0]
    mount = next((mount for mount in request.status.mounts if mount.name == mount_name), None)
    return request.page(
        "memory.html",
        error,
        memory=memory,
        stored=stored,
        mount=mount,
        use=request.brain.usage([memory.id]).get(memory.id, Use()),
        entries=[] if mount else request.brain.log(memory.id).entries,
    )


def show_form(request: RequestContext, error: CyberBrainError | None = None) -> Response:
    return request.page("add.html", error, blank=Memory(id="", summary=""))


def add(request: RequestContext) -> Response:
    try:
        made = request.brain.teach(via="web", **changed_fields(request.given))
    except _REFUSALS as error:
        return show_form(request, error)
    if not made.changed:
        known = _("The brain already says this, so nothing was added. Here is that memory.")
        return request.done(Notice(known), "memories", made.id)
    return request.done(_notice(_("Added."), made), "memories", made.id)


def edit(request: RequestContext) -> Response:
    fields = changed_fields(request.given)
    if not fields:
        return request.done(Notice(_("Nothing was changed.")), "memories", request.path["id"])
    return _write(request, _("Saved."), lambda **how: request.brain.edit(**how, **fields))


def retire(request: RequestContext) -> Response:
    return _write(request, _("Retired. Agents are no longer given it."), request.brain.retire)


def change(request: RequestContext) -> Response:
    """Make a one-step change from any page, and go back there."""
    _refuse_if_mounted(request.path["id"])
    try:
        notice = actions.apply(request, [f"{request.path['id']}@{request.text('base')}"])
    except _REFUSALS as error:
        return show(request, error)
    return request.go_back(notice)


def _write(request: RequestContext, said: str, write: Callable[..., Proposal]) -> Response:
    memory_id = request.path["id"]
    _refuse_if_mounted(memory_id)
    base = request.text("base") or None
    try:
        made = write(memory_id=memory_id, base=base, reason=request.text("reason"), via="web")
    except _REFUSALS as error:
        return show(request, error)
    if not made.changed:
        return request.done(Notice(_("Nothing was changed.")), "memories", memory_id)
    return request.done(_notice(said, made), "memories", memory_id)


def _notice(said: str, made: Proposal) -> Notice:
    """Say what was saved, with what may keep it from doing what was meant."""
    sentences = [said, translated(made.note)]
    for other in made.similar:
        if other.relation == "conflict":
            sentences.append(_("It may contradict “%(summary)s”", summary=other.summary))
        elif other.relation == "duplicate":
            sentences.append(_("It may repeat “%(summary)s”", summary=other.summary))
    return Notice(" ".join(filter(None, sentences)), made.commit)


def _refuse_if_mounted(memory_id: str) -> None:
    mount = split_id(memory_id)[0]
    if mount:
        raise RefusedError(
            _("A mount is read-only here. Run `cyberbrain ui --brain %(name)s`.", name=mount)
        )
