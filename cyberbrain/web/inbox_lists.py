"""Lists of candidates to decide at once: a whole group, or an import a section at a time.

A list's form names each candidate, so none is decided unseen.
"""

from __future__ import annotations

from dataclasses import replace

from starlette.responses import Response

from cyberbrain.errors import CyberBrainError
from cyberbrain.recall.standing import STANDING_BYTES, standing_cost
from cyberbrain.review.pending import Pending
from cyberbrain.review.sections import ReviewSection, in_sections
from cyberbrain.web.backlog import in_group
from cyberbrain.web.request import RequestContext

# Each row is compared with the memories and the inbox, which takes a few milliseconds.
_MAX_ROWS = 100


def show(request: RequestContext, error: CyberBrainError | None = None) -> Response:
    """Show the kind of list that `by` names, where it has the candidate `at`."""
    entries = request.session.backlog.entries(request.status.items)
    entries = in_group(entries, request.text("from"))
    if request.text("by") == "section":
        return _show_section(request, error, entries)
    order = [entry.candidate for entry in entries]
    at = request.text("at")
    start = order.index(at) if at in order else 0
    end = len(order) if request.text("by") == "whole" else start + _MAX_ROWS
    return request.page(
        "inbox_all.html",
        error,
        rows=request.session.backlog.reviewed(entries[start:end]),
        start=start,
        total=len(order),
        following=order[end] if end < len(order) else "",
    )


def _show_section(
    request: RequestContext, error: CyberBrainError | None, entries: list[Pending]
) -> Response:
    backlog = request.session.backlog
    # Only candidates that were compared can be grouped by their disagreements.
    is_short = len(entries) <= _MAX_ROWS
    sections, singles = in_sections(backlog.reviewed(entries) if is_short else entries)
    sections = [part for section in sections for part in _in_parts(section)]
    at = request.text("at")
    holding = (n for n, one in enumerate(sections) if at in _ids(one.candidates))
    number = next(holding, 0)
    rows = sections[number].candidates if sections else []
    if not is_short:
        rows = backlog.reviewed(rows)
    later = sections[number + 1 :]
    stored = (row.changes[0].after for row in rows)
    standing = sum(standing_cost(memory) for memory in stored if memory and memory.always)
    return request.page(
        "inbox_section.html",
        error,
        sections=sections,
        number=number,
        rows=rows,
        singles=singles,
        following=later[0].candidates[0].candidate if later else "",
        standing_share=standing / STANDING_BYTES,
    )


def _in_parts(section: ReviewSection) -> list[ReviewSection]:
    starts = range(0, len(section.candidates), _MAX_ROWS)
    return [replace(section, candidates=section.candidates[n : n + _MAX_ROWS]) for n in starts]


def _ids(candidates: list[Pending]) -> list[str]:
    return [pending.candidate for pending in candidates]
