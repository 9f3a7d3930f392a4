"""Each host's hook input, read into one shape, and the reply in the shape that it expects."""

from __future__ import annotations

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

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
    def resets_context(self) -> bool:
        """Whether the model may have lost what it was told earlier."""
        starts_afresh = self.moment == "start" and self.fields.get("source") in ("compact", "clear")
        return starts_afresh or self.moment == "compact"

    @property
    def command_line(self) -> str:
        arguments = self.fields.get("tool_input") or self.fields.get("toolArgs") or self.fields
        return _text(_as_object(arguments), "command")

    @property
    def takes_context(self) -> bool:
        """Copilot's CLI may drop the reply to one of its two prompt events: wait for the other."""
        dropped = self.name == "userPromptSubmitted" and "hook_event_name" not in self.fields
        return self.moment in ("start", "prompt") and not dropped


def read_event(host: Host, data: bytes, name: str | None = None) -> Event:
    """Parse a host's input. What cannot be understood gives an event with no moment."""
    encoding = json.detect_encoding(data)
    fields = _as_object(data.decode(encoding, "replace"))
    name = _text(fields, "hook_event_name", "hookEventName") or name or ""
    if not name and "prompt" in fields:
        name = [event for event, when in host.hooks.events.items() if when == "prompt"][-1]
    roots = fields.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    return Event(
        _true_host(host, fields),
        name,
        _MOMENTS.get(name.lower()) if fields else None,
        _text(fields, "conversation_id", "session_id", "sessionId") or None,
        Path(_without_uri_slash(root) or _text(fields, "cwd") or ".").absolute(),
        _prompt_text(fields.get("prompt")).encode(errors="replace").decode(),
        fields,
    )


def context_reply(event: Event, text: str) -> str:
    """The output that adds `text` to what the model sees."""
    style = event.host.hooks.reply
    if style == "text":
        return text
    reply: dict[str, Any]
    if style == "cursor":
        reply = {"continue": True, "additional_context": text}
    elif transformed := _text(event.fields, "transformedPrompt"):
        reply = {"modifiedTransformedPrompt": f"{transformed}\n\n{text}"}
    elif _is_copilot_cli(event):
        reply = {"additionalContext": text}
    else:
        reply = {"hookSpecificOutput": {"hookEventName": event.name, "additionalContext": text}}
    return json.dumps(reply)


def ask_reply(event: Event, reason: str) -> str:
    """The output that makes the host ask the person before it runs a command."""
    if event.host.hooks.reply == "cursor":
        return json.dumps({"permission": "ask", "user_message": reason, "agent_message": reason})
    decision = {"permissionDecision": "ask", "permissionDecisionReason": reason}
    if _is_copilot_cli(event):
        return json.dumps(decision)
    return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, **decision}})


def _prompt_text(prompt: object) -> str:
    """Return the text of a prompt, which may come as a list of parts."""
    parts = prompt if isinstance(prompt, list) else [prompt]
    texts = (part.get("text") if isinstance(part, dict) else part for part in parts)
    return "\n".join(text for text in texts if isinstance(text, str))


def _is_copilot_cli(event: Event) -> bool:
    return event.host.hooks.reply == "copilot" and not event.name[:1].isupper()


def _true_host(host: Host, fields: dict[str, Any]) -> Host:
    """Cursor and VS Code also run the hooks that were set for Claude Code."""
    if host.name != "claude-code":
        return host
    if "cursor_version" in fields:
        return HOSTS["cursor"]
    from_claude = "permission_mode" in fields or "CLAUDE_PROJECT_DIR" in os.environ
    return HOSTS["copilot"] if "timestamp" in fields and not from_claude else host


def _without_uri_slash(root: str) -> str:
    """Cursor spells a Windows folder `/c:/work`."""
    return root[1:] if root[:1] == "/" and root[2:3] == ":" else root


def _as_object(value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}


def _text(fields: dict[str, Any], *keys: str) -> str:
    return next((v for key in keys if (v := fields.get(key)) and isinstance(v, str)), "")
