"""Where each host keeps its transcripts on this machine."""

from __future__ import annotations

import glob
import os
import sys
from collections.abc import Iterator
from pathlib import Path

from cyberbrain.errors import InputError

AGENTS = {
    "claude-code": "Claude Code",
    "codex": "Codex",
    "gemini": "Gemini CLI",
    "cursor": "Cursor",
    "copilot": "Copilot",
    "opencode": "OpenCode",
    "chatgpt": "ChatGPT",
}
_ALIASES = {"claude": "claude-code", "gemini-cli": "gemini", "vscode": "copilot"}
_NEVER_TRANSCRIPTS = frozenset({".git", "node_modules", ".venv", "__pycache__"})


def agent_named(name: str) -> str:
    """Raises `InputError` for an agent whose transcripts cannot be read."""
    key = "-".join(name.lower().split())
    if (key := _ALIASES.get(key, key)) not in AGENTS:
        raise InputError(f"Cannot scan an agent named {name!r}. Use one of: {', '.join(AGENTS)}.")
    return key


def default_files(agent: str | None) -> Iterator[Path]:
    """The transcripts of one agent, or of all, in their usual places."""
    for owner, folder, pattern in _places():
        if agent in (None, owner):
            yield from _usable(sorted(folder.glob(pattern)))


def files_under(path: Path) -> Iterator[Path]:
    """The file itself, or all files in the folder. Raises `InputError` if there is neither."""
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


def _places() -> Iterator[tuple[str, Path, str]]:
    home = Path.home()
    yield "claude-code", _folder("CLAUDE_CONFIG_DIR", home / ".claude"), "projects/*/*.jsonl"
    for name in ("sessions", "archived_sessions"):
        yield "codex", _folder("CODEX_HOME", home / ".codex") / name, "**/*.jsonl*"
    yield "gemini", _folder("GEMINI_CLI_HOME", home) / ".gemini", "tmp/*/chats/*.json*"
    cursor = _folder("CURSOR_CONFIG_DIR", home / ".cursor")
    for pattern in ("*/*.jsonl", "*.jsonl", "*/*.txt", "*.txt"):
        yield "cursor", cursor, f"projects/*/agent-transcripts/{pattern}"
    yield "cursor", editor_folder("Cursor"), "globalStorage/state.vscdb"
    for pattern in ("session-state/*/events.jsonl", "session-state/*.jsonl"):
        yield "copilot", _folder("COPILOT_HOME", home / ".copilot"), pattern
    for editor in map(editor_folder, ("Code", "Code - Insiders", "VSCodium")):
        yield "copilot", editor, "workspaceStorage/*/chatSessions/*.json*"
        yield "copilot", editor, "globalStorage/emptyWindowChatSessions/*.json*"
    opencode = _folder("XDG_DATA_HOME", home / ".local" / "share") / "opencode"
    if chosen := os.environ.get("OPENCODE_DB"):
        yield "opencode", (opencode / chosen).parent, glob.escape((opencode / chosen).name)
    else:
        yield "opencode", opencode, "opencode*.db"


def editor_folder(editor: str) -> Path:
    home = Path.home()
    if sys.platform == "darwin":
        settings = home / "Library" / "Application Support"
    elif sys.platform == "win32":
        settings = _folder("APPDATA", home / "AppData" / "Roaming")
    else:
        settings = _folder("XDG_CONFIG_HOME", home / ".config")
    return settings / editor / "User"


def _folder(variable: str, default: Path) -> Path:
    return Path(os.environ.get(variable) or default).expanduser()
