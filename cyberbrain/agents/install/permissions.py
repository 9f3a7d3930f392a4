"""The rules, in each host's format, that ask before a deciding command and allow our tools."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from cyberbrain.agents.install.edits.base import Edit, UneditableError
from cyberbrain.agents.install.edits.block import MarkedBlock
from cyberbrain.agents.install.edits.config_file import ConfigFile
from cyberbrain.agents.install.edits.json_entries import JsonEntries, JsonEntry
from cyberbrain.agents.install.edits.jsonc import JsoncDocument
from cyberbrain.agents.install.edits.toml_array import TomlArray
from cyberbrain.agents.install.program import Program
from cyberbrain.agents.protected_commands import DECIDING, PREFIXES, REASON


def _deciding_globs(program: Program) -> Iterator[str]:
    for name in map(shlex.join, program.spellings):
        for command in DECIDING:
            verb, _, flag = command.partition(" ")
            if flag:
                yield f"{name} {verb} *{flag}*"
            else:
                yield f"{name} {verb} *"


def _claude_ask_rules(program: Program) -> Edit:
    rules = [f"Bash({glob})" for glob in _deciding_globs(program)]
    return JsonEntries([JsonEntry(("permissions", "ask"), None, rule) for rule in rules])


def opencode_ask_rules(program: Program, path: Path) -> Edit:
    # The last match wins there, so "ask" would loosen a shell that is denied altogether.
    setting: Any = None
    with suppress(UneditableError):
        setting = JsoncDocument(ConfigFile.read(path).before or "{}").get(("permission",))
    for key in ("bash", "*"):
        if isinstance(setting, dict):
            setting = setting.get(key, setting.get("*"))
    effect = "deny" if setting == "deny" else "ask"
    return JsonEntries(
        [
            JsonEntry(("permission", "bash"), glob, effect, widens=True)
            for glob in _deciding_globs(program)
        ]
    )


def _codex_ask_rules(program: Program) -> Edit:
    rules = (
        f"prefix_rule(\n    pattern={json.dumps([*words, PREFIXES], ensure_ascii=False)},\n"
        f'    decision="prompt",\n    justification="{REASON}",\n)'
        for words in program.spellings
    )
    return MarkedBlock("\n".join(rules), comment="#")


def _gemini_ask_rules(program: Program) -> Edit:
    prefixes = "".join(
        f"  {json.dumps(f'{name} {command}', ensure_ascii=False)},\n"
        for name in map(shlex.join, program.spellings)
        for command in PREFIXES
    )
    return MarkedBlock(
        f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = [\n{prefixes}]\n'
        'decision = "ask_user"\npriority = 999',
        comment="#",
    )


ASK_RULES = {"claude": _claude_ask_rules, "codex": _codex_ask_rules, "gemini": _gemini_ask_rules}

# These cover the whole server, since none of its tools decides anything.
ALLOW_RULES: dict[str, Edit] = {
    "claude": JsonEntries([JsonEntry(("permissions", "allow"), None, "mcp__cyberbrain")]),
    "gemini": MarkedBlock(
        '[[rule]]\nmcpName = "cyberbrain"\ntoolName = "*"\ndecision = "allow"\npriority = 100',
        comment="#",
    ),
    "kimi": TomlArray(
        "permission.rules",
        {"permission.rules.cyberbrain": {"decision": "allow", "pattern": "mcp__cyberbrain__*"}},
    ),
}
