"""Builds a candidate from what a person or an agent asked for."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.fields import clean_field, clean_prose
from cyberbrain.domain.memory import AUTHORED_KEYS, Fields
from cyberbrain.errors import InputError, NextStep
from cyberbrain.hosts.table import canonical_agent
from cyberbrain.recall.project import canonical_project, find_project, without_host
from cyberbrain.text.display import one_line


class UnknownFieldError(InputError, TypeError):
    """A mistyped keyword. It is a `TypeError`, as it is for any other verb or function."""


def build_candidate(
    source: str,
    fields: Fields,
    reason: str,
    agent: str | None,
    from_project: str | None = None,
    *,
    update: str | None,
    retire: str | None,
    base: str | None,
) -> Candidate:
    """Build a candidate that adds, updates or retires a memory, from `named_fields`."""
    if any(name is not None and not name.strip() for name in (update, retire, base)):
        raise InputError("The memory's id or base is empty.", NextStep("read_version"))
    update = update and one_line(update)
    retire = retire and one_line(retire)
    base = base and one_line(base).lower()
    if retire and (update or fields):
        raise InputError("Retiring a memory takes no other change.", NextStep("give_reason"))
    if update and not fields:
        raise InputError("The update names no change. Give a new summary, body or other field.")
    if base and not (update or retire):
        raise InputError(
            "A base is the version of the memory that a change was made against.",
            NextStep("name_changed_memory"),
        )
    if retire:
        change = Change.retire(retire, base)
    elif update:
        change = Change.update(update, fields, base)
    else:
        change = Change.add(fields)
    project = canonical_project(from_project) if from_project else find_project()
    return Candidate(
        [change],
        source,
        clean_prose("reason", reason),
        agent=canonical_agent(clean_field("summary", agent)),
        project=clean_field("summary", without_host(project or "")),
    )


def named_fields(summary: str | None, fields: Mapping[str, Any]) -> Fields:
    """Return the fields that the caller gave, with each project under its stored name."""
    unknown = sorted(fields.keys() - set(AUTHORED_KEYS))
    if unknown:
        raise UnknownFieldError(
            f"`{unknown[0]}` cannot be set. The fields are {', '.join(AUTHORED_KEYS)}."
        )
    named = {
        key: value for key, value in {"summary": summary, **fields}.items() if value is not None
    }
    if "agents" in named:
        named["agents"] = list(map(canonical_agent, clean_field("agents", named["agents"])))
    if "projects" in named:
        named["projects"] = list(map(_stored_name, clean_field("projects", named["projects"])))
    return named


def _stored_name(project: str) -> str:
    if project == "." and not find_project():
        raise InputError("This folder is not in a Git repository, so name the project instead.")
    name = canonical_project(project)
    if name == project:
        return name
    return without_host(name)
