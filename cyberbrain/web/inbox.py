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
from cyberbrain.web.backlog import Place
from cyberbrain.web.forms import changed_fields
from cyberbrain.web.pagination import PAGE_SIZE, Page
from cyberbrain.web.request import Visit
from cyberbrain.web.session import Notice


def show(visit: Visit, error: CyberBrainError | None = None) -> Response:
    """A page of candidates beside the one that is open, which `at` names."""
    everything = visit.launch.backlog.places(visit.status.items)
    groups = Counter(place.group for place in everything)
    group = visit.text("from") if visit.text("from") in groups else ""
    places = _within(everything, group)
    order = [place.candidate for place in places]
    at = visit.text("at")
    page = Page(
        places, order.index(at) // PAGE_SIZE + 1 if at in order else visit.number("page", 1)
    )
    reviewed = visit.brain.review([place.candidate for place in page.items]).candidates
    by_id = {pending.candidate: pending for pending in reviewed}
    rows = [
        (place.group, by_id[place.candidate]) for place in page.items if place.candidate in by_id
    ]
    return visit.page(
        "inbox.html",
        error,
        page=page,
        rows=rows,
        groups=groups,
        group=group,
        damaged=sorted(set(visit.status.items) - {place.candidate for place in everything}),
        **_detail(visit, by_id.get(at) or (rows[0][1] if rows else None)),
    )


def show_candidate(visit: Visit) -> Response:
    """Only the open candidate's pane, so that moving down the list keeps what is ticked."""
    if not (found := visit.brain.review(visit.path["candidate"]).candidates):
        raise NotFoundError("That candidate has been decided. Go back to the inbox.")
    return visit.fragment("candidate.html", group=visit.text("from"), **_detail(visit, found[0]))


def show_all(visit: Visit) -> Response:
    """A whole group to decide at once. Its form names each one, so no later arrival slips in."""
    group = visit.text("from")
    order = [p.candidate for p in _within(visit.launch.backlog.places(visit.status.items), group)]
    position = {cid: number for number, cid in enumerate(order)}
    found = sorted(visit.brain.review(order).candidates, key=lambda p: position[p.candidate])
    return visit.page("inbox_all.html", candidates=found, group=group)


def approve(visit: Visit) -> Response:
    return _decide(visit, "Approved", lambda cids: visit.brain.approve(cids, via="web"))


def revise(visit: Visit) -> Response:
    """Approve with edits, narrowed to a project, onto a newer version, or replacing a memory."""
    fields = changed_fields(visit.given)
    if project := visit.text("narrow"):
        fields["projects"] = [project]
    base, replacing = visit.text("base") or None, visit.given.getlist("replacing")
    return _decide(
        visit,
        "Approved",
        lambda cids: visit.brain.revise(
            cids[0], base=base, replacing=replacing, via="web", **fields
        ),
    )


def reject(visit: Visit) -> Response:
    reason, for_now = visit.text("reason"), "for-now" in visit.given
    return _decide(
        visit,
        "Rejected for now" if for_now else "Rejected",
        lambda cids: visit.brain.reject(cids, reason=reason, for_now=for_now, via="web"),
    )


def _decide(visit: Visit, verb: str, decide: Callable[[list[str]], Decided]) -> Response:
    cids = visit.given.getlist("candidate")
    group = visit.text("from")
    before = _within(visit.launch.backlog.places(visit.brain.status().items), group)
    try:
        if not cids:
            raise InputError("No candidate is ticked. Tick some, then decide.")
        decided = decide(cids)
    except (ConflictError, InputError, NotFoundError, RefusedError) as error:
        return show(visit, error)
    notice = Notice(_told(verb, decided, before), decided.commit if decided.changes else "")
    return visit.done(notice, "inbox", **{"from": group, "at": _next(before, set(cids))})


def _told(verb: str, decided: Decided, places: list[Place]) -> str:
    if not decided.candidates:
        return "That had already been decided."
    if len(decided.candidates) == 1 and 0 < len(decided.changes) < 3:
        changes = (f"{change.action} {change.id} ({change.scope})" for change in decided.changes)
        return f"{verb}: {', '.join(changes)}."
    alone = (place.summary for place in places if [place.candidate] == decided.candidates)
    return f"{verb}: " + next(alone, f"{plural(len(decided.candidates), 'candidate')}.")


def _next(places: list[Place], decided: set[str]) -> str:
    """The candidate that takes the place of the first decided one, or else the last."""
    left = [place.candidate for place in places if place.candidate not in decided]
    first = next((n for n, place in enumerate(places) if place.candidate in decided), 0)
    return left[min(first, len(left) - 1)] if left else ""


def _within(places: list[Place], group: str) -> list[Place]:
    return [place for place in places if group in ("", place.group)]


def _detail(visit: Visit, pending: Pending | None) -> dict[str, object]:
    ids = [similar.id for similar in pending.similar] if pending else []
    others = visit.brain.read(ids, track=False).items if ids else []
    return {"pending": pending, "others": {memory.id: memory for memory in others}}
