"""Where each host keeps its transcripts on this machine."""

from __future__ import annotations

import os
from collections.abc import Iterator
from pathlib import Path

from cyberbrain.errors import InputError
from cyberbrain.hosts.places import locate
from cyberbrain.hosts.row_types import Agent, Transcripts
from cyberbrain.hosts.table import AGENTS, canonical_agent

SCANNED_AGENTS = {name: agent for name, agent in AGENTS.items() if agent.transcripts is not None}
_NEVER_TRANSCRIPTS = frozenset({".git", "node_modules", ".venv", "__pycache__"})


def agent_named(name: str) -> str:
    """Return the agent's canonical name. Raises `InputError` if `scan` cannot read its files."""
    canonical = canonical_agent(name)
    if canonical not in SCANNED_AGENTS:
        choices = ", ".join(SCANNED_AGENTS)
        raise InputError(f"Cannot scan an agent named {name!r}. Use one of: {choices}.")
    return canonical


def default_files(agent_name: str | None) -> Iterator[Path]:
    """Yield the transcripts of one agent, or of all, from their usual places."""
    for agent in SCANNED_AGENTS.values():
        if agent_name in (None, agent.name):
            for place in agent.transcripts or ():
                yield from _usable(_files_at(agent, place))


def files_under(path: Path) -> Iterator[Path]:
    """Yield the file, or all files in the folder. Raises `InputError` if there is neither."""
    if path.is_file():
        yield path
    elif path.is_dir():
        for folder, folders, names in os.walk(path):
            folders[:] = sorted(set(folders) - _NEVER_TRANSCRIPTS)
            yield from _usable([Path(folder, name) for name in sorted(names)])
    else:
        raise InputError(f"There is no file or folder at {path}. Check the path.")


def _usable(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        # Codex leaves both for a while after it compresses a file; the plain one is the newer.
        if path.is_file() and not (path.suffix == ".zst" and path.with_suffix("").exists()):
            yield path


def _files_at(agent: Agent, place: Transcripts) -> list[Path]:
    folder = locate(agent, place.folder)
    if place.file_variable and os.environ.get(place.file_variable):
        return [folder / os.environ[place.file_variable]]
    return sorted(folder.glob(place.glob))
