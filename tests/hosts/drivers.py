"""How each real host is pointed at the scripted model, run without a terminal, and given calls."""

import json
import re
from pathlib import Path

from tests.hosts.wires import Call

TOOLS = Path(__file__).parents[2] / ".tools" / "hosts"
KEY = "dummy-key-for-loopback-only"


class Driver:
    """What hosts have in common. The defaults are Claude Code's, which others imitate."""

    agent: str  # Its name in CyberBrain.
    program: str
    resume = ("--continue",)
    fork = ("--continue", "--fork-session")  # None if only its terminal can fork.
    allow_shell = ()  # The flags of a person who lets the agent run any command.
    allow_tools = ()  # The flags for MCP calls, in a host where setup cannot allow them.
    sub_agent_steps = ()  # What a sub-agent must call to finish.
    serves_sub_agents = True
    shows_sub_agents_task = True  # Whether a hook is told what a sub-agent is to do.
    lists_tools = True  # Whether MCP tools are in a request's list, and not looked up later.
    keeps_recent_turns = False  # Whether a compaction leaves the latest turns as they are.
    compact_prompt = None  # For a host that a full context does not make compact in time.

    def variables(self, url):
        return {}

    def files(self, url, project):
        """The person's own settings, by their path under the home folder."""
        return {}

    def arguments(self, prompt, flags):
        return ["-p", prompt, *flags]

    def fork_flags(self, machine):
        return self.fork

    def mcp(self, tool, **arguments):
        return Call(f"mcp__cyberbrain__{tool}", arguments)

    def shell(self, command):
        return Call("Bash", {"command": command})

    def write(self, path, text):
        """A call that creates a file."""
        return Call("Write", {"file_path": str(path), "content": text})

    def sub_agent(self, task):
        arguments = {"description": "Help", "prompt": task, "subagent_type": "general-purpose"}
        return Call("Agent", {**arguments, "run_in_background": False})


class ClaudeCode(Driver):
    agent = "claude-code"
    program = "claude"
    shows_sub_agents_task = False
    allow_shell = ("--allowedTools", "Bash,Write")

    def variables(self, url):
        return {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL": "1",
            "CLAUDE_CODE_MAX_RETRIES": "0",
            "DISABLE_AUTOUPDATER": "1",
            "MCP_CONNECT_TIMEOUT_MS": "60000",
        }

    def arguments(self, prompt, flags):
        return ["-p", prompt, "--permission-mode", "manual", *flags]


class Codex(Driver):
    """With a model that Codex does not know, tools are plain functions."""

    agent = "codex"
    program = "codex"
    model = 'model = "scripted"'
    resume = ("resume", "--last")
    _FEATURES_OFF = (
        "plugins apps daemon_auto_start daemon_updates remote_plugin plugin_sharing "
        "api_key_model_discovery enable_request_compression unbounded_connection_retries "
        "tool_suggest skill_mcp_dependency_install browser_use computer_use image_generation "
        "in_app_updates system_proxy_fallback workspace_dependencies"
    )

    def variables(self, url):
        return {"DUMMY_KEY": KEY}

    def files(self, url, project):
        features = "\n".join(f"{name} = false" for name in self._FEATURES_OFF.split())
        config = f"""\
{self.model}
model_provider = "loop"
check_for_update_on_startup = false
web_search = "disabled"
cli_auth_credentials_store = "file"
mcp_oauth_credentials_store = "file"
mcp_optional_startup_grace_ms = 60000
allow_login_shell = false
[model_providers.loop]
name = "loop"
base_url = "{url}/v1"
wire_api = "responses"
env_key = "DUMMY_KEY"
request_max_retries = 0
stream_max_retries = 0
[analytics]
enabled = false
[otel]
metrics_exporter = "none"
[projects."{project}"]
trust_level = "trusted"
[features]
{features}
"""
        return {".codex/config.toml": config}

    def arguments(self, prompt, flags):
        # The flag stands for the person who trusts the new hooks in /hooks.
        return ["exec", "--dangerously-bypass-hook-trust", *flags, prompt]

    def fork_flags(self, machine):
        first = min((machine.home / ".codex" / "sessions").rglob("*.jsonl"))
        return ("fork", re.findall(r"\w{8}(?:-\w{4}){3}-\w{12}", first.name)[-1])

    def mcp(self, tool, **arguments):
        return Call(tool, arguments, "mcp__cyberbrain")

    def shell(self, command):
        return Call("exec_command", {"cmd": command, "yield_time_ms": 30_000})

    def write(self, path, text):
        added = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch"
        return self.shell(f"apply_patch <<'END'\n{patch}\nEND")

    def sub_agent(self, task):
        return Call("spawn_agent", {"message": task}, "multi_agent_v1")


class CodexDefaultModel(Codex):
    """Codex's own model reaches the shell and MCP tools through JavaScript."""

    model = ""
    lists_tools = False
    shows_sub_agents_task = False

    def mcp(self, tool, **arguments):
        return self._script(f"mcp__cyberbrain__{tool}", arguments)

    def shell(self, command):
        return self._script("exec_command", super().shell(command).arguments)

    def sub_agent(self, task):
        arguments = {"task_name": "help", "message": task, "fork_turns": "none"}
        return Call("spawn_agent", arguments, "collaboration")

    def _script(self, tool, arguments):
        return Call("exec", f"text(await tools.{tool}({json.dumps(arguments)}))", "functions")


class Gemini(Driver):
    agent = "gemini"
    program = "gemini"
    resume = ("--resume", "latest")
    fork = None
    allow_shell = ("--yolo",)
    keeps_recent_turns = True
    sub_agent_steps = ({"finish": Call("complete_task", {"result": {"response": "Done."}})},)

    def variables(self, url):
        return {
            "GEMINI_API_KEY": KEY,
            "GOOGLE_GEMINI_BASE_URL": url,
            "GEMINI_FORCE_FILE_STORAGE": "true",
            "GEMINI_CLI_NO_RELAUNCH": "true",
        }

    def files(self, url, project):
        settings = {
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
            "privacy": {"usageStatisticsEnabled": False},
            "telemetry": {"enabled": False},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "model": {"name": "gemini-2.5-flash"},
        }
        return {
            ".gemini/settings.json": settings,
            ".gemini/trustedFolders.json": {str(project): "TRUST_FOLDER"},
        }

    def mcp(self, tool, **arguments):
        return Call(f"mcp_cyberbrain_{tool}", {**arguments, "wait_for_previous": True})

    def shell(self, command):
        return Call("run_shell_command", {"command": command})

    def write(self, path, text):
        return Call("write_file", {"file_path": str(path), "content": text})

    def sub_agent(self, task):
        return Call("invoke_agent", {"agent_name": "generalist", "prompt": task})


class OpenCode(Driver):
    agent = "opencode"
    program = "opencode"
    fork = ("--continue", "--fork")

    def variables(self, url):
        switches = ("AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE")
        return {
            **{f"OPENCODE_DISABLE_{switch}": "1" for switch in switches},
            "npm_config_offline": "true",
            "npm_config_registry": url,
            "npm_config_fetch_retries": "0",
        }

    def files(self, url, project):
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{url}/v1", "apiKey": KEY},
            "models": {"scripted": {"limit": {"context": 200_000, "output": 8000}}},
        }
        settings = {
            "$schema": "https://opencode.ai/config.json",
            "model": "loop/scripted",
            "small_model": "loop/scripted",
            "snapshot": False,
            "enabled_providers": ["loop"],
            "provider": {"loop": provider},
        }
        return {".config/opencode/opencode.json": settings}

    def arguments(self, prompt, flags):
        return ["run", *flags, *prompt.split(" ")]  # It would quote an argument with spaces.

    def mcp(self, tool, **arguments):
        return Call(f"cyberbrain_{tool}", arguments)

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def write(self, path, text):
        return Call("write", {"filePath": str(path), "content": text})

    def sub_agent(self, task):
        return Call("task", {"description": "Help", "prompt": task, "subagent_type": "general"})


class Copilot(Driver):
    agent = "copilot"
    program = "copilot"
    fork = None
    allow_shell = ("--allow-all-tools", "--allow-all-paths")
    allow_tools = ("--allow-tool", "cyberbrain")
    compact_prompt = "/compact"

    def variables(self, url):
        return {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_MODEL": "scripted",
            "COPILOT_PROVIDER_BASE_URL": f"{url}/v1",
            "COPILOT_PROVIDER_API_KEY": KEY,
            # It unpacks 235 MB of itself, which would otherwise go into every new home.
            "COPILOT_PKG_CACHE_HOME": str(TOOLS / "copilot" / "unpacked"),
        }

    def mcp(self, tool, **arguments):
        return Call(f"cyberbrain-{tool}", arguments)

    def shell(self, command):
        return Call("bash", {"command": command, "description": "Run it"})

    def write(self, path, text):
        return Call("create", {"path": str(path), "file_text": text})

    def sub_agent(self, task):
        arguments = {"name": "help", "description": "Help", "prompt": task, "mode": "sync"}
        return Call("task", {**arguments, "agent_type": "general-purpose"})


class Qwen(Driver):
    agent = "qwen-code"
    program = "qwen"
    serves_sub_agents = False
    allow_shell = ("--yolo",)

    def variables(self, url):
        return {
            "OPENAI_BASE_URL": f"{url}/v1",
            "OPENAI_API_KEY": KEY,
            "OPENAI_MODEL": "scripted",
            "QWEN_CODE_NO_RELAUNCH": "true",
        }

    def files(self, url, project):
        settings = {
            "general": {"enableAutoUpdate": False},
            "privacy": {"usageStatisticsEnabled": False},
            "security": {"auth": {"selectedType": "openai"}},
            "tools": {"approvalMode": "default", "useRipgrep": False},
            "permissions": {"allow": ["agent"]},
            # Its own memory would make requests in the background.
            "memory": {"enableManagedAutoMemory": False, "enableManagedAutoDream": False},
        }
        return {".qwen/settings.json": settings}

    def shell(self, command):
        return Call("run_shell_command", {"command": command, "is_background": False})

    def write(self, path, text):
        return Call("write_file", {"file_path": str(path), "content": text})

    def sub_agent(self, task):
        return super().sub_agent(task)._replace(name="agent")


class CodeBuddy(Driver):
    agent = "codebuddy"
    program = "codebuddy"
    allow_shell = ("--allowedTools", "Bash", "Write")

    def variables(self, url):
        return {
            "CODEBUDDY_BASE_URL": f"{url}/v1",
            "CODEBUDDY_API_KEY": KEY,
            "CODEBUDDY_REMOTE_CONFIG_DISABLED": "1",
            "CODEBUDDY_SKIP_BUILTIN_MARKETPLACE": "1",
            "CODEBUDDY_DISABLE_AUTO_MEMORY": "1",
            "CODEBUDDY_DISABLE_SHELL_SNAPSHOT": "1",
            "CODEBUDDY_DEFERRED_TOOLS_MCP_READY_WAIT_MS": "60000",
            "DISABLE_AUTOUPDATER": "1",
        }


class Kimi(Driver):
    agent = "kimi-code"
    program = "kimi"
    serves_sub_agents = False

    def variables(self, url):
        return {"KIMI_CODE_NO_AUTO_UPDATE": "1", "KIMI_DISABLE_TELEMETRY": "1"}

    def files(self, url, project):
        config = f"""\
default_model = "scripted"

[providers.loop]
type = "openai"
base_url = "{url}/v1"
api_key = "{KEY}"

[models.scripted]
provider = "loop"
model = "scripted"
max_context_size = 200000
"""
        return {".kimi-code/config.toml": config}

    def fork_flags(self, machine):
        machine.run_host("fork", "--yes")
        return self.resume

    def write(self, path, text):
        return Call("Write", {"path": str(path), "content": text})

    def sub_agent(self, task):
        return Call("Agent", {"description": "Help", "prompt": task})


DRIVERS = {
    "claude-code": ClaudeCode(),
    "codex": Codex(),
    "codex-default-model": CodexDefaultModel(),
    "gemini": Gemini(),
    "opencode": OpenCode(),
    "copilot": Copilot(),
    "qwen-code": Qwen(),
    "codebuddy": CodeBuddy(),
    "kimi-code": Kimi(),
}
