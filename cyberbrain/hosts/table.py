"""The one table of agent hosts. It is plain data, so that hooks can import it for free.

File names are patterns for `places.locate`, relative to the host's `folder`.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Literal, NamedTuple

from cyberbrain.errors import InputError

Moment = Literal["start", "prompt", "compact", "stop", "command"]


class Servers(NamedTuple):
    """A file that lists MCP servers."""

    files: tuple[str, ...]  # The first that exists is used, else the first.
    key: str = "mcpServers"
    style: Literal["json", "toml", "opencode"] = "json"
    variable: str = "${%s}"  # How an entry refers to a variable of the host's environment.
    extra: Mapping[str, object] = {}
    optional: bool = False  # Only if the file's folder exists.


class Hooks(NamedTuple):
    """Where hooks are set, and which of the host's events marks which moment."""

    file: str
    style: Literal["grouped", "flat", "plugin"]
    events: Mapping[str, Moment]
    handler: Mapping[str, object] = {"type": "command", "timeout": 10}
    reply: Literal["nested", "cursor", "copilot", "text"] = "nested"
    names_event: bool = True  # Whether the host's input says which event it is.
    failure_blocks: bool = False  # Whether a command that is gone would block the person's work.
    powershell: bool = False  # Whether hooks run in PowerShell on Windows.
    off_switch: tuple[str, str, bool] | None = None  # A file, a dotted key, and its value for off.


class Rules(NamedTuple):
    """Where the host is told to ask first. Hosts without one have a `command` hook."""

    file: str | None  # None for the file that lists the servers.
    style: Literal["claude", "codex", "gemini", "opencode"]


class Host(NamedTuple):
    name: str
    title: str
    folder: str
    programs: tuple[str, ...]
    servers: tuple[Servers, ...]
    hooks: Hooks
    rules: Rules | None
    instructions: tuple[str, ...]  # The first that exists, since a new file would hide the others.
    new_instructions: str | None  # The file to make when none exists.
    loads: tuple[str, ...]  # Rule files that it reads itself. `./` is the project, `|` a fallback.
    expands_includes: bool = False  # Whether it also reads the files that those name with `@`.
    advice: str = ""


_CLAUDE_MD = "${CLAUDE_CONFIG_DIR:-~/.claude}/CLAUDE.md"
_CLAUDE_EVENTS: Mapping[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "Stop": "stop",
}

_TABLE = (
    Host(
        name="claude-code",
        title="Claude Code",
        folder="${CLAUDE_CONFIG_DIR:-~/.claude}",
        programs=("claude",),
        servers=(
            Servers(
                ("${CLAUDE_CONFIG_DIR:-~}/.claude.json",),
                variable="${%s:-}",
                extra={"type": "stdio"},
            ),
        ),
        hooks=Hooks(
            "settings.json",
            "grouped",
            _CLAUDE_EVENTS,
            off_switch=("settings.json", "disableAllHooks", True),
        ),
        rules=Rules("settings.json", "claude"),
        instructions=(),
        new_instructions="CLAUDE.md",
        loads=(
            "CLAUDE.md",
            "rules/**/*.md",
            "./CLAUDE.md|./AGENTS.md",
            "./CLAUDE.local.md",
            "./.claude/CLAUDE.md",
            "./.claude/rules/**/*.md",
        ),
        expands_includes=True,
    ),
    Host(
        name="codex",
        title="Codex",
        folder="${CODEX_HOME:-~/.codex}",
        programs=("codex",),
        servers=(Servers(("config.toml",), "mcp_servers", "toml"),),
        hooks=Hooks(
            "hooks.json",
            "grouped",
            _CLAUDE_EVENTS,
            powershell=True,
            off_switch=("config.toml", "features.hooks", False),
        ),
        rules=Rules("rules/cyberbrain.rules", "codex"),
        instructions=("AGENTS.override.md",),
        new_instructions="AGENTS.md",
        loads=("AGENTS.override.md|AGENTS.md", "./AGENTS.override.md|./AGENTS.md"),
        advice="Codex skips new hooks until you trust them: open /hooks there.",
    ),
    Host(
        name="gemini",
        title="Gemini CLI",
        folder="${GEMINI_CLI_HOME:-~}/.gemini",
        programs=("gemini",),
        servers=(Servers(("settings.json",)),),
        hooks=Hooks(
            "settings.json",
            "grouped",
            {
                "SessionStart": "start",
                "BeforeAgent": "prompt",
                "PreCompress": "compact",
                "AfterAgent": "stop",
            },
            handler={"type": "command", "timeout": 10_000},  # Milliseconds, in this host alone.
            failure_blocks=True,
            powershell=True,
            off_switch=("settings.json", "hooksConfig.enabled", False),
        ),
        rules=Rules("policies/cyberbrain.toml", "gemini"),
        instructions=(),
        new_instructions="GEMINI.md",
        loads=("GEMINI.md", "./GEMINI.md"),
        expands_includes=True,
    ),
    Host(
        name="cursor",
        title="Cursor",
        folder="~/.cursor",
        programs=("cursor", "cursor-agent"),
        servers=(Servers(("mcp.json",), variable="${env:%s}"),),
        hooks=Hooks(
            "hooks.json",
            "flat",
            {
                "sessionStart": "start",
                "beforeSubmitPrompt": "prompt",
                "preCompact": "compact",
                "stop": "stop",
                "beforeShellExecution": "command",
            },
            handler={"timeout": 10},
            reply="cursor",
            powershell=True,
        ),
        rules=None,
        instructions=(),
        new_instructions=None,
        loads=("./.cursor/rules/**/*.mdc", "./.cursorrules", "./AGENTS.md"),
    ),
    Host(
        name="copilot",
        title="GitHub Copilot",
        folder="${COPILOT_HOME:-~/.copilot}",
        programs=("copilot",),
        servers=(
            Servers(("mcp-config.json",), extra={"type": "local", "tools": ["*"]}),
            *(
                Servers(
                    (f"<editors>/{editor}/User/mcp.json",),
                    "servers",
                    variable="${env:%s}",
                    extra={"type": "stdio"},
                    optional=True,
                )
                for editor in ("Code", "Code - Insiders", "VSCodium")
            ),
        ),
        hooks=Hooks(
            "hooks/cyberbrain.json",
            "flat",
            {
                "sessionStart": "start",
                "userPromptSubmitted": "prompt",  # VS Code reads the reply to this one,
                "userPromptTransformed": "prompt",  # and the CLI the reply to this one.
                "preCompact": "compact",
                "agentStop": "stop",
                "preToolUse": "command",
            },
            handler={"type": "command", "timeoutSec": 10},
            reply="copilot",
            names_event=False,
            failure_blocks=True,
            powershell=True,
        ),
        rules=None,
        instructions=(),
        new_instructions="instructions/cyberbrain.instructions.md",
        loads=(
            "copilot-instructions.md",
            "instructions/**/*.instructions.md",
            "./.github/copilot-instructions.md",
            "./.github/instructions/**/*.instructions.md",
            "./AGENTS.md",
            "./CLAUDE.md",
        ),
    ),
    Host(
        name="opencode",
        title="OpenCode",
        folder="${XDG_CONFIG_HOME:-~/.config}/opencode",
        programs=("opencode",),
        servers=(
            Servers(
                ("opencode.json", "opencode.jsonc"),
                "mcp",
                "opencode",
                variable="{env:%s}",
                extra={"type": "local"},
            ),
        ),
        hooks=Hooks(
            "plugins/cyberbrain.js",
            "plugin",
            {"start": "start", "prompt": "prompt", "compact": "compact", "stop": "stop"},
            reply="text",
        ),
        rules=Rules(None, "opencode"),
        instructions=("AGENTS.md", _CLAUDE_MD),
        new_instructions="AGENTS.md",
        loads=(f"AGENTS.md|{_CLAUDE_MD}", "./AGENTS.md|./CLAUDE.md"),
    ),
)

HOSTS = {host.name: host for host in _TABLE}
_ALIASES = {"claude": "claude-code", "gemini-cli": "gemini", "vscode": "copilot"}


def host_named(name: str) -> Host:
    """Raises `InputError`, with the names that exist, for an unknown one."""
    key = name.strip().lower()
    try:
        return HOSTS[_ALIASES.get(key, key)]
    except KeyError:
        raise InputError(f"No agent is named {name!r}. Choose from {', '.join(HOSTS)}.") from None


def host_like(name: str) -> Host:
    """The host of that name, or else one that speaks Claude Code's hook format, as many do."""
    try:
        return host_named(name)
    except InputError:
        return HOSTS["claude-code"]._replace(name=name, title=name, loads=())
