"""What needs a person: memories that seem to contradict each other, and expired ones."""

from __future__ import annotations

from starlette.responses import Response

from cyberbrain.domain import stamps
from cyberbrain.dream.report import Flags
from cyberbrain.errors import CyberBrainError, InputError, RefusedError
from cyberbrain.web.i18n import _
from cyberbrain.web.pagination import Page
from cyberbrain.web.request import RequestContext
from cyberbrain.web.session import Notice

_PAIRS_A_PAGE = 20


def show(request: RequestContext, error: CyberBrainError | None = None) -> Response:
    flags = _current_flags(request)
    memories = {memory.id: memory for memory in request.brain.list(at=flags.commit).items}
    return request.page(
        "upkeep.html",
        error,
        page=Page(flags.contradictions, request.number("page", 1), _PAIRS_A_PAGE),
        expired=[memories[memory_id] for memory_id in flags.expired],
        memories=memories,
    )


def dismiss(request: RequestContext) -> Response:
    try:
        request.brain.dismiss(request.text("first"), request.text("second"), via="web")
    except (InputError, RefusedError) as error:
        return show(request, error)
    return request.go_back(Notice(_("Both stay, and are not flagged again unless reworded.")))


def _current_flags(request: RequestContext) -> Flags:
    today = stamps.today()
    if request.session.flags:
        day, flags = request.session.flags
        if day == today and flags.commit == request.status.commit:
            return flags
    flags = request.brain.flags()
    request.session.flags = today, flags
    return flags
