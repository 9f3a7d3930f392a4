"""Try a task: what an agent would be given, and why. It never counts as a use."""

from __future__ import annotations

from pathlib import Path

from starlette.responses import Response

from cyberbrain.errors import InputError
from cyberbrain.recall.request import CATALOG, CONTEXT, LIMIT, RECALL
from cyberbrain.web.request import RequestContext

_BUDGETS = {
    "context": CONTEXT.budget,
    "catalog": CATALOG.budget,
    "recall": RECALL.budget,
}


def show(request: RequestContext) -> Response:
    verb = request.text("verb")
    if verb not in _BUDGETS:
        verb = "context"
    form = {"verb": verb, "budgets": _BUDGETS, "limit": LIMIT}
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
            commands=request.text("command"),
            errors=request.text("error"),
            limit=request.number("limit", LIMIT),
            budget=budget,
            track=False,
        )
    except InputError as error:
        return request.page("trial.html", error, answer=None, **form)
    return request.page("trial.html", answer=answer, budget=budget, note=answer.note, **form)
