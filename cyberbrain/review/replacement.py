"""Whether a new memory reaches as far as the one that it replaces."""

from __future__ import annotations

from collections.abc import Callable
from fnmatch import fnmatchcase

from cyberbrain.domain.memory import Memory
from cyberbrain.errors import ConflictError, NextStep
from cyberbrain.hosts.table import canonical_agent
from cyberbrain.recall.scope import names_project


class NarrowingError(ConflictError):
    """A replacement would retire a memory in places where the new one is not served."""

    def __init__(self, new: Memory, old: Memory) -> None:
        super().__init__(describe_narrowing(new, old), NextStep("allow_narrowing"))


def is_narrower(new: Memory, old: Memory) -> bool:
    """Whether some caller is served `old`, and would not be served `new`."""
    return not (
        _covers(new.agents, old.agents, _names_agent)
        and _covers(new.projects, old.projects, names_project)
        and _covers(new.folders, old.folders, _holds_folder)
    )


def describe_narrowing(new: Memory, old: Memory) -> str:
    return (
        f"“{old.summary}” applies more widely ({old.scope}) than its replacement ({new.scope}). "
        "Once it is retired, agents elsewhere are served neither."
    )


def _covers(ours: list[str], theirs: list[str], names: Callable[[str, str], bool]) -> bool:
    if not ours or "*" in ours:
        return True
    return bool(theirs) and all(any(names(our, their) for our in ours) for their in theirs)


def _names_agent(pattern: str, agent: str) -> bool:
    return fnmatchcase(canonical_agent(agent), canonical_agent(pattern))


def _holds_folder(folder: str, other: str) -> bool:
    return fnmatchcase(f"{other}/", f"{folder}/*")
