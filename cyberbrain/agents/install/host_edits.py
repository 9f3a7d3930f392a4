"""Turns a row of the host table into the edits that wire that host."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from importlib.resources import files
from pathlib import Path
from typing import Any, Literal

from cyberbrain.agents.install import permissions
from cyberbrain.agents.install.edits.base import Edit
from cyberbrain.agents.install.edits.block import MarkedBlock
from cyberbrain.agents.install.edits.json_entries import JsonEntries, JsonEntry
from cyberbrain.agents.install.edits.toml_array import TomlArray
from cyberbrain.agents.install.edits.toml_table import TomlTable
from cyberbrain.agents.install.program import Program
from cyberbrain.hosts.places import locate
from cyberbrain.hosts.row_types import Host, Servers

Role = Literal["tools", "hooks", "rules", "allow", "instructions"]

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
class FileEdit:
    """One edit of one file."""

    role: Role
    path: Path
    edit: Edit
    wanted: bool = True  # False for a file that the host now ignores; old entries there go.


def edits_for(host: Host, program: Program) -> list[FileEdit]:
    """Return every edit that wires the host on this machine, in the order of adding."""
    file_edits = []
    for servers in host.servers:
        if not servers.optional or locate(host, servers.files[0]).parent.is_dir():
            file_edits += _edit_first_existing(
                host, "tools", servers.files, _server_edit(host, servers, program)
            )
    file_edits.append(FileEdit("hooks", locate(host, host.hooks.file), _hooks_edit(host, program)))
    file_edits += _ask_rule_edits(host, program)
    if host.allow_rule:
        rule = permissions.ALLOW_RULES[host.allow_rule.style]
        file_edits.append(FileEdit("allow", locate(host, host.allow_rule.file), rule))
    new = host.new_instructions
    if new:
        preamble = _APPLIES_EVERYWHERE if new.endswith(".instructions.md") else ""
        block = MarkedBlock(INSTRUCTIONS, preamble=preamble)
        file_edits += _edit_first_existing(host, "instructions", host.instructions, block, new)
    return file_edits


def _edit_first_existing(
    host: Host, role: Role, names: Sequence[str], edit: Edit, new: str | None = None
) -> list[FileEdit]:
    """Aim the edit at the first file that exists, else at `new`; mark the others unwanted."""
    paths = [locate(host, name) for name in names]
    fallback = locate(host, new or names[0])
    chosen = next((path for path in paths if path.exists()), fallback)
    ignored = [path for path in sorted({*paths, fallback}) if path.resolve() != chosen.resolve()]
    return [FileEdit(role, path, edit, wanted=path == chosen) for path in [*ignored, chosen]]


def _server_edit(host: Host, servers: Servers, program: Program) -> Edit:
    command = program.command("mcp", "--agent", host.name)
    value: dict[str, Any] = {**servers.extra, "command": command[0], "args": command[1:]}
    if servers.style == "toml":
        return TomlTable(servers.key, "cyberbrain", value | {"env_vars": list(program.variables)})
    if servers.variable:
        variables = {name: servers.variable % name for name in program.variables}
        if servers.style == "opencode":
            value = {**servers.extra, "command": command, "environment": variables}
        else:
            value["env"] = variables
    entry = JsonEntry((servers.key,), "cyberbrain", value, required=tuple(servers.extra))
    return JsonEntries([entry])


def _hooks_edit(host: Host, program: Program) -> Edit:
    hooks = host.hooks
    if hooks.style == "plugin":
        source = files(__package__).joinpath(f"{host.name}.js").read_text("utf-8")
        command = json.dumps(program.command("hook", host.name))
        return MarkedBlock(source.replace("__COMMAND__", command), comment="//")
    if hooks.style == "toml":
        tables = {
            f"hooks.{event}.hook": {"event": event, **handler}
            for event, handler in _handlers(host, program, hooks.events)
        }
        return TomlArray("hooks", tables)
    entries = []
    if hooks.style == "flat":
        entries.append(JsonEntry((), "version", 1, shared=True))
    for event, handler in _handlers(host, program, [*hooks.events, *hooks.retired]):
        group: dict[str, str] | None = {} if hooks.style == "grouped" else None
        retired = event in hooks.retired
        entries.append(JsonEntry(("hooks", event), None, handler, group=group, retired=retired))
    return JsonEntries(entries)


def _handlers(
    host: Host, program: Program, events: Iterable[str]
) -> Iterator[tuple[str, dict[str, object]]]:
    """Yield each event with the entry that runs the hook for it."""
    for event in events:
        arguments = ["hook", host.name]
        if not host.hooks.names_event:
            arguments += ["--event", event]
        line = program.shell_line(*arguments, powershell=host.hooks.powershell)
        if host.hooks.failure_blocks:
            line += "; exit 0"
        yield event, {**host.hooks.handler, "command": line}


def _ask_rule_edits(host: Host, program: Program) -> list[FileEdit]:
    if host.ask_rules is None:
        return []
    if host.ask_rules.file is None:
        file_edits = _edit_first_existing(host, "rules", host.servers[0].files, JsonEntries([]))
        return [
            replace(file_edit, edit=permissions.opencode_ask_rules(program, file_edit.path))
            for file_edit in file_edits
        ]
    build = permissions.ASK_RULES[host.ask_rules.style]
    return [FileEdit("rules", locate(host, host.ask_rules.file), build(program))]
