"""Finds the cues that would fire on a large share of all tool calls, or not as they read."""

from __future__ import annotations

import re

from cyberbrain.domain.memory import Memory
from cyberbrain.text.shell import simple_commands

# What agents run all day, whatever the project. With a further word, each can be a fine cue.
_ROUTINE_COMMANDS = frozenset(
    "bash cargo cat cd docker echo find git go grep head ls make node npm pnpm python python3 "  # noqa: SIM905
    "rg sed sh tail uv yarn".split()
) | {"git diff", "git log", "git status"}
# What nearly any failure says.
_ROUTINE_ERROR_WORDS = frozenset(
    "a an code err error errors exception exit fail failed failure fatal file found invalid "  # noqa: SIM905
    "no non not status such traceback warning zero 0 1 2 错误 失败 异常 报错".split()
)
_SHORTEST_ERROR = 3


def broad_cues(memory: Memory) -> dict[str, list[str]]:
    """Return the memory's over-broad cues, by the name of their field."""
    found = {
        "commands": list(filter(is_broad_command, filter(simple_commands, memory.commands))),
        "errors": list(filter(is_broad_error, memory.errors)),
        "paths": list(filter(is_broad_path, memory.paths)),
    }
    return {name: cues for name, cues in found.items() if cues}


def cue_warnings(memory: Memory) -> list[str]:
    """Return a sentence for each way in which the memory's cues may not do what was meant."""
    warnings = [
        f"In `{name}`, {', '.join(f'“{cue}”' for cue in cues)} would fire nearly all the time."
        for name, cues in broad_cues(memory).items()
    ]
    warnings += filter(None, map(_misread_command, memory.commands))
    if memory.interrupt and not (memory.commands or memory.paths):
        warnings.append("`interrupt` holds nothing without `commands` or `paths`.")
    return warnings


def _misread_command(cue: str) -> str:
    """Return a warning if matching would leave out some of the cue's words."""
    commands = simple_commands(cue)
    if not commands:
        return f"In `commands`, “{cue}” would never fire. Start it with a program."
    written = re.findall(r"[^\s;&|]+", cue)
    if sum(map(len, commands)) >= len(written):
        return ""
    read = " && ".join(" ".join(command) for command in commands)
    return f"In `commands`, “{cue}” would fire for any `{read}`, as the rest does not count."


def is_broad_command(cue: str) -> bool:
    return all(" ".join(command) in _ROUTINE_COMMANDS for command in simple_commands(cue))


def is_broad_error(cue: str) -> bool:
    words = re.findall(r"\w+", cue.casefold())
    return len(cue.encode()) < _SHORTEST_ERROR or _ROUTINE_ERROR_WORDS.issuperset(words)


def is_broad_path(glob: str) -> bool:
    """Whether the glob has only wildcards, and so matches any file."""
    return not glob.strip("*?./\\")
