"""Turns the file patterns of the host table into paths on this machine."""

from __future__ import annotations

import os
import re
import sys
from pathlib import Path

from cyberbrain.hosts.table import Host


def locate(host: Host, pattern: str = "") -> Path:
    """Expand `${NAME:-default}`, `~` and `<editors>`; the host's folder is the base."""
    return _expand(host.folder) / _expand(pattern)


def _expand(pattern: str) -> Path:
    pattern = pattern.replace("<editors>", _editors_folder())
    expanded = re.sub(r"\$\{(\w+):-([^}]*)\}", lambda m: os.environ.get(m[1]) or m[2], pattern)
    return Path(expanded).expanduser()


def _editors_folder() -> str:
    """Where VS Code and its relatives keep their settings."""
    return {
        "darwin": "~/Library/Application Support",
        "win32": "${APPDATA:-~/AppData/Roaming}",
    }.get(sys.platform, "${XDG_CONFIG_HOME:-~/.config}")
