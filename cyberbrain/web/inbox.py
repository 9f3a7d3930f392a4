"""The inbox: what waits, beside the open candidate."""

from __future__ import annotations

from collections import Counter

from starlette.responses import Response

from cyberbrain.errors import CyberBrainError, NextStep, NotFoundError
from cyberbrain.review.pending import Pending
from cyberbrain.web.backlog import group_of, in_group
from cyberbrain.web.i18n import _
from cyberbrain.web.pagination import PAGE_SIZE, Page
from cyberbrain.web.request import RequestContext


def show(request: RequestContext, error: CyberBrainError | None = None) -> Response:
    """Show a page of candidates beside the open one, which `at` names."""
    backlog = request.session.backlog
    everything = backlog.entries(request.status.items)
    groups = Counter(map(group_of, everything))
    group = request.text("from")
    if group not in groups:
        group = ""
    entries = in_group(everything, group)
    order = [entry.candidate for entry in entries]
    at = request.text("at")
    if at in order:
        page = Page(entries, order.index(at) // PAGE_SIZE + 1)
    else:
        page = Page(entries, request.number("page", 1))
    rows = backlog.reviewed(page.items)
    opened = next((row for row in rows if row.candidate == at), None)
    if rows and not opened:
        opened = rows[0]
    return request.page(
        "inbox.html",
        error,
        page=page,
        rows=[(group_of(row), row) for row in rows],
        groups=groups,
        group=group,
        imported=sum(bool(entry.file) for entry in entries),
        damaged=sorted(set(request.status.items) - {entry.candidate for entry in everything}),
        **_detail(request, opened),
    )


def show_candidate(request: RequestContext) -> Response:
    """Show only the open candidate's pane, so that moving down the list is quick."""
    found = request.brain.review(request.path["candidate"]).candidates
    if not found:
        raise NotFoundError(_("That candidate has been decided."), NextStep("list_candidates"))
    return request.fragment(
        "candidate.html", group=request.text("from"), **_detail(request, found[0])
    )


def _detail(request: RequestContext, pending: Pending | None) -> dict[str, object]:
    others = []
    ids = [other.id for other in pending.similar if not other.is_candidate] if pending else []
    if ids:
        others = request.brain.read(ids, track=False).items
    return {"pending": pending, "others": {memory.id: memory for memory in others}}
