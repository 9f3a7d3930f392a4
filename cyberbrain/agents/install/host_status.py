"""Which hosts are on this machine, and how each is wired, as their own files tell it."""

from __future__ import annotations

import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal, get_args

from cyberbrain.agents.hook.conversations import last_served
from cyberbrain.agents.install.edits.base import UneditableError
from cyberbrain.agents.install.edits.config_file import ConfigFile
from cyberbrain.agents.install.edits.jsonc import JsoncDocument
from cyberbrain.agents.install.edits.toml_table import parse_toml
from cyberbrain.agents.install.host_edits import Role, edits_for
from cyberbrain.agents.install.program import Program
from cyberbrain.agents.install.setup import Setup, hosts_set_up
from cyberbrain.home import Home
from cyberbrain.hosts.places import locate
from cyberbrain.hosts.table import HOSTS, Host

Wiring = Literal["per prompt", "at start", "tools only", "not wired"]


@dataclass(frozen=True)
class HostStatus:
    agent: str
    wiring: Wiring
    last_served: tuple[str, ...]
    problems: tuple[str, ...]  # Each gives a cause and a next step.
    outdated: bool = False  # Whether it works, but `setup` would improve it.


def installed_hosts() -> list[str]:
    """Return the hosts that have a settings folder here, or a program on the PATH."""
    return [name for name, host in HOSTS.items() if _is_installed(host)]


def wiring_status(home: Home) -> list[HostStatus]:
    """Return the status of each installed host, from its files. Nothing is changed."""
    program = Program.find()
    return [_status(HOSTS[name], home, program) for name in installed_hosts()]


def _is_installed(host: Host) -> bool:
    folders = [locate(host)]
    for servers in host.servers:
        if servers.optional:
            folders.append(locate(host, servers.files[0]).parent)
    return any(folder.is_dir() for folder in folders) or any(map(shutil.which, host.programs))


def _status(host: Host, home: Home, program: Program) -> HostStatus:
    found: dict[Role, dict[str, Any]] = {role: {} for role in get_args(Role)}
    unreadable = {}
    for file_edit in edits_for(host, program):
        try:
            if file_edit.wanted:
                found[file_edit.role] |= file_edit.edit.find(
                    ConfigFile.read(file_edit.path).before or ""
                )
        except UneditableError as error:
            unreadable[file_edit.path] = f"{file_edit.path} needs correcting: {error}."
    problems = []
    was_wired = bool(found["tools"] or found["hooks"]) or host.name in hosts_set_up(home)
    if was_wired:
        problems += [*unreadable.values(), *_faults(host, found)]
    switch = _off_switch(host)
    if found["hooks"] and switch:
        problems.append(f"Hooks are switched off in {host.title}. Remove {switch}.")
        found["hooks"] = {}
    outdated = was_wired and not problems and bool(Setup([host], home, program).changes)
    return HostStatus(
        host.name, _wiring(host, found), last_served(home, host.name), tuple(problems), outdated
    )


def _wiring(host: Host, found: dict[Role, dict[str, Any]]) -> Wiring:
    moments = _moments(host, found["hooks"])
    if "prompt" in moments:
        return "per prompt"
    if "start" in moments:
        return "at start"
    if found["tools"]:
        return "tools only"
    return "not wired"


def _moments(host: Host, hooks: dict[str, Any]) -> set[str]:
    return {
        moment
        for event, moment in host.hooks.events.items()
        if "block" in hooks or f"hooks.{event}.hook" in hooks
    }


def _faults(host: Host, found: dict[Role, dict[str, Any]]) -> Iterator[str]:
    next_step = f"Run `cyberbrain setup {host.name}`."
    programs = {
        _program_of(entry) for entry in [*found["tools"].values(), *found["hooks"].values()]
    }
    for name in sorted(programs - {""}):
        if not shutil.which(name):
            yield f"{host.title} is set to run {name}, which no longer exists. {next_step}"
    losses = list(_losses(host, found))
    if losses:
        yield (
            f"{host.title} {', and '.join(losses)}. Another tool may have rewritten its settings. "
            f"{next_step}"
        )


def _losses(host: Host, found: dict[Role, dict[str, Any]]) -> Iterator[str]:
    """Yield what a wired host can no longer do, as the rest of a sentence about it."""
    moments = _moments(host, found["hooks"])
    if "prompt" not in moments:
        yield "lacks CyberBrain's hook, so no memories come with prompts"
    if not found["tools"]:
        yield "lacks CyberBrain's MCP server"
    asks = bool(found["rules"]) if host.ask_rules else "command" in moments
    if not asks:
        yield "does not ask before an agent runs `cyberbrain approve`"


def _program_of(entry: Any) -> str:
    """Return the executable of a server or hook entry, or "" if a shell would compute it."""
    if not isinstance(entry, dict):
        return ""
    command = entry.get("command")
    if isinstance(command, str) and "args" not in entry:
        with suppress(ValueError):
            command = shlex.split(command.removeprefix("& "))
    if isinstance(command, list) and command:
        command = command[0]
    if not isinstance(command, str) or set(command) & set("=$~"):
        return ""
    return command


def _off_switch(host: Host) -> str | None:
    """Describe the setting that turns the host's hooks off, if it is set."""
    if host.hooks.off_switch is None:
        return None
    file, dotted, off = host.hooks.off_switch
    path = locate(host, file)
    try:
        text = ConfigFile.read(path).before or ""
        value: Any = parse_toml(text) if path.suffix == ".toml" else JsoncDocument(text).data
    except UneditableError:
        return None
    for key in dotted.split("."):
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return f"`{dotted}` from {path}" if value is off else None
