"""Tells, without loading the brain, that a tool call needs no answer. Most calls end here."""

from __future__ import annotations

import sqlite3
from contextlib import closing
from pathlib import Path
from typing import Any

from cyberbrain import log
from cyberbrain.agents.hook.conversations import pinned_commits
from cyberbrain.agents.hook.fields import session_id, tool_arguments, working_folder
from cyberbrain.agents.hook.tool_call import command_line, is_tool_event, read_tool_call
from cyberbrain.catalog.tool_cues import ToolCall, find_matches
from cyberbrain.home import Home
from cyberbrain.recall.project import top_folder


def needs_no_answer(fields: dict[str, Any], home: Home) -> bool:
    """Whether this is a tool call of a pinned turn that no memory matches. In doubt, no."""
    if not is_tool_event(fields):
        return False
    if "cyberbrain" in command_line(fields).lower():
        return False  # It may be a deciding command.
    call = read_tool_call(fields)
    if not any(call):
        return "prompt" not in tool_arguments(fields)  # With one, it may start a sub-agent.
    commits = pinned_commits(home, session_id(fields))
    if commits is None:
        return False
    root = str(top_folder(working_folder(fields)))
    unchecked = set(commits.values())
    for file in home.cache.glob("*/index-*.sqlite"):
        try:
            unchecked -= _commits_without_a_match(file, call, root, unchecked)
        except sqlite3.Error as error:
            log.debug(__name__, "passed over %s: %r", file.name, error)
    return not unchecked


def _commits_without_a_match(file: Path, call: ToolCall, root: str, commits: set[str]) -> set[str]:
    """Return those of the commits that this index has had, unless the call matches in it."""
    with closing(sqlite3.connect(file, timeout=0.2)) as db:
        query = "SELECT 1 FROM heads WHERE sha = ?"
        known = {commit for commit in commits if db.execute(query, (commit,)).fetchone()}
        return set() if not known or find_matches(db, call, root) else known
