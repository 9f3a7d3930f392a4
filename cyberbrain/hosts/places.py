"""Turns the file patterns of the agent table into paths on this machine."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path
from urllib.parse import unquote, urlsplit

from cyberbrain.hosts.row_types import Agent
from cyberbrain.hosts.table import AGENTS

_VARIABLE = r"\$\{(?P<name>\w+):-(?P<default>[^}]*)\}"
_SLASH_BEFORE_DRIVE = r"^/(?=[a-zA-Z]:)"


def locate(agent: Agent, pattern: str = "") -> Path:
    """Expand `${NAME:-default}`, `~` and `<editors>`; the agent's folder is the base."""
    return _expand(agent.folder) / _expand(pattern)


def default_folder(agent: Agent) -> Path:
    """Return the folder that the agent uses when no variable moves it."""
    pattern = agent.folder.replace("<editors>", _editors_folder())
    return Path(re.sub(_VARIABLE, r"\g<default>", pattern)).expanduser()


def path_of_uri(uri: str) -> str:
    """Return the path in a host's folder URI, such as VS Code's `file:///c%3A/app`, or ""."""
    try:
        url = urlsplit(uri)
    except ValueError:
        return ""
    path = re.sub(_SLASH_BEFORE_DRIVE, "", unquote(url.path))
    if sys.platform == "win32" and url.scheme == "file" and url.netloc not in ("", "localhost"):
        return f"//{unquote(url.netloc)}{path}"
    return path


def moved_folders() -> dict[Path, Path]:
    """Map the usual folder to the present one, for each agent whose folder a variable moves."""
    moved = {}
    for agent in AGENTS.values():
        if "$" in agent.folder and locate(agent) != default_folder(agent):
            moved[default_folder(agent)] = locate(agent).absolute()
    return moved


def where_it_is(usual_path: Path) -> Path:
    """Return the path that a file has now, given the one it has if no variable moves it."""
    for usual, moved in moved_folders().items():
        if usual_path.is_relative_to(usual):
            return moved / usual_path.relative_to(usual)
    return usual_path


def _expand(pattern: str) -> Path:
    pattern = pattern.replace("<editors>", _editors_folder())
    return Path(re.sub(_VARIABLE, _value_of, pattern)).expanduser()


def _value_of(variable: re.Match[str]) -> str:
    return os.environ.get(variable["name"]) or variable["default"]


def _editors_folder() -> str:
    """Return the pattern for the folder where VS Code and its forks keep their settings."""
    return {
        "darwin": "~/Library/Application Support",
        "win32": "${APPDATA:-~/AppData/Roaming}",
    }.get(sys.platform, "${XDG_CONFIG_HOME:-~/.config}")
