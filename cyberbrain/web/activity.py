"""What the hooks served on this machine, and marking a serving as noise."""

from __future__ import annotations

from starlette.responses import Response

from cyberbrain.errors import NotFoundError
from cyberbrain.recall.activity import ServedMemory
from cyberbrain.recall.activity_log import KEPT_SERVINGS
from cyberbrain.recall.noise import came_with_another
from cyberbrain.web.i18n import _
from cyberbrain.web.pagination import Page
from cyberbrain.web.request import RequestContext
from cyberbrain.web.session import Notice

_SERVINGS_A_PAGE = 25


def show(request: RequestContext) -> Response:
    chosen = {name: request.text(name) for name in ("agent", "project")}
    activity = request.brain.activity(
        agent=chosen["agent"] or None, project=chosen["project"] or None, limit=KEPT_SERVINGS
    )
    marks = request.brain.noise_marks()

    def is_marked(item: ServedMemory) -> bool:
        same_reason = (mark for mark in marks if mark.id == item.id and mark.why == item.why)
        return any(item.relevance <= mark.relevance for mark in same_reason)

    return request.page(
        "activity.html",
        activity=activity,
        page=Page(activity.events, request.number("page", 1), _SERVINGS_A_PAGE),
        chosen=chosen,
        memories={memory.id: memory for memory in request.brain.list(status=None).items},
        marked=list(dict.fromkeys(mark.id for mark in marks)),
        is_marked=is_marked,
        came_with_another=came_with_another,
    )


def mark_noise(request: RequestContext) -> Response:
    """Mark the very serving that was shown, though the memory may have been served since."""
    shown = [request.text(name) for name in ("memory", "why", "relevance")]
    for serving in request.brain.activity(limit=KEPT_SERVINGS).events:
        for item in serving.items:
            if [item.id, item.why, str(item.relevance)] == shown:
                request.brain.mark_noise(item)
                said = _("Marked as noise. Hooks here will not serve it for that reason again.")
                return request.go_back(Notice(said))
    raise NotFoundError(_("That serving is no longer in the log."))


def clear_noise(request: RequestContext) -> Response:
    request.brain.clear_noise(request.text("memory"))
    return request.go_back(Notice(_("It is no longer marked as noise.")))
