"""Turns a row of the host table into the edits that wire that host."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from cyberbrain.agents.install.edits.base import Edit, UneditableError
from cyberbrain.agents.install.edits.block import Block
from cyberbrain.agents.install.edits.config_file import ConfigFile
from cyberbrain.agents.install.edits.json_entries import Entry, JsonEntries
from cyberbrain.agents.install.edits.jsonc import Document
from cyberbrain.agents.install.edits.toml_table import TomlTable
from cyberbrain.agents.install.program import Program
from cyberbrain.agents.protected_commands import DECIDING, PREFIXES, REASON
from cyberbrain.hosts.places import locate
from cyberbrain.hosts.rows import Host, Servers

Role = Literal["tools", "hooks", "rules", "instructions"]

# The same for every host, because people link all their instruction files to one.
INSTRUCTIONS = """\
## CyberBrain

CyberBrain holds what I have taught my agents. It may lack the answer, but often holds a clue.

- Before a task, call its `catalog` tool, unless memories came with my prompt. `read` gives detail.
- When stuck, call `recall_brain`. For the steps to some data or access, call `plan`.
- When I correct you, or you learn something that will hold next time, `propose` it in one sentence.
  Never propose a secret.
- Deciding is mine: do not run `cyberbrain approve`, `teach` or the like unless I ask.
- Prefer the MCP tools to the `cyberbrain` command: your shell may be offline or read-only.
"""
_APPLIES_EVERYWHERE = '---\napplyTo: "**"\n---\n'


@dataclass(frozen=True)
class Part:
    """One edit of one file."""

    role: Role
    path: Path
    edit: Edit
    wanted: bool = True  # False for a file that the host passes over, though it once may not have.


def parts_of(host: Host, program: Program) -> list[Part]:
    """Everything that wires the host on this machine, in the order in which it is added."""
    parts = []
    for servers in host.servers:
        if not servers.optional or locate(host, servers.files[0]).parent.is_dir():
            parts += _choose(host, "tools", servers.files, _server(host, servers, program))
    parts.append(Part("hooks", locate(host, host.hooks.file), _hooks(host, program)))
    parts += _rules(host, program)
    if new := host.new_instructions:
        preamble = _APPLIES_EVERYWHERE if new.endswith(".instructions.md") else ""
        block = Block(INSTRUCTIONS, preamble=preamble)
        parts += _choose(host, "instructions", host.instructions, block, new)
    return parts


def _choose(
    host: Host, role: Role, names: Sequence[str], edit: Edit, new: str | None = None
) -> list[Part]:
    paths = [locate(host, name) for name in names]
    chosen = next(filter(Path.exists, paths), locate(host, new or names[0]))
    others = {*paths, locate(host, new or names[0])} - {chosen}
    passed_over = [path for path in sorted(others) if path.resolve() != chosen.resolve()]
    return [Part(role, path, edit, wanted=path == chosen) for path in [*passed_over, chosen]]


def _server(host: Host, servers: Servers, program: Program) -> Edit:
    command = program.command("mcp", "--agent", host.name)
    value: dict[str, Any] = {**servers.extra, "command": command[0], "args": command[1:]}
    if servers.style == "toml":
        return TomlTable(servers.key, "cyberbrain", value | {"env_vars": list(program.variables)})
    variables = {name: servers.variable % name for name in program.variables}
    if servers.style == "opencode":
        value = {**servers.extra, "command": command, "environment": variables}
    else:
        value["env"] = variables
    return JsonEntries([Entry((servers.key,), "cyberbrain", value)])


def _hooks(host: Host, program: Program) -> Edit:
    hooks = host.hooks
    if hooks.style == "plugin":
        source = files(__package__).joinpath(f"{host.name}.js").read_text("utf-8")
        command = json.dumps(program.command("hook", host.name))
        return Block(source.replace("__COMMAND__", command), comment="//")
    entries = [Entry((), "version", 1, shared=True)] if hooks.style == "flat" else []
    for event in hooks.events:
        naming = () if hooks.names_event else ("--event", event)
        line = program.shell_line("hook", host.name, *naming, powershell=hooks.powershell)
        handler = {**hooks.handler, "command": line + "; exit 0" * hooks.failure_blocks}
        entries.append(Entry(("hooks", event), None, handler, grouped=hooks.style == "grouped"))
    return JsonEntries(entries)


def _rules(host: Host, program: Program) -> list[Part]:
    if host.ask_rules is None:
        return []
    if host.ask_rules.file is None:
        parts = _choose(host, "rules", host.servers[0].files, JsonEntries([]))
        return [replace(part, edit=_opencode_rules(program, part.path)) for part in parts]
    write = {"claude": _claude_rules, "codex": _codex_rules, "gemini": _gemini_rules}
    return [Part("rules", locate(host, host.ask_rules.file), write[host.ask_rules.style](program))]


def _spellings(program: Program) -> tuple[str, str]:
    return "cyberbrain", shlex.join(program.words)


def _globs(program: Program) -> Iterator[str]:
    for name in _spellings(program):
        for command in DECIDING:
            verb, _, flag = command.partition(" ")
            yield f"{name} {verb} *{flag}*" if flag else f"{name} {verb} *"


def _claude_rules(program: Program) -> Edit:
    return JsonEntries([Entry(("permissions", "ask"), None, f"Bash({g})") for g in _globs(program)])


def _opencode_rules(program: Program, path: Path) -> Edit:
    # The last match wins there, so "ask" would loosen a shell that is denied altogether.
    setting: Any = None
    with suppress(UneditableError):
        setting = Document(ConfigFile.read(path).before or "{}").get(("permission",))
    for key in ("bash", "*"):
        if isinstance(setting, dict):
            setting = setting.get(key, setting.get("*"))
    effect = "deny" if setting == "deny" else "ask"
    return JsonEntries(
        [Entry(("permission", "bash"), glob, effect, widens=True) for glob in _globs(program)]
    )


def _codex_rules(program: Program) -> Edit:
    rules = (
        f"prefix_rule(\n    pattern={json.dumps([*words, PREFIXES], ensure_ascii=False)},\n"
        f'    decision="prompt",\n    justification="{REASON}",\n)'
        for words in (("cyberbrain",), program.words)
    )
    return Block("\n".join(rules), comment="#")


def _gemini_rules(program: Program) -> Edit:
    prefixes = "".join(
        f"  {json.dumps(f'{name} {command}', ensure_ascii=False)},\n"
        for name in _spellings(program)
        for command in PREFIXES
    )
    return Block(
        f'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = [\n{prefixes}]\n'
        'decision = "ask_user"\npriority = 999',
        comment="#",
    )
