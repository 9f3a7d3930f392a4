"""How each agent's command is run as a model: headless, and with no tools."""

from __future__ import annotations

import json
import re
import shutil
import tomllib
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from cyberbrain.hosts.places import locate
from cyberbrain.hosts.table import HOSTS
from cyberbrain.llm.command import ask_command
from cyberbrain.llm.failure import ModelError
from cyberbrain.settings import Settings

# An agent has to start up first, and its model may think at length.
_SECONDS_TO_ANSWER = 300
_GEMINI_POLICY = str(Path(__file__).with_name("gemini_policy.toml"))
# In place of an agent's own, which is long, and is paid for with every call.
_SYSTEM_PROMPT = "Do what the message asks, in plain text."
_CODEX_FEATURES = (
    "shell_tool unified_exec view_image multi_agent goals sleep_tool apps plugins tool_suggest "
    "browser_use computer_use image_generation memories hooks"
)
_CODEX_SETTINGS = (
    *(f"features.{name}=false" for name in _CODEX_FEATURES.split()),
    "web_search=disabled",
    "agents.enabled=false",
    "tools.experimental_request_user_input.enabled=false",
)
# What `--core-tools` leaves. If a release adds more, `--max-tool-calls` keeps them from running.
_QWEN_TOOLS = (
    "agent,enter_worktree,exit_worktree,get_goal,list_agents,record_artifact,report_findings,"
    "send_message,skill,task_stop,tool_call,tool_search,update_goal"
)
# Agents take `@path` for a request to attach that file.
_MENTION = re.compile(r"(?<![A-Za-z0-9])@")
_INERT_AT = "＠"


class Headless(NamedTuple):
    """A command that reads a prompt on standard input, and the variables that it needs."""

    command: tuple[str, ...]
    variables: Mapping[str, str] = {}


def _like_claude(program: str, *more: str) -> Headless:
    flags = ("--tools", "", "--strict-mcp-config", "--system-prompt", _SYSTEM_PROMPT)
    return Headless((program, "--print", *flags, *more))


# By the name of the host. Kimi Code takes a prompt only as an argument, which others could read.
AGENTS = {
    "claude-code": _like_claude("claude", "--no-session-persistence"),
    "codex": Headless(
        (
            *("codex", "exec", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only"),
            *(f"--config={setting}" for setting in _CODEX_SETTINGS),
        )
    ),
    "gemini": Headless(
        (
            *("gemini", "--skip-trust", "--extensions", "none"),
            *("--allowed-mcp-server-names", "none", "--policy", _GEMINI_POLICY),
        )
    ),
    "copilot": Headless(
        (
            *("copilot", "--silent", "--no-custom-instructions", "--disable-builtin-mcps"),
            "--available-tools=none",
        )
    ),
    "opencode": Headless(
        ("opencode", "run", "--title", "CyberBrain", "--agent", "cyberbrain"),
        {
            "OPENCODE_CONFIG_CONTENT": json.dumps(
                {"agent": {"cyberbrain": {"prompt": _SYSTEM_PROMPT, "permission": {"*": "deny"}}}}
            )
        },
    ),
    "qwen-code": Headless(
        (
            *("qwen", "--no-chat-recording", "--max-tool-calls", "0"),
            *("--core-tools", "none", "--exclude-tools", _QWEN_TOOLS),
            *("--extensions", "none", "--allowed-mcp-server-names", "none"),
            *("--system-prompt", _SYSTEM_PROMPT),
        )
    ),
    "codebuddy": _like_claude("codebuddy"),
}


def installed_agents() -> list[str]:
    """Return the agents that can be the model, and whose command is on the PATH."""
    return [name for name, headless in AGENTS.items() if shutil.which(headless.command[0])]


def use_agent(settings: Settings, name: str) -> None:
    """Make the agent the model, in place of any other."""
    settings.model_agent = name
    settings.model_command = []
    settings.model_url = None
    settings.model_timeout = max(settings.model_timeout, _SECONDS_TO_ANSWER)


def ask_agent(name: str, prompt: str, timeout: float) -> str:
    if name not in AGENTS:
        raise ModelError(
            f"The setting model-agent must be one of {', '.join(AGENTS)}",
            "Choose one with `cyberbrain config model-agent NAME`.",
        )
    command, variables = AGENTS[name]
    if name == "codex":
        command += tuple(f"--config=mcp_servers.{one}.enabled=false" for one in _codex_servers())
    advice = (
        f"Check that {HOSTS[name].title} is on the PATH, signed in and up to date, or choose "
        "another with `cyberbrain config model-agent NAME`."
    )
    reply = ask_command(command, _MENTION.sub(_INERT_AT, prompt), timeout, variables, advice)
    return reply.replace(_INERT_AT, "@")


def _codex_servers() -> list[str]:
    """Return the names of Codex's MCP servers, as it can switch them off only one by one."""
    try:
        config = tomllib.loads(locate(HOSTS["codex"], "config.toml").read_text("utf-8-sig"))
    except (OSError, ValueError):
        return []  # Codex itself reports a file that it cannot read.
    return list(config.get("mcp_servers", ()))
