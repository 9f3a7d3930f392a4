"""The inbox: what waits, and the decisions on it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable

from starlette.responses import Response

from cyberbrain.errors import (
    ConflictError,
    CyberBrainError,
    InputError,
    NotFoundError,
    RefusedError,
)
from cyberbrain.review.decisions import Decided
from cyberbrain.review.pending import Pending
from cyberbrain.text.display import plural
from cyberbrain.web.backlog import BacklogEntry
from cyberbrain.web.forms import changed_fields
from cyberbrain.web.pagination import PAGE_SIZE, Page
from cyberbrain.web.request import RequestContext
from cyberbrain.web.session import Notice


def show(request: RequestContext, error: CyberBrainError | None = None) -> Response:
    """Show a page of candidates beside the open one, which `at` names."""
    everything = request.session.backlog.entries(request.status.items)
    groups = Counter(entry.group for entry in everything)
    group = request.text("from")
    if group not in groups:
        group = ""
    entries = _in_group(everything, group)
    order = [entry.candidate for entry in entries]
    at = request.text("at")
    if at in order:
        page = Page(entries, order.index(at) // PAGE_SIZE + 1)
    else:
        page = Page(entries, request.number("page", 1))
    reviewed = request.brain.review([entry.candidate for entry in page.items]).candidates
    by_id = {pending.candidate: pending for pending in reviewed}
    rows = [
        (entry.group, by_id[entry.candidate]) for entry in page.items if entry.candidate in by_id
    ]
    opened = by_id.get(at)
    if rows and not opened:
        _, opened = rows[0]
    return request.page(
        "inbox.html",
        error,
        page=page,
        rows=rows,
        groups=groups,
        group=group,
        damaged=sorted(set(request.status.items) - {entry.candidate for entry in everything}),
        **_detail(request, opened),
    )


def show_candidate(request: RequestContext) -> Response:
    """Show only the open candidate's pane, so that moving down the list keeps what is ticked."""
    found = request.brain.review(request.path["candidate"]).candidates
    if not found:
        raise NotFoundError("That candidate has been decided. Go back to the inbox.")
    return request.fragment(
        "candidate.html", group=request.text("from"), **_detail(request, found[0])
    )


def show_all(request: RequestContext) -> Response:
    """Show a whole group to decide at once. Its form names each, so none is decided unseen."""
    group = request.text("from")
    order = [
        p.candidate for p in _in_group(request.session.backlog.entries(request.status.items), group)
    ]
    position = {cid: number for number, cid in enumerate(order)}
    found = sorted(request.brain.review(order).candidates, key=lambda p: position[p.candidate])
    return request.page("inbox_all.html", candidates=found, group=group)


def approve(request: RequestContext) -> Response:
    return _decide(request, "Approved", lambda cids: request.brain.approve(cids, via="web"))


def revise(request: RequestContext) -> Response:
    """Approve with edits, narrowed to a project, onto a newer version, or replacing a memory."""
    fields = changed_fields(request.given)
    project = request.text("narrow")
    if project:
        fields["projects"] = [project]
    base = request.text("base") or None
    replacing = request.given.getlist("replacing")
    return _decide(
        request,
        "Approved",
        lambda cids: request.brain.revise(
            cids[0], base=base, replacing=replacing, via="web", **fields
        ),
    )


def reject(request: RequestContext) -> Response:
    reason = request.text("reason")
    for_now = "for-now" in request.given
    return _decide(
        request,
        "Rejected for now" if for_now else "Rejected",
        lambda cids: request.brain.reject(cids, reason=reason, for_now=for_now, via="web"),
    )


def _decide(request: RequestContext, verb: str, decide: Callable[[list[str]], Decided]) -> Response:
    cids = request.given.getlist("candidate")
    group = request.text("from")
    before = _in_group(request.session.backlog.entries(request.brain.status().items), group)
    try:
        if not cids:
            raise InputError("No candidate is ticked. Tick some, then decide.")
        decided = decide(cids)
    except (ConflictError, InputError, NotFoundError, RefusedError) as error:
        return show(request, error)
    notice = Notice(
        _describe_decision(verb, decided, before), decided.commit if decided.changes else ""
    )
    return request.done(notice, "inbox", **{"from": group, "at": _next_to_open(before, set(cids))})


def _describe_decision(verb: str, decided: Decided, entries: list[BacklogEntry]) -> str:
    if not decided.candidates:
        return "That had already been decided."
    if len(decided.candidates) == 1 and 0 < len(decided.changes) < 3:
        changes = (f"{change.action} {change.id} ({change.scope})" for change in decided.changes)
        return f"{verb}: {', '.join(changes)}."
    for entry in entries:
        if decided.candidates == [entry.candidate]:
            return f"{verb}: {entry.summary}"
    return f"{verb}: {plural(len(decided.candidates), 'candidate')}."


def _next_to_open(entries: list[BacklogEntry], decided: set[str]) -> str:
    """Return the candidate that takes the place of the first decided one, or else the last."""
    left = [entry.candidate for entry in entries if entry.candidate not in decided]
    first = next((n for n, entry in enumerate(entries) if entry.candidate in decided), 0)
    if left:
        return left[min(first, len(left) - 1)]
    return ""


def _in_group(entries: list[BacklogEntry], group: str) -> list[BacklogEntry]:
    return [entry for entry in entries if group in ("", entry.group)]


def _detail(request: RequestContext, pending: Pending | None) -> dict[str, object]:
    others = []
    ids = [other.id for other in pending.similar if not other.is_candidate] if pending else []
    if ids:
        others = request.brain.read(ids, track=False).items
    return {"pending": pending, "others": {memory.id: memory for memory in others}}
