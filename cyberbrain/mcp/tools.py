"""The tools. Their docstrings are what agents read, and pay for, in every conversation."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any, Literal

from mcp.types import CallToolResult

from cyberbrain.agents.hook.conversations import ServedNotes
from cyberbrain.brain import Brain
from cyberbrain.mcp.caller import Caller, Calling
from cyberbrain.mcp.results import Found, Planned, Proposed, Read, result
from cyberbrain.recall.answer import Answer, Item

Kind = Literal["preference", "workflow", "pitfall", "example", "decision", "fact"]
Names = list[str] | None
Text = str | None


class Tools:
    def __init__(self, brain: Brain, agent: str | None) -> None:
        self._brain, self._agent = brain, agent
        self._served = ServedNotes()

    def catalog(
        self,
        task: str,
        caller: Calling,
        agent: Text = None,
        project: Text = None,
        paths: Names = None,
        triggers: Names = None,
        limit: int | None = None,
        budget: int | None = None,
        at: Text = None,
    ) -> Annotated[CallToolResult, Found]:
        """Before a task: summaries of the memories for it. budget is in tokens."""
        options = {"paths": paths, "triggers": triggers, "limit": limit, "budget": budget, "at": at}
        return self._route(Brain.catalog, task, caller, agent, project, options)

    def context(
        self,
        task: str,
        caller: Calling,
        agent: Text = None,
        project: Text = None,
        paths: Names = None,
        budget: int | None = None,
    ) -> Annotated[CallToolResult, Read]:
        """As catalog, with bodies."""
        options = {"paths": paths, "budget": budget}
        return self._route(Brain.context, task, caller, agent, project, options)

    def recall_brain(
        self,
        query: str,
        caller: Calling,
        agent: Text = None,
        project: Text = None,
        limit: int | None = None,
    ) -> Annotated[CallToolResult, Found]:
        """When stuck: a wider search for clues."""
        return self._route(Brain.recall, query, caller, agent, project, {"limit": limit})

    def read(self, ids: list[str], at: Text = None) -> Annotated[CallToolResult, Read]:
        """Whole memories. at: an earlier result's commit."""
        reading = self._brain.read(ids, at=at or None)
        items = [
            {**memory.header(), "status": memory.status, "version": memory.version}
            | {"body": memory.body}
            for memory in reading.items
        ]
        return result({"commit": reading.commit, "items": items})

    def plan(
        self,
        goals: list[str],
        caller: Calling,
        have: Names = None,
        agent: Text = None,
        project: Text = None,
    ) -> Annotated[CallToolResult, Planned]:
        """The cheapest known steps to get some data or access."""
        scope = self._scope(caller, agent, project)
        return result(asdict(self._brain.plan(goals, have=have or (), **scope)))

    def propose(
        self,
        caller: Calling,
        summary: Text = None,
        kind: Kind | None = None,
        tags: Names = None,
        triggers: Names = None,
        body: Text = None,
        paths: Names = None,
        project: Text = None,
        needs: Names = None,
        provides: Names = None,
        cost: float | None = None,
        update: Text = None,
        retire: Text = None,
        base: Text = None,
        reason: Text = None,
        agent: Text = None,
    ) -> Annotated[CallToolResult, Proposed]:
        """Suggest a lasting lesson for the user to approve. No secrets. summary: one sentence that
        stands alone. tags: reuse those in results. triggers: 2-4 phrases in the words a future
        task would use. project: only if it holds there alone ("." is this one). needs, provides,
        cost: for a step of a plan. update or retire: an id, with base its version."""
        brain, here = self._brain, str(caller.folder or ".")
        # First, so that a failure here cannot hide a proposal that was saved.
        tags_in_use = list(brain.tags())
        proposal = brain.propose(
            summary,
            kind=kind,
            tags=tags,
            triggers=triggers,
            body=body,
            paths=paths,
            projects=[here if project == "." else project] if project else None,
            needs=needs,
            provides=provides,
            cost=cost,
            update=update,
            retire=retire,
            base=base,
            reason=reason or "",
            agent=self._scope(caller, agent, None)["agent"],
            from_project=here if caller.folder else None,
        )
        return result(asdict(proposal) | {"tags_in_use": tags_in_use})

    def _scope(self, caller: Caller, agent: Text, project: Text) -> dict[str, Any]:
        return {
            "agent": agent or self._agent or caller.client,
            "project": None if project == "." else project,
            "cwd": caller.folder,
        }

    def _route(
        self,
        verb: Callable[..., Answer],
        task: str,
        caller: Caller,
        agent: Text,
        project: Text,
        options: dict[str, Any],
    ) -> CallToolResult:
        brain, scope = self._brain, self._scope(caller, agent, project)
        given = {name: value for name, value in options.items() if value not in (None, "")}
        answer = verb(brain, task, **scope, **given)
        if scope["agent"]:
            self._served.add(brain.home, scope["agent"], [item.id for item in answer.items])
        bodies = verb is Brain.context
        if_any = {
            "too_long": [_item(item, bodies=False) for item in answer.too_long],
            "note": answer.note,
            "commits": len(answer.commits) > 1 and answer.commits,
            "unavailable": answer.unavailable,
        }
        items = [_item(item, bodies=bodies) for item in answer.items]
        return result(
            {"commit": answer.commit, "items": items}
            | {"tokens": answer.tokens, "omitted": answer.omitted}
            | {key: value for key, value in if_any.items() if value}
        )


def _item(item: Item, *, bodies: bool) -> dict[str, Any]:
    keys = ("id", "summary", "kind", "tags", "score", "why", "body" if bodies else "body_tokens")
    return {key: getattr(item, key) for key in (*keys, *["heading"] * bool(item.heading))}
