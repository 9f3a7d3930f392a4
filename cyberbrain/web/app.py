"""The routes, and the one place where a failure becomes a page."""

from __future__ import annotations

from collections.abc import Callable
from urllib.parse import quote

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import QueryParams
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from cyberbrain.errors import CyberBrainError, InputError, NotFoundError, StoreError
from cyberbrain.web import (
    activity,
    decisions,
    history,
    inbox,
    inbox_lists,
    language,
    memories,
    memory,
    suggestions,
    try_task,
    upkeep,
)
from cyberbrain.web.graph import view
from cyberbrain.web.i18n import _
from cyberbrain.web.request import RequestContext
from cyberbrain.web.session import Session

_View = Callable[[RequestContext], Response]

_READING: dict[str, _View] = {
    "/": inbox.show,
    "/inbox": inbox.show,
    "/inbox/all": inbox_lists.show,
    "/inbox/{candidate}": inbox.show_candidate,
    "/memories": memories.browse,
    "/memories/{id}": memory.show,
    "/add": memory.show_form,
    "/activity": activity.show,
    "/upkeep": upkeep.show,
    "/suggestions": suggestions.show,
    "/history": history.show,
    "/history/{commit}": history.show_commit,
    "/try": try_task.show,
    "/net": view.show,
    "/language/{code}": language.switch,
}
_DECIDING: dict[str, _View] = {
    "/inbox/approve": decisions.approve,
    "/inbox/revise": decisions.revise,
    "/inbox/reject": decisions.reject,
    "/add": memory.add,
    "/memories/change": memories.change,
    "/memories/{id}/edit": memory.edit,
    "/memories/{id}/retire": memory.retire,
    "/memories/{id}/change": memory.change,
    "/activity/noise": activity.mark_noise,
    "/activity/clear": activity.clear_noise,
    "/upkeep/dismiss": upkeep.dismiss,
    "/history/{commit}/undo": history.undo,
}
# Room for the largest memory twice over, as it was and as edited, in percent-encoding.
_MAX_FORM_BYTES = 16 * 1024 * 1024


def application(session: Session) -> Starlette:
    def failure(http: Request, error: Exception) -> Response:
        request = RequestContext(session, getattr(http.state, "posted", QueryParams()), {})
        return request.fragment("error.html", _as_our_error(error))

    routes = [
        *(_route(session, "POST", path, view) for path, view in _DECIDING.items()),
        *(_route(session, "GET", path, view) for path, view in _READING.items()),
        Mount("/static", StaticFiles(packages=[(__package__, "static")])),
    ]
    handled = (CyberBrainError, HTTPException, OSError, Exception)
    return Starlette(
        routes=[Mount(session.root, routes=routes)],
        exception_handlers=dict.fromkeys(handled, failure),
    )


def _route(session: Session, method: str, path: str, view: _View) -> Route:
    async def endpoint(http: Request) -> Response:
        given = http.query_params
        if method == "POST":
            given = http.state.posted = await _read_form(http)
            await run_in_threadpool(session.check_gate)
        request = RequestContext(session, given, http.path_params, _address(http))
        return await run_in_threadpool(view, request)

    return Route(path, endpoint, methods=[method])


def _address(http: Request) -> str:
    """Return the address that shows this page again. The answer to a form has none."""
    if http.method == "POST":
        return ""
    path = quote(http.scope["path"], safe="/:")
    return f"{path}?{http.query_params}".removesuffix("?")


async def _read_form(http: Request) -> QueryParams:
    """Parse a posted form.

    Starlette's own parser stops at 1,000 fields, and one decision may name more candidates.
    """
    body = bytearray()
    async for chunk in http.stream():
        body += chunk
        if len(body) > _MAX_FORM_BYTES:
            raise InputError(_("That is far over the limit of 1 MB for a memory. Split it up."))
    return QueryParams(body.decode(errors="replace"))


def _as_our_error(error: Exception) -> CyberBrainError:
    if isinstance(error, CyberBrainError):
        return error
    if isinstance(error, HTTPException):
        return NotFoundError(
            _("There is no such page. The links above lead to all that there are.")
        )
    if isinstance(error, OSError):
        return StoreError(
            _("%(cause)s. Check that the disk has room, and the permissions.", cause=error.strerror)
        )
    return CyberBrainError(
        _(
            "This is a bug (%(name)s). Please report what the terminal shows.",
            name=type(error).__name__,
        )
    )
