"""Try a task: what an agent would be given, and why. It never counts as a use."""

from __future__ import annotations

import re
from pathlib import Path

from starlette.responses import Response

from cyberbrain.errors import InputError
from cyberbrain.recall import router
from cyberbrain.web.request import RequestContext

_BUDGETS = {
    "context": router.CONTEXT.budget,
    "catalog": router.CATALOG.budget,
    "recall": router.RECALL.budget,
}
_FLAG = re.compile(r"--(budget|project|agent|any-scope)")


def show(request: RequestContext) -> Response:
    verb = request.text("verb")
    if verb not in _BUDGETS:
        verb = "context"
    form = {"verb": verb, "budgets": _BUDGETS, "limit": router.LIMIT}
    if not request.text("task"):
        return request.page("trial.html", answer=None, **form)
    try:
        budget = request.number("budget", _BUDGETS[verb])
        answer = getattr(request.brain, verb)(
            request.text("task"),
            agent=request.text("agent") or None,
            project=request.text("project") or None,
            # An empty project means none, rather than that of the folder the page was started in.
            cwd=Path.home().anchor,
            any_scope="any-scope" in request.given,
            paths=[path.strip() for path in request.text("paths").split(",") if path.strip()],
            limit=request.number("limit", router.LIMIT),
            budget=budget,
            track=False,
        )
    except InputError as error:
        return request.page("trial.html", error, answer=None, **form)
    # The note names the command line's flags, which here are fields of the form.
    note = _FLAG.sub(lambda flag: f"“{flag[1].replace('-', ' ').capitalize()}”", answer.note)
    return request.page("trial.html", answer=answer, budget=budget, note=note, **form)
