"""The tools. Their docstrings are what agents read, and pay for, in every conversation."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from cyberbrain.agents.hook.conversations import ServedNotes
from cyberbrain.brain import Brain
from cyberbrain.domain.memory import MemoryKind
from cyberbrain.hosts.table import canonical_agent
from cyberbrain.mcp.caller import Caller
from cyberbrain.mcp.jsonrpc import Json
from cyberbrain.recall.answer import Answer, Item

Names = list[str] | None
Text = str | None


class Tools:
    def __init__(self, brain: Brain, agent: str | None) -> None:
        self._brain = brain
        self._agent = agent
        self._served = ServedNotes()

    def catalog(
        self,
        task: str,
        caller: Caller,
        agent: Text = None,
        project: Text = None,
        paths: Names = None,
        commands: Names = None,
        errors: Names = None,
        triggers: Names = None,
        limit: int | None = None,
        budget: int | None = None,
        at: Text = None,
    ) -> Json:
        """Before a task: summaries of the memories for it. budget is in tokens."""
        cues = {"paths": paths, "commands": commands, "errors": errors, "triggers": triggers}
        options = {**cues, "limit": limit, "budget": budget, "at": at}
        return self._route(Brain.catalog, task, caller, agent, project, options)

    def context(
        self,
        task: str,
        caller: Caller,
        agent: Text = None,
        project: Text = None,
        paths: Names = None,
        commands: Names = None,
        errors: Names = None,
        budget: int | None = None,
    ) -> Json:
        """As catalog, with bodies."""
        options = {"paths": paths, "commands": commands, "errors": errors, "budget": budget}
        return self._route(Brain.context, task, caller, agent, project, options)

    def recall_brain(
        self,
        query: str,
        caller: Caller,
        agent: Text = None,
        project: Text = None,
        commands: Names = None,
        errors: Names = None,
        limit: int | None = None,
    ) -> Json:
        """When stuck: a wider search for clues."""
        options = {"commands": commands, "errors": errors, "limit": limit}
        return self._route(Brain.recall, query, caller, agent, project, options)

    def read(self, ids: list[str], at: Text = None) -> Json:
        """Whole memories. at: an earlier result's commit."""
        reading = self._brain.read(ids, at=at)
        items = [
            {
                **memory.header(),
                "status": memory.status,
                "version": memory.version,
                "body": memory.body,
            }
            for memory in reading.items
        ]
        return {"commit": reading.commit, "items": items}

    def plan(
        self,
        goals: list[str],
        caller: Caller,
        have: Names = None,
        agent: Text = None,
        project: Text = None,
    ) -> Json:
        """The cheapest known steps to get some data or access."""
        scope = self._scope(caller, agent, project)
        return asdict(self._brain.plan(goals, have=have or (), **scope))

    def propose(
        self,
        caller: Caller,
        summary: Text = None,
        kind: MemoryKind | None = None,
        tags: Names = None,
        triggers: Names = None,
        body: Text = None,
        paths: Names = None,
        commands: Names = None,
        errors: Names = None,
        interrupt: bool | None = None,
        project: Text = None,
        folders: Names = None,
        needs: Names = None,
        provides: Names = None,
        cost: float | None = None,
        update: Text = None,
        retire: Text = None,
        base: Text = None,
        reason: Text = None,
        agent: Text = None,
    ) -> Json:
        """Suggest a lasting lesson for the user to approve. No secrets. summary: one sentence that
        stands alone. tags: reuse those in results. triggers: 2-4 phrases in the words a future
        task would use. Where they apply, commands: those it bears on ("git push --force"); errors:
        literal fragments of the failure; interrupt: if it must be seen before the command runs.
        project: only if it holds there alone ("." is this one). needs, provides, cost: for a step
        of a plan. update or retire: an id, with base its version."""
        folder = str(caller.folder) if caller.folder else None
        if project == "." and folder:
            project = folder
        # First, so that a failure here cannot hide a proposal that was saved.
        tags_in_use = list(self._brain.tags())
        proposal = self._brain.propose(
            summary,
            kind=kind,
            tags=tags,
            triggers=triggers,
            body=body,
            paths=paths,
            commands=commands,
            errors=errors,
            interrupt=interrupt or None,  # A model that fills every field means nothing by false.
            folders=folders,
            projects=[project] if project else None,
            needs=needs,
            provides=provides,
            cost=cost,
            update=update,
            retire=retire,
            base=base,
            reason=reason or "",
            agent=self._scope(caller, agent, None)["agent"],
            from_project=folder,
        )
        return asdict(proposal) | {"tags_in_use": tags_in_use}

    def _scope(self, caller: Caller, agent: Text, project: Text) -> dict[str, Any]:
        agent = agent or self._agent or caller.client
        return {
            "agent": agent and canonical_agent(agent),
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
    ) -> Json:
        scope = self._scope(caller, agent, project)
        given = {name: value for name, value in options.items() if value is not None}
        answer = verb(self._brain, task, **scope, **given)
        if scope["agent"]:
            self._served.add(self._brain.home, scope["agent"], [item.id for item in answer.items])
        return _answer_json(answer, with_bodies=verb is Brain.context)


def _answer_json(answer: Answer, *, with_bodies: bool) -> Json:
    """Return an answer's keys, leaving out the optional ones that are empty."""
    data: Json = {
        "commit": answer.commit,
        "items": [_item_json(item, with_body=with_bodies) for item in answer.items],
        "tokens": answer.tokens,
        "omitted": answer.omitted,
    }
    if answer.too_long:
        data["too_long"] = [_item_json(item, with_body=False) for item in answer.too_long]
    if answer.note:
        data["note"] = answer.note
    if len(answer.commits) > 1:
        data["commits"] = answer.commits
    if answer.unavailable:
        data["unavailable"] = answer.unavailable
    return data


def _item_json(item: Item, *, with_body: bool) -> Json:
    keys = ["id", "summary", "kind", "tags", "score", "why"]
    keys.append("body" if with_body else "body_tokens")
    if item.heading:
        keys.append("heading")
    if item.step:
        keys.append("step")
    return {key: getattr(item, key) for key in keys}
