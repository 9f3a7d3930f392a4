"""What was decided, and undoing it."""

from __future__ import annotations

from starlette.responses import Response

from cyberbrain.errors import ConflictError, CyberBrainError, InputError, RefusedError
from cyberbrain.web.pagination import PAGE_SIZE, Page
from cyberbrain.web.request import Visit
from cyberbrain.web.session import Notice


def show(visit: Visit) -> Response:
    """The log has no known length, so one entry more than the page holds says if it goes on."""
    number, memory_id = max(visit.number("page", 1), 1), visit.text("memory")
    entries = visit.brain.log(memory_id or None, limit=number * PAGE_SIZE + 1).entries
    return visit.page("history.html", page=Page(entries, number), memory_id=memory_id)


def show_commit(visit: Visit, error: CyberBrainError | None = None) -> Response:
    diff = visit.brain.diff(new=visit.path["commit"])
    page = Page(diff.changes, visit.number("page", 1))
    return visit.page("commit.html", error, diff=diff, page=page)


def undo(visit: Visit) -> Response:
    try:
        undone = visit.brain.revert(visit.path["commit"], reason=visit.text("reason"), via="web")
    except (ConflictError, InputError, RefusedError) as error:
        return show_commit(visit, error)
    if not undone.candidates:
        return visit.done(Notice("That had already been undone."), "history")
    notice = Notice(f"Undid commit {visit.path['commit'][:7]}.", undone.commit)
    if [change.action for change in undone.changes] == ["restore"]:
        return visit.done(notice, "memories", undone.changes[0].id)
    return visit.done(notice, "history")
