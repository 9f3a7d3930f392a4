"""The one table of agents. It is plain data, so that hooks can import it cheaply.

`row_types.py` explains each field.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from cyberbrain.errors import InputError
from cyberbrain.hosts.row_types import (
    Agent,
    AllowRule,
    AskRules,
    Hooks,
    Imports,
    Servers,
    Transcripts,
)
from cyberbrain.hosts.row_types import Host as Host
from cyberbrain.hosts.row_types import Moment as Moment

_VS_CODES = ("Code", "Code - Insiders", "VSCodium")
_VS_CODE_CHATS = ("workspaceStorage/*/chatSessions", "globalStorage/emptyWindowChatSessions")
_CURSOR_PROJECTS = "${CURSOR_CONFIG_DIR:-~/.cursor}/projects"
_CLAUDE_MD = "${CLAUDE_CONFIG_DIR:-~/.claude}/CLAUDE.md"
_CLAUDE_EVENTS: Mapping[str, Moment] = {
    "SessionStart": "start",
    "UserPromptSubmit": "prompt",
    "SubagentStart": "sub-agent",
    "PreToolUse": "command",
    "Stop": "stop",
}
_MILLISECOND_HANDLER = {"type": "command", "timeout": 10_000}

_TABLE = (
    Host(
        name="claude-code",
        title="Claude Code",
        aliases=("claude",),
        folder="${CLAUDE_CONFIG_DIR:-~/.claude}",
        imports=Imports(
            rule_files=("CLAUDE.md",),
            rule_folders=(".claude/rules",),
            memory_folders=(".claude/projects/*/memory",),
            search=(".claude/*.md", ".claude/skills/*/*"),
        ),
        transcripts=(Transcripts("projects/*/*.jsonl"),),
        programs=("claude",),
        servers=(
            Servers(
                ("${CLAUDE_CONFIG_DIR:-~}/.claude.json",),
                variable="${%s:-}",
                extra={"type": "stdio", "alwaysLoad": True},
            ),
        ),
        hooks=Hooks(
            "settings.json",
            "grouped",
            {**_CLAUDE_EVENTS, "PostToolUseFailure": "result"},
            off_switch=("settings.json", "disableAllHooks", True),
        ),
        ask_rules=AskRules("settings.json", "claude"),
        allow_rule=AllowRule("settings.json", "claude"),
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
        imports=Imports(
            rule_files=("AGENTS.md",),
            search=(".codex/*.md", ".codex/skills/*/*", ".agents/skills/*/*"),
        ),
        transcripts=(
            Transcripts("sessions/**/*.jsonl*"),
            Transcripts("archived_sessions/**/*.jsonl*"),
        ),
        programs=("codex",),
        servers=(Servers(("config.toml",), "mcp_servers", "toml"),),
        hooks=Hooks(
            "hooks.json",
            "grouped",
            {**_CLAUDE_EVENTS, "PostToolUse": "result"},
            # Its rules miss a command that has a redirection, so the hook's guard matters here.
            can_ask=False,  # It takes `ask` for a failed hook, and runs the command.
            powershell=True,
            off_switch=("config.toml", "features.hooks", False),
        ),
        ask_rules=AskRules("rules/cyberbrain.rules", "codex"),
        instructions=("AGENTS.override.md",),
        new_instructions="AGENTS.md",
        loads=("AGENTS.override.md|AGENTS.md", "./AGENTS.override.md|./AGENTS.md"),
        advice="Codex skips new hooks until you trust them: open /hooks there.",
    ),
    Host(
        name="gemini",
        title="Gemini CLI",
        aliases=("gemini-cli",),
        folder="${GEMINI_CLI_HOME:-~}/.gemini",
        imports=Imports(
            rule_files=("GEMINI.md",),
            memory_folders=(".gemini/tmp/*/memory",),
            search=(".gemini/*.md", ".gemini/skills/*/*"),
        ),
        transcripts=(Transcripts("tmp/*/chats/*.json*"),),
        programs=("gemini",),
        servers=(Servers(("settings.json",)),),
        hooks=Hooks(
            "settings.json",
            "grouped",
            {
                "BeforeAgent": "prompt",
                "BeforeTool": "command",
                "AfterTool": "result",
                "AfterAgent": "stop",
            },
            handler=_MILLISECOND_HANDLER,
            # A resume drops a prompt that begins with SessionStart's context, and PreCompress
            # fires before every request.
            retired=("SessionStart", "PreCompress"),
            compaction_mark='"Got it. Thanks for the additional context!"',
            sub_agent_tool=("invoke_agent", "tool_input"),
            context_before_tool=False,
            guards=False,  # Its rules ask. Without a terminal, a hook's `ask` would hang it.
            failure_blocks=True,
            powershell=True,
            off_switch=("settings.json", "hooksConfig.enabled", False),
        ),
        ask_rules=AskRules("policies/cyberbrain.toml", "gemini"),
        allow_rule=AllowRule("policies/cyberbrain-tools.toml", "gemini"),
        instructions=(),
        new_instructions="GEMINI.md",
        loads=("GEMINI.md", "./GEMINI.md"),
        expands_includes=True,
    ),
    Host(
        name="cursor",
        title="Cursor",
        folder="~/.cursor",
        imports=Imports(
            rule_files=("*.mdc", ".cursorrules"),
            rule_folders=(".cursor/rules",),
            search=(".cursor/skills/*/*",),
        ),
        transcripts=(
            Transcripts("*/agent-transcripts/*/*.jsonl", _CURSOR_PROJECTS),
            Transcripts("*/agent-transcripts/*.jsonl", _CURSOR_PROJECTS),
            Transcripts("*/agent-transcripts/*/*.txt", _CURSOR_PROJECTS),
            Transcripts("*/agent-transcripts/*.txt", _CURSOR_PROJECTS),
            Transcripts("globalStorage/state.vscdb", "<editors>/Cursor/User"),
        ),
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
                "postToolUse": "result",
            },
            context_before_tool=False,
            handler={"timeout": 10},
            reply="cursor",
            powershell=True,
        ),
        ask_rules=None,
        instructions=(),
        new_instructions=None,
        loads=("./.cursor/rules/**/*.mdc", "./.cursorrules", "./AGENTS.md"),
    ),
    Host(
        name="copilot",
        title="GitHub Copilot",
        aliases=("github-copilot", "vscode"),
        folder="${COPILOT_HOME:-~/.copilot}",
        imports=Imports(
            rule_files=("copilot-instructions.md", "*.instructions.md"),
            search=(
                ".github/*.md",
                ".github/instructions/**/*",
                ".github/skills/*/*",
                ".copilot/*.md",
                ".copilot/instructions/**/*",
                ".copilot/skills/*/*",
            ),
        ),
        transcripts=(
            Transcripts("session-state/*/events.jsonl"),
            Transcripts("session-state/*.jsonl"),
            *(
                Transcripts(f"{chats}/*.json*", f"<editors>/{editor}/User")
                for editor in _VS_CODES
                for chats in _VS_CODE_CHATS
            ),
        ),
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
                for editor in _VS_CODES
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
                "postToolUse": "result",  # A command that fails still counts as a success.
                "postToolUseFailure": "result",
            },
            handler={"type": "command", "timeoutSec": 10},
            reply="copilot",
            unsaved=("start",),
            names_event=False,
            failure_blocks=True,
            powershell=True,
        ),
        ask_rules=None,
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
        imports=Imports(rule_files=("AGENTS.md",), search=(".config/opencode/*.md",)),
        transcripts=(
            Transcripts(
                "opencode*.db",
                "${XDG_DATA_HOME:-~/.local/share}/opencode",
                file_variable="OPENCODE_DB",
            ),
        ),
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
            {
                "start": "start",
                "prompt": "prompt",
                "compact": "compact",
                "stop": "stop",
                "command": "command",
                "result": "result",
            },
            context_before_tool=False,
            guards=False,
            reply="text",
            unsaved=("start", "prompt"),
        ),
        ask_rules=AskRules(None, "opencode"),
        instructions=("AGENTS.md", _CLAUDE_MD),
        new_instructions="AGENTS.md",
        loads=(f"AGENTS.md|{_CLAUDE_MD}", "./AGENTS.md|./CLAUDE.md"),
    ),
    Host(
        name="qwen-code",
        title="Qwen Code",
        aliases=("qwen",),
        folder="${QWEN_HOME:-~/.qwen}",
        imports=Imports(
            rule_files=("QWEN.md",), rule_folders=(".qwen/rules",), search=(".qwen/*.md",)
        ),
        transcripts=(Transcripts("projects/*/chats/*.jsonl"),),
        programs=("qwen",),
        servers=(Servers(("settings.json",), extra={"alwaysLoadTools": True}),),
        hooks=Hooks(
            "settings.json",
            "grouped",
            # It does not show a new sub-agent the context from SubagentStart.
            {
                "SessionStart": "start",
                "UserPromptSubmit": "prompt",
                "PreToolUse": "command",
                "PostToolUse": "result",
                "PostToolUseFailure": "result",
                "Stop": "stop",
            },
            context_before_tool=False,
            handler=_MILLISECOND_HANDLER,  # Newer versions also take seconds.
            unsaved=("start",),
            prompts_after_tools=True,
            off_switch=("settings.json", "disableAllHooks", True),
        ),
        ask_rules=None,
        allow_rule=AllowRule("settings.json", "claude"),
        instructions=(),
        new_instructions="QWEN.md",
        loads=("QWEN.md", "./QWEN.md", "./AGENTS.md"),
        expands_includes=True,
    ),
    Host(
        name="codebuddy",
        title="CodeBuddy",
        aliases=("codebuddy-code",),
        folder="${CODEBUDDY_CONFIG_DIR:-~/.codebuddy}",
        imports=Imports(
            rule_files=("CODEBUDDY.md",),
            rule_folders=(".codebuddy/rules",),
            search=(".codebuddy/*.md",),
        ),
        transcripts=(Transcripts("projects/*/*.jsonl"),),
        programs=("codebuddy",),
        servers=(
            Servers(
                (".mcp.json", "mcp.json"),
                variable="${%s:-}",
                extra={"type": "stdio", "defer_loading": False},
            ),
        ),
        hooks=Hooks(
            "settings.json",
            "grouped",
            {
                "SessionStart": "start",
                "UserPromptSubmit": "prompt",
                "PreToolUse": "command",
                "PostToolUse": "result",
                "PostToolUseFailure": "result",
                "Stop": "stop",
            },
            context_before_tool=False,
            unsaved=("start", "prompt"),
            sub_agent_tool=("Agent", "updatedInput"),
            start_races_prompt=True,
            can_ask=False,  # Without a terminal, `ask` hangs it.
            off_switch=("settings.json", "disableAllHooks", True),
        ),
        ask_rules=None,
        allow_rule=AllowRule("settings.json", "claude"),
        instructions=(),
        new_instructions="CODEBUDDY.md",
        loads=("CODEBUDDY.md", "./CODEBUDDY.md|./AGENTS.md"),
    ),
    Host(
        name="kimi-code",
        title="Kimi Code",
        aliases=("kimi",),
        folder="${KIMI_CODE_HOME:-~/.kimi-code}",
        imports=Imports(rule_files=("AGENTS.md",), search=(".kimi-code/*.md",)),
        transcripts=(Transcripts("sessions/*/*/agents/main/wire.jsonl"),),
        programs=("kimi",),
        servers=(Servers(("mcp.json",), variable=None),),
        hooks=Hooks(
            "config.toml",
            "toml",
            # It passes on the output of the prompt's hook only.
            {
                "UserPromptSubmit": "prompt",
                "PreCompact": "compact",
                "PreToolUse": "command",
                "Stop": "stop",
            },
            handler={"timeout": 10},
            reply="text",
            context_before_tool=False,
            can_ask=False,
        ),
        ask_rules=None,
        allow_rule=AllowRule("config.toml", "kimi"),
        instructions=(),
        new_instructions="AGENTS.md",
        loads=("AGENTS.md", "~/.agents/AGENTS.md", "./AGENTS.md", "./.kimi-code/AGENTS.md"),
    ),
    Agent(name="chatgpt", title="ChatGPT", transcripts=()),  # The person names its export.
    Agent(
        name="windsurf",
        title="Windsurf",
        imports=Imports(
            rule_files=(".windsurfrules",),
            rule_folders=(".windsurf/rules", ".devin/rules"),
        ),
    ),
    Agent(
        name="cline",
        title="Cline",
        imports=Imports(
            rule_files=(".clinerules",),
            rule_folders=(".clinerules", "~/Documents/Cline/Rules"),
        ),
    ),
    Agent(name="trae", title="Trae", imports=Imports(rule_folders=(".trae/rules",))),
    Agent(name="kiro", title="Kiro", imports=Imports(rule_folders=(".kiro/steering",))),
    Agent(name="qoder", title="Qoder", imports=Imports(rule_folders=(".qoder/rules",))),
    Agent(
        name="openclaw",
        title="OpenClaw",
        imports=Imports(memory_files=("~/.openclaw/workspace*/MEMORY.md",)),
    ),
    Agent(name="hermes", title="Hermes", imports=Imports(memory_folders=("~/.hermes/memories",))),
)

AGENTS: dict[str, Agent] = {agent.name: agent for agent in _TABLE}
HOSTS: dict[str, Host] = {agent.name: agent for agent in _TABLE if isinstance(agent, Host)}
_NAMES = {spelling: agent.name for agent in _TABLE for spelling in (agent.name, *agent.aliases)}


def canonical_agent(name: str) -> str:
    """Return the table's name for an agent: `claude` and `Claude Code` give `claude-code`.

    Any other name comes back unchanged, since a program may call itself what it likes.
    """
    return _NAMES.get("-".join(name.lower().split()), name)


def agent_title(name: str) -> str:
    """Return the name to show to a person."""
    agent = AGENTS.get(canonical_agent(name))
    return agent.title if agent else name


def host_named(name: str) -> Host:
    """Return the host with this name or alias. Raises `InputError` if there is none."""
    host = HOSTS.get(canonical_agent(name))
    if host is None:
        raise InputError(f"Cannot set up an agent named {name!r}. Choose from {', '.join(HOSTS)}.")
    return host


def host_like(name: str) -> Host:
    """Return the named host, or else one that speaks Claude Code's hook format, as many do."""
    name = canonical_agent(name)
    return HOSTS.get(name) or replace(HOSTS["claude-code"], name=name, title=name, loads=())
