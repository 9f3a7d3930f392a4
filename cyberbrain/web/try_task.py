"""Try a task, a command or an error: what an agent would be given, and what just missed.

It never counts as a use.
"""

from __future__ import annotations

import re
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from starlette.responses import Response

from cyberbrain.domain.memory import Memory
from cyberbrain.errors import InputError, NotFoundError
from cyberbrain.recall.answer import ALWAYS_ON, Answer, Item, Miss, MissReason
from cyberbrain.recall.request import CATALOG, CONTEXT, LIMIT, RECALL, Routing
from cyberbrain.text.display import shorten
from cyberbrain.text.shell import simple_commands
from cyberbrain.web import memories
from cyberbrain.web.mounts import as_served
from cyberbrain.web.request import RequestContext

_BUDGETS = {
    "hook": CATALOG.budget,
    "context": CONTEXT.budget,
    "catalog": CATALOG.budget,
    "recall": RECALL.budget,
}
# The field whose cues call a memory up at each moment.
_CUE_FIELDS = {"task": "triggers", "command": "commands", "error": "errors"}
_MAX_EXPECTED = 3
_CUE_WORDS = 3
_CUE_CHARACTERS = 80
_CLAUSE_END = r"[\n,;，、；。！？]|[.!?](?:\s|$)"


class Outcome(NamedTuple):
    """`answer` is None for a tool call, which is served by cues alone and has no budget."""

    served: list[Item]
    missed: list[Miss]
    answer: Answer | None


def show(request: RequestContext) -> Response:
    trial = _Trial(request)
    form = {"moment": trial.moment, "verb": trial.verb, "budgets": _BUDGETS, "limit": LIMIT}
    if not trial.text:
        return request.page("trial.html", outcome=None, **form)
    try:
        outcome = trial.run()
        expected = trial.expected()
        missed = _with_expected(trial, outcome, expected)
    except InputError as error:
        return request.page("trial.html", error, outcome=None, **form)
    stored = [miss.id for miss in missed if not miss.candidate]
    details = as_served(request.brain.read(stored, track=False).items, request.status)
    return request.page(
        "trial.html",
        outcome=outcome,
        served=[item for item in outcome.served if item.why != ALWAYS_ON],
        standing=[item for item in outcome.served if item.why == ALWAYS_ON],
        missed=missed,
        expected=expected,
        memories={memory.id: memory for memory in details},
        noisy={mark.id for mark in request.brain.noise_marks()},
        budget=request.number("budget", _BUDGETS[trial.verb]),
        cue_field=_CUE_FIELDS[trial.moment],
        cue=_suggested_cue(trial.moment, trial.text),
        **form,
    )


class _Trial:
    def __init__(self, request: RequestContext) -> None:
        self._request = request
        self._brain = request.brain
        self.text = request.text("task")
        self.moment = request.text("moment")
        if self.moment not in _CUE_FIELDS:
            self.moment = "task"
        self.verb = request.text("verb")
        if self.verb not in _BUDGETS or self.moment != "task":
            self.verb = "hook"

    def run(self) -> Outcome:
        routing = self._routing()
        answer = self._route(routing | {"explain": True})
        if self.moment == "task":
            return Outcome(answer.items + answer.too_long, _unserved(answer), answer)
        reminders = self._brain.remind(
            commands=routing["commands"],
            errors=routing["errors"],
            agent=routing["agent"],
            project=routing["project"],
            cwd=routing["cwd"],
        )
        served = [reminder.item for reminder in reminders.items]
        served_ids = {item.id for item in served}
        missed = [miss for miss in _without_a_cue(answer) if miss.id not in served_ids]
        return Outcome(served, missed, None)

    def expected(self) -> list[Memory]:
        """Return the few memories that best match the words in `expected`."""
        words = self._request.text("expected")
        if not words:
            return []
        everything = self._brain.list(status=None, local_bodies=True).items
        named = [memory for memory in everything if memory.id == words]
        found = memories.find(self._request, words, everything)
        return (named or found.exact or found.close)[:_MAX_EXPECTED]

    def explain(self, memory: Memory) -> list[Miss]:
        try:
            answer = self._route(self._routing() | {"id": memory.id})
        except NotFoundError:  # Its mount is not read in this project.
            return [_miss(memory, "out of scope")]
        missed = _unserved(answer) if self.moment == "task" else _without_a_cue(answer)
        return [miss for miss in missed if miss.id == memory.id]

    def _route(self, routing: Routing) -> Answer:
        if self.verb == "hook":
            return self._brain.catalog(self.text, **(routing | {"unasked": True}))
        answer: Answer = getattr(self._brain, self.verb)(self.text, **routing)
        return answer

    def _routing(self) -> Routing:
        request = self._request
        paths = request.text("paths").replace("，", ",").split(",")
        return Routing(
            agent=request.text("agent") or None,
            project=request.text("project") or None,
            # An empty project means none, rather than that of the folder the page was started in.
            cwd=Path.home().anchor,
            any_scope="any-scope" in request.given and self.moment == "task",
            paths=[path.strip() for path in paths if path.strip()],
            commands=[self.text] if self.moment == "command" else [],
            errors=[self.text] if self.moment == "error" else [],
            limit=request.number("limit", LIMIT),
            budget=request.number("budget", _BUDGETS[self.verb]),
            track=False,
        )


def _with_expected(trial: _Trial, outcome: Outcome, expected: list[Memory]) -> list[Miss]:
    """Put what happened to the expected memories before the near misses."""
    served = {item.id for item in outcome.served}
    unserved = (memory for memory in expected if memory.id not in served)
    first = [miss for memory in unserved for miss in trial.explain(memory)]
    return list({miss.id: miss for miss in first + outcome.missed}.values())


def _unserved(answer: Answer) -> list[Miss]:
    by_summary = {item.id for item in answer.too_long}
    return [miss for miss in answer.missed if miss.id not in by_summary]


def _without_a_cue(answer: Answer) -> list[Miss]:
    """Return the misses of a tool call, to which no match of words alone serves anything."""
    items = (item for item in answer.items if item.why != ALWAYS_ON)
    matching = [_miss(item, "below the bar", item.relevance) for item in items]
    return matching + [
        replace(miss, reason="below the bar") if miss.reason == "over the budget" else miss
        for miss in answer.missed
    ]


def _miss(memory: Memory | Item, reason: MissReason, relevance: float = 0) -> Miss:
    return Miss(id=memory.id, summary=memory.summary, reason=reason, relevance=relevance, advice="")


def _suggested_cue(moment: str, text: str) -> str:
    """Return a cue that would match the text, for the person to shorten."""
    if moment == "command":
        commands = simple_commands(text) or [[]]
        return " ".join(max(commands, key=len)[:_CUE_WORDS])
    if moment == "error":
        return text.splitlines()[-1].strip()[:_CUE_CHARACTERS]
    clause = max(re.split(_CLAUSE_END, text), key=len).strip()
    return shorten(clause, _CUE_CHARACTERS).removesuffix("…")
