"""What was decided, and undoing it."""

from __future__ import annotations

from starlette.responses import Response

from cyberbrain.errors import ConflictError, CyberBrainError, InputError, RefusedError
from cyberbrain.review.decisions import Decided
from cyberbrain.web.decisions import quoted
from cyberbrain.web.i18n import _, ngettext
from cyberbrain.web.pagination import PAGE_SIZE, Page
from cyberbrain.web.request import RequestContext
from cyberbrain.web.session import Notice

_REFUSALS = (ConflictError, InputError, RefusedError)


def show(request: RequestContext) -> Response:
    """Show a page of the log. Its length is unknown, so one extra entry tells if it goes on."""
    number = max(request.number("page", 1), 1)
    memory_id = request.text("memory")
    entries = request.brain.log(memory_id or None, limit=number * PAGE_SIZE + 1).entries
    changes = (change for entry in entries for change in entry.changes)
    summary = next((change.summary for change in changes if change.id == memory_id), "")
    page = Page(entries, number)
    return request.page("history.html", page=page, memory_id=memory_id, summary=summary)


def show_commit(request: RequestContext, error: CyberBrainError | None = None) -> Response:
    """Show who decided what and why, and what undoing it would do: to all, or `only` to one."""
    [entry] = request.brain.log(at=request.path["commit"], limit=1).entries
    changes = request.brain.diff(new=entry.commit).changes
    only = request.text("only")
    preview = None
    obstacle = None
    try:
        preview = request.brain.preview_revert(entry.commit, only=only or ())
    except _REFUSALS as refusal:
        obstacle = refusal
    shown = changes
    if only:
        undone = {step.id for step in preview.steps} if preview else set()
        shown = [change for change in changes if change.id in {only, *undone}]
    return request.page(
        "commit.html",
        error,
        entry=entry,
        page=Page(shown, request.number("page", 1)),
        changed=len(changes),
        only=only,
        preview=preview,
        obstacle=obstacle,
    )


def undo(request: RequestContext) -> Response:
    """Undo a commit. Its candidates go back to the inbox, unless the form says `for-good`."""
    try:
        undone = request.brain.revert(
            request.path["commit"],
            only=request.text("only") or (),
            reopen="for-good" not in request.given,
            reason=request.text("reason"),
            via="web",
        )
    except _REFUSALS as error:
        return show_commit(request, error)
    if undone.reopened:
        said = ngettext(
            "Undone. %(num)s candidate is back in the inbox.",
            "Undone. %(num)s candidates are back in the inbox.",
            len(undone.reopened),
        )
        return request.done(Notice(said), "inbox", at=undone.reopened[0])
    if not undone.candidates:
        return request.done(Notice(_("That had already been undone.")), "history")
    notice = Notice(_describe_undo(undone), undone.commit)
    if [change.action for change in undone.changes] == ["restore"]:
        return request.done(notice, "memories", undone.changes[0].id)
    return request.done(notice, "history")


def _describe_undo(undone: Decided) -> str:
    sentences = [_("Undone.")]
    removed = [change.summary for change in undone.changes if change.action == "remove"]
    restored = [change.summary for change in undone.changes if change.action == "restore"]
    if removed:
        sentences.append(_("Removed: %(what)s", what=_name(removed)))
    if restored:
        sentences.append(_("Put back as before: %(what)s", what=_name(restored)))
    return " ".join(sentences)


def _name(summaries: list[str]) -> str:
    if len(summaries) == 1:
        return quoted(summaries[0])
    return ngettext("%(num)s memory.", "%(num)s memories.", len(summaries))
