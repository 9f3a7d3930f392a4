"""Which hosts are on this machine, and how each is wired, as their own files tell it."""

from __future__ import annotations

import shlex
import shutil
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Literal

from cyberbrain.agents.hook.conversations import last_served
from cyberbrain.agents.install.edits.base import UneditableError
from cyberbrain.agents.install.edits.config_file import ConfigFile
from cyberbrain.agents.install.edits.jsonc import Document
from cyberbrain.agents.install.edits.toml_table import parse_toml
from cyberbrain.agents.install.host_edits import Role, parts_of
from cyberbrain.agents.install.program import Program
from cyberbrain.hosts.places import locate
from cyberbrain.hosts.table import HOSTS, Host
from cyberbrain.settings import Home

Wiring = Literal["per prompt", "at start", "tools only", "not wired"]


@dataclass(frozen=True)
class HostStatus:
    agent: str
    wiring: Wiring
    last_served: tuple[str, ...]
    problems: tuple[str, ...]  # Each gives a cause and a next step.


def installed_hosts() -> list[str]:
    """The names of the hosts that have a settings folder here, or a program on the PATH."""
    return [name for name, host in HOSTS.items() if _is_installed(host)]


def wiring_status(home: Home) -> list[HostStatus]:
    """One entry for each installed host. It reads their files and changes nothing."""
    program = Program.find()
    return [_status(HOSTS[name], home, program) for name in installed_hosts()]


def _is_installed(host: Host) -> bool:
    folders = [locate(host), *(locate(host, s.files[0]).parent for s in host.servers if s.optional)]
    return any(folder.is_dir() for folder in folders) or any(map(shutil.which, host.programs))


def _status(host: Host, home: Home, program: Program) -> HostStatus:
    found: dict[Role, dict[str, Any]] = {"tools": {}, "hooks": {}, "rules": {}, "instructions": {}}
    unreadable = {}
    for part in parts_of(host, program):
        try:
            if part.wanted:
                found[part.role] |= part.edit.find(ConfigFile.read(part.path).before or "")
        except UneditableError as error:
            unreadable[part.path] = f"{part.path} needs correcting: {error}."
    problems = []
    if found["tools"] or found["hooks"]:  # A host that never was wired is not ours to judge.
        problems += [*unreadable.values(), *_faults(host, found)]
    if found["hooks"] and (switch := _off_switch(host)):
        problems.append(f"Hooks are switched off in {host.title}. Remove {switch}.")
        found["hooks"] = {}
    return HostStatus(
        host.name, _wiring(host, found), last_served(home, host.name), tuple(problems)
    )


def _wiring(host: Host, found: dict[Role, dict[str, Any]]) -> Wiring:
    moments = _moments(host, found["hooks"])
    if "prompt" in moments:
        return "per prompt"
    if "start" in moments:
        return "at start"
    return "tools only" if found["tools"] else "not wired"


def _moments(host: Host, hooks: dict[str, Any]) -> set[str]:
    return {
        moment
        for event, moment in host.hooks.events.items()
        if "block" in hooks or f"hooks.{event}.hook" in hooks
    }


def _faults(host: Host, found: dict[Role, dict[str, Any]]) -> Iterator[str]:
    mend = f"Run `cyberbrain setup {host.name}`."
    programs = {
        _program_of(entry) for entry in [*found["tools"].values(), *found["hooks"].values()]
    }
    for name in sorted(programs - {""}):
        if not shutil.which(name):
            yield f"{host.title} is set to run {name}, which no longer exists. {mend}"
    if not found["rules"] and "command" not in _moments(host, found["hooks"]):
        yield f"{host.title} does not ask before an agent runs `cyberbrain approve`. {mend}"


def _program_of(entry: Any) -> str:
    """The executable of a server or hook entry, or nothing if that is not plain to see."""
    command = entry.get("command") if isinstance(entry, dict) else None
    if isinstance(command, str) and "args" not in entry:
        with suppress(ValueError):
            command = shlex.split(command.removeprefix("& "))
    name = command[0] if isinstance(command, list) and command else command
    return name if isinstance(name, str) and not set(name) & set("=$~") else ""


def _off_switch(host: Host) -> str | None:
    if host.hooks.off_switch is None:
        return None
    file, dotted, off = host.hooks.off_switch
    path = locate(host, file)
    try:
        text = ConfigFile.read(path).before or ""
        value: Any = parse_toml(text) if path.suffix == ".toml" else Document(text).data
    except UneditableError:
        return None
    for key in dotted.split("."):
        value = value.get(key) if isinstance(value, dict) else None
    return f"`{dotted}` from {path}" if value is off else None
