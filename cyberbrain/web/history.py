"""What was decided, and undoing it."""

from __future__ import annotations

from starlette.responses import Response

from cyberbrain.errors import ConflictError, CyberBrainError, InputError, RefusedError
from cyberbrain.web.pagination import PAGE_SIZE, Page
from cyberbrain.web.request import RequestContext
from cyberbrain.web.session import Notice


def show(request: RequestContext) -> Response:
    """Show a page of the log. Its length is unknown, so one extra entry tells if it goes on."""
    number = max(request.number("page", 1), 1)
    memory_id = request.text("memory")
    entries = request.brain.log(memory_id or None, limit=number * PAGE_SIZE + 1).entries
    return request.page("history.html", page=Page(entries, number), memory_id=memory_id)


def show_commit(request: RequestContext, error: CyberBrainError | None = None) -> Response:
    diff = request.brain.diff(new=request.path["commit"])
    page = Page(diff.changes, request.number("page", 1))
    return request.page("commit.html", error, diff=diff, page=page)


def undo(request: RequestContext) -> Response:
    try:
        undone = request.brain.revert(
            request.path["commit"], reason=request.text("reason"), via="web"
        )
    except (ConflictError, InputError, RefusedError) as error:
        return show_commit(request, error)
    if not undone.candidates:
        return request.done(Notice("That had already been undone."), "history")
    notice = Notice(f"Undid commit {request.path['commit'][:7]}.", undone.commit)
    if [change.action for change in undone.changes] == ["restore"]:
        return request.done(notice, "memories", undone.changes[0].id)
    return request.done(notice, "history")
