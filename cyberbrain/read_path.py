"""Answers a task or a tool call from a connection's brains, and notes what was served.

`recall` does the routing. This joins it to the layers above it, each imported only when needed.
"""

from __future__ import annotations

import os
from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from cyberbrain.domain.memory import split_id
from cyberbrain.recall.activity_log import ActivityLog
from cyberbrain.recall.checkouts import remember_project
from cyberbrain.recall.project import find_project
from cyberbrain.recall.request import Request, Routing, Verb
from cyberbrain.recall.source_check import FileVerdict, SourceCheck
from cyberbrain.recall.sources import OWN, Sources, open_sources
from cyberbrain.recall.usage import Usage

if TYPE_CHECKING:
    from contextlib import AbstractContextManager
    from pathlib import Path

    from cyberbrain.catalog.snapshot import Snapshot
    from cyberbrain.catalog.tool_cues import ToolCall
    from cyberbrain.connection import Connection
    from cyberbrain.domain.memory import Memory
    from cyberbrain.recall.activity_log import ServingMoment
    from cyberbrain.recall.answer import Answer, Item
    from cyberbrain.recall.hit import Hit
    from cyberbrain.recall.reminders import Reminders
    from cyberbrain.recall.scope import Scope

_Folder = str | os.PathLike[str] | None


def answer_task(connection: Connection, verb: Verb, task: str, routing: Routing) -> Answer:
    """Return the memories for a task, and if the caller asks, the near misses."""
    from cyberbrain.recall.router import route

    request = Request(verb, task, routing, connection.settings.eagerness)
    entrance = connection.reporter.entrance
    own = connection.own
    at = routing.get("at")
    cwd = routing.get("cwd")
    with open_sources(own, connection.mounts, at, request.scope, None) as sources:
        # An answer for a named commit does not depend on this machine's files.
        check = None if at else _source_check(sources, own.local_folder, cwd)
        answer = route(sources, request, entrance, _steps_before, check)
        if answer.items:
            remember_project(own.local_folder, cwd)
        if not request.explain:
            return answer
        from cyberbrain.recall.explanation import with_misses
        from cyberbrain.review.pending import pending_memories

        return with_misses(answer, sources, request, pending_memories(own), entrance)


def answer_tool_call(
    connection: Connection, call: ToolCall, scope: Scope, cwd: _Folder, at: Mapping[str, str] | None
) -> Reminders:
    """Return the reminders for a tool call. With `at`, no remote store is contacted."""
    from cyberbrain.recall.reminders import find_reminders, pinned_sources

    own = connection.own
    opened: AbstractContextManager[Sources]
    if at:
        opened = pinned_sources(own, connection.mounts, at, scope)
    else:
        opened = open_sources(own, connection.mounts, None, scope, None)
    with opened as sources:
        # Comparing a changed rule file can need bodies, which a remote store would fetch.
        check = None if own.store.remote else _source_check(sources, own.local_folder, cwd)
        return find_reminders(sources, scope, call, check)


def record_serving(
    connection: Connection, items: Sequence[Item], moment: ServingMoment, agent: str, cwd: _Folder
) -> None:
    """Log the items for `activity`, and count each as used in the brain that it came from."""
    ActivityLog(connection.own.local_folder).add(agent, find_project(cwd), moment, items)
    for name in {item.brain for item in items}:
        ids = [split_id(item.id)[1] for item in items if item.brain == name]
        usage_in(connection, name).record(ids)


def usage_in(connection: Connection, brain: str) -> Usage:
    """Return the counts of a mount, or of the person's own brain."""
    if brain in ("", OWN):
        return Usage(connection.own.local_folder)
    return Usage(connection.mounted(brain).local_folder)


def _source_check(sources: Sources, local_folder: Path, cwd: _Folder) -> SourceCheck:
    return SourceCheck(sources.available[0].snapshot, local_folder, cwd, _examine_file)


def _examine_file(snapshot: Snapshot, path: Path, memory: Memory) -> FileVerdict:
    from cyberbrain.importers.rewording import examine_file

    return examine_file(snapshot, path, memory)


def _steps_before(sources: Sources, scope: Scope, hit: Hit, matched: Collection[str]) -> list[Hit]:
    from cyberbrain.plan.prerequisites import steps_before

    return steps_before(sources, scope, hit, matched)
