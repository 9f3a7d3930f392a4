"""Approving and rejecting, from the inbox or from a list."""

from __future__ import annotations

from collections.abc import Callable

from starlette.responses import Response

from cyberbrain.errors import ConflictError, InputError, NotFoundError, RefusedError
from cyberbrain.review.decisions import Decided
from cyberbrain.review.pending import Pending
from cyberbrain.text.display import shorten
from cyberbrain.web import inbox, inbox_lists
from cyberbrain.web.backlog import in_group
from cyberbrain.web.forms import changed_fields
from cyberbrain.web.i18n import _, ngettext
from cyberbrain.web.request import RequestContext
from cyberbrain.web.session import Notice

# Makes the decision on these candidates, and says what it did. It is given their sentences too.
_Decide = Callable[[list[str], dict[str, str]], tuple[Decided, str]]


def approve(request: RequestContext) -> Response:
    """Approve the ticked candidates. A list may offer to switch always-on for some."""
    kept_on = request.given.getlist("stays-on")
    always = {cid: cid in kept_on for cid in request.given.getlist("switchable")}

    def decide(cids: list[str], _summaries: dict[str, str]) -> tuple[Decided, str]:
        decided = request.brain.approve(cids, always=always, via="web")
        return decided, _describe_approval(decided)

    return _respond(request, decide)


def revise(request: RequestContext) -> Response:
    """Approve with edits, narrowed to a project, onto a newer version, or replacing a memory."""
    given = request.given
    fields = changed_fields(given)
    if request.text("narrow"):
        fields["projects"] = [request.text("narrow")]
    keep = [name for name in given.getlist("clash") if given.get(f"side-{name}") == "current"]

    def decide(cids: list[str], _summaries: dict[str, str]) -> tuple[Decided, str]:
        decided = request.brain.revise(
            cids[0],
            base=request.text("base") or None,
            keep=keep,
            restore="restore" in given,
            replacing=given.getlist("replacing"),
            allow_narrowing="narrowing" in given,
            via="web",
            **fields,
        )
        return decided, _describe_approval(decided)

    return _respond(request, decide)


def reject(request: RequestContext) -> Response:
    for_now = "for-now" in request.given

    def decide(cids: list[str], summaries: dict[str, str]) -> tuple[Decided, str]:
        reason = request.text("reason")
        decided = request.brain.reject(cids, reason=reason, for_now=for_now, via="web")
        what = _count(decided)
        if len(decided.candidates) == 1 and decided.candidates[0] in summaries:
            what = quoted(summaries[decided.candidates[0]])
        if for_now:
            return decided, _("Rejected for now: %(what)s", what=what)
        return decided, _("Rejected for good: %(what)s", what=what)

    return _respond(request, decide)


def quoted(summary: str) -> str:
    """Name a memory in a notice."""
    return _("“%(summary)s”", summary=shorten(summary, 160))


def _respond(request: RequestContext, decide: _Decide) -> Response:
    """Make the decision and move on, or show the same page again with the refusal."""
    cids = request.given.getlist("candidate")
    group = request.text("from")
    kind_of_list = request.text("by")
    before = request.session.backlog.entries(request.brain.status().items)
    try:
        if not cids:
            raise InputError(_("No candidate is ticked. Tick some, then decide."))
        decided, said = decide(cids, {entry.candidate: entry.summary for entry in before})
    except (ConflictError, InputError, NotFoundError, RefusedError) as error:
        show = inbox_lists.show if kind_of_list else inbox.show
        return show(request, error)
    notice = Notice(said, decided.commit)
    if not decided.candidates:
        notice = Notice(_("That had already been decided."))
    if kind_of_list and request.text("following"):
        query = {"from": group, "by": kind_of_list, "at": request.text("following")}
        return request.done(notice, "inbox", "all", **query)
    opened = _next_to_open(in_group(before, group), set(cids))
    return request.done(notice, "inbox", **{"from": group, "at": opened})


def _describe_approval(decided: Decided) -> str:
    if len(decided.candidates) != 1:
        return _("Approved: %(what)s", what=_count(decided))
    first, *others = decided.changes
    said = _("Approved: %(what)s", what=quoted(first.summary))
    if first.action == "retire":
        said = _("Retired: %(what)s", what=quoted(first.summary))
    retired = [quoted(change.summary) for change in others if change.action == "retire"]
    if retired:
        said += " " + _("It replaces %(what)s", what=" ".join(retired))
    return said


def _count(decided: Decided) -> str:
    return ngettext("%(num)s candidate", "%(num)s candidates", len(decided.candidates))


def _next_to_open(entries: list[Pending], decided: set[str]) -> str:
    """Return the candidate that takes the place of the first decided one, or else the last."""
    left = [entry.candidate for entry in entries if entry.candidate not in decided]
    first = next((n for n, entry in enumerate(entries) if entry.candidate in decided), 0)
    if left:
        return left[min(first, len(left) - 1)]
    return ""
