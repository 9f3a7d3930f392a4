"""The hook's output, in the shape that each host expects."""

from __future__ import annotations

import json
from typing import Any

from cyberbrain.agents.hook.events import Event


def context_reply(event: Event, text: str) -> str:
    """Return the output that adds `text` to what the model sees."""
    hooks = event.host.hooks
    if hooks.reply == "text":
        return text
    if hooks.sub_agent_tool and event.moment == "sub-agent" and event.prompt:
        _, key = hooks.sub_agent_tool
        arguments = {**event.tool_arguments, "prompt": f"{event.prompt}\n\n{text}"}
        return _nested(event, {key: arguments})
    if hooks.reply == "cursor":
        return json.dumps({"continue": True, "additional_context": text})
    transformed = event.fields.get("transformedPrompt")
    if transformed and isinstance(transformed, str):
        return json.dumps({"modifiedTransformedPrompt": f"{transformed}\n\n{text}"})
    if _is_copilot_cli(event):
        return json.dumps({"additionalContext": text})
    return _nested(event, {"additionalContext": text})


def ask_reply(event: Event, reason: str) -> str:
    """Return the output that makes the host ask the person before it runs a command."""
    if event.host.hooks.reply == "cursor":
        return json.dumps({"permission": "ask", "user_message": reason, "agent_message": reason})
    decision = {"permissionDecision": "ask", "permissionDecisionReason": reason}
    if _is_copilot_cli(event):
        return json.dumps(decision)
    return _nested(event, decision)


def deny_reply(event: Event, reason: str) -> str:
    """Return the output that stops a command and shows the reason to the model."""
    if event.name == "BeforeTool":
        return json.dumps({"decision": "deny", "reason": reason})
    return _nested(event, {"permissionDecision": "deny", "permissionDecisionReason": reason})


def _nested(event: Event, output: dict[str, Any]) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, **output}})


def _is_copilot_cli(event: Event) -> bool:
    return event.host.hooks.reply == "copilot" and not event.name[:1].isupper()
