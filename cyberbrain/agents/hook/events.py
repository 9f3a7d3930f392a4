"""Each host's hook input, read into one shape."""

import os
from pathlib import Path
from typing import Any, NamedTuple

from cyberbrain import log
from cyberbrain.agents.hook.fields import session_id, text_in, tool_arguments, working_folder
from cyberbrain.hosts.table import HOSTS, Host, Moment

# Hosts run each other's hooks, so any host's name for an event may come from any other.
_MOMENTS: dict[str, Moment] = {
    "postcompact": "compact",
    "sessionend": "stop",
    **{name.lower(): when for host in HOSTS.values() for name, when in host.hooks.events.items()},
}


class Event(NamedTuple):
    host: Host
    name: str
    moment: Moment | None
    conversation: str | None
    folder: Path
    prompt: str
    fields: dict[str, Any]

    @property
    def opens_conversation(self) -> bool:
        """Whether the person has just begun or resumed a conversation."""
        return self.moment == "start" and self.fields.get("source") not in ("compact", "clear")

    @property
    def stands_in_for_start(self) -> bool:
        """Whether this is a prompt in a host that is served nothing when a conversation opens."""
        hooks = self.host.hooks
        serves_at_start = "start" in hooks.events.values() and not hooks.start_races_prompt
        return self.moment == "prompt" and not serves_at_start and not self.is_for_sub_agent

    @property
    def resets_context(self) -> bool:
        """Whether the model may have lost all that it was told earlier."""
        if self.opens_conversation:
            return "prompt" in self.host.hooks.unsaved
        return self.moment in ("start", "compact")

    @property
    def replaces_context(self) -> bool:
        """Whether the host has dropped the reply that this event got before a resume."""
        is_resumed = self.fields.get("source") == "resume"
        return is_resumed and self.moment in self.host.hooks.unsaved

    @property
    def is_for_sub_agent(self) -> bool:
        return self.moment == "sub-agent" or bool(_sub_agent_id(self.fields))

    @property
    def tool_arguments(self) -> dict[str, Any]:
        return tool_arguments(self.fields)

    @property
    def is_tool_call(self) -> bool:
        return self.moment in ("command", "result")

    @property
    def takes_context(self) -> bool:
        """Whether memories are served in reply."""
        if self.opens_conversation and self.host.hooks.start_races_prompt:
            return False
        # Copilot's CLI may drop the reply to one of its two prompt events: wait for the other.
        dropped = self.name == "userPromptSubmitted" and "hook_event_name" not in self.fields
        return self.moment in ("start", "prompt", "sub-agent") and not dropped


def read_event(host: Host, fields: dict[str, Any], name: str | None = None) -> Event:
    """Read a host's input. What cannot be understood gives an event with no moment."""
    name = text_in(fields, "hook_event_name", "hookEventName") or name or ""
    if not name and "prompt" in fields:
        name = [event for event, when in host.hooks.events.items() if when == "prompt"][-1]
    folder = working_folder(fields)
    host = _true_host(host, fields)
    moment = _moment_of(host, name, fields)
    if moment == "command" and _starts_sub_agent(host, fields):
        # The sub-agent has no id yet, and has been told nothing.
        task = _prompt_in(tool_arguments(fields))
        return Event(host, name, "sub-agent", None, folder, task, fields)
    conversation = _conversation_key(host, fields)
    return Event(host, name, moment, conversation, folder, _prompt_in(fields), fields)


def _moment_of(host: Host, name: str, fields: dict[str, Any]) -> Moment | None:
    if not fields or name in host.hooks.retired:
        return None
    moment = _MOMENTS.get(name.lower())
    if moment == "prompt" and host.hooks.prompts_after_tools and not fields.get("prompt"):
        return None
    return moment


def _conversation_key(host: Host, fields: dict[str, Any]) -> str | None:
    """Return a name for one context of the model. A sub-agent may share its parent's session."""
    session = session_id(fields)
    if not session:
        return None
    parts = [session, _sub_agent_id(fields)]
    if host.hooks.start_races_prompt and os.name == "posix":
        # After a resume the start hook may forget too late, but the host's process is new.
        # On Windows the parent is a new shell for every hook.
        parts.append(f"process {os.getppid()}")
    transcript = text_in(fields, "transcript_path")
    if host.hooks.compaction_mark and transcript:
        compactions = _count_in_file(Path(transcript), host.hooks.compaction_mark)
        if compactions:
            parts.append(f"compacted {compactions}")
    return "/".join(filter(None, parts))


def _count_in_file(path: Path, text: str) -> int:
    wanted = text.encode()
    try:
        with path.open("rb") as lines:
            return sum(wanted in line for line in lines)
    except (OSError, ValueError) as error:
        log.debug(__name__, "cannot read the transcript: %s", type(error).__name__)
        return 0


def _sub_agent_id(fields: dict[str, Any]) -> str:
    if "parentAgentId" in fields:
        return text_in(fields, "agentId")
    return text_in(fields, "agent_id")


def _starts_sub_agent(host: Host, fields: dict[str, Any]) -> bool:
    if host.hooks.sub_agent_tool is None:
        return False
    tool, _ = host.hooks.sub_agent_tool
    return fields.get("tool_name") == tool and bool(text_in(tool_arguments(fields), "prompt"))


def _prompt_in(fields: dict[str, Any]) -> str:
    """Return the prompt's text. It may come as a list of parts."""
    prompt = fields.get("prompt")
    parts = prompt if isinstance(prompt, list) else [prompt]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    text = "\n".join(text for text in texts if isinstance(text, str))
    return text.encode(errors="replace").decode()  # JSON allows half of a surrogate pair.


def _true_host(host: Host, fields: dict[str, Any]) -> Host:
    """Cursor and VS Code also run the hooks that were set for Claude Code."""
    if host.name != "claude-code":
        return host
    if "cursor_version" in fields:
        return HOSTS["cursor"]
    from_claude = "permission_mode" in fields or "CLAUDE_PROJECT_DIR" in os.environ
    return HOSTS["copilot"] if "timestamp" in fields and not from_claude else host
