"""The hook's output, in the shape that each host expects."""

import json
from collections.abc import Sequence
from typing import Any, NamedTuple

from cyberbrain.agents.hook.events import Event
from cyberbrain.agents.hook.fields import text_in
from cyberbrain.recall.answer import ALWAYS_ON, Item
from cyberbrain.text.display import one_line, shorten

_NOTICE_SUMMARY_LENGTH = 50


class Reply(NamedTuple):
    """Text for the model, and the memories in it. With `holds`, it stops the tool call."""

    text: str = ""
    items: Sequence[Item] = ()
    holds: bool = False


def render(event: Event, reply: Reply, *, notify: bool) -> str:
    """Return the output for a reply. With `notify`, it also tells the person what was recalled."""
    if not reply.text:
        return ""
    notice = _notice(reply.items) if notify else ""
    if event.fields.get("from_plugin"):
        return json.dumps({"text": reply.text, "holds": reply.holds, "notice": notice})
    write = deny_reply if reply.holds else _context_reply
    output = write(event, reply.text)
    if not notice:
        return output
    if event.host.hooks.reply == "nested":
        return json.dumps({"systemMessage": notice, **json.loads(output)})
    if _is_copilot_cli(event) and event.is_tool_call:
        return f"{json.dumps({'type': 'progress', 'message': notice})}\n{output}"
    return output


def _notice(items: Sequence[Item]) -> str:
    """Name the memories in one line. Standing rules come every time, and are no news."""
    named = [
        f"{shorten(item.summary, _NOTICE_SUMMARY_LENGTH)} ({item.id})"
        for item in items
        if item.why != ALWAYS_ON
    ]
    return one_line(f"CyberBrain recalled: {' · '.join(named)}") if named else ""


def _context_reply(event: Event, text: str) -> str:
    """Return the output that adds `text` to what the model sees."""
    hooks = event.host.hooks
    if hooks.reply == "text":
        return text
    if hooks.sub_agent_tool and event.moment == "sub-agent" and event.prompt:
        _, key = hooks.sub_agent_tool
        arguments = {**event.tool_arguments, "prompt": f"{event.prompt}\n\n{text}"}
        return _nested(event, {key: arguments})
    error = _gemini_error(event)
    if error:
        # It drops the context of such a call. A denial's reason takes the place of the error.
        return json.dumps({"decision": "deny", "reason": f"{error}\n\n{text}"})
    if hooks.reply == "cursor":
        return json.dumps({"continue": True, "additional_context": text})
    transformed = event.fields.get("transformedPrompt")
    if transformed and isinstance(transformed, str):
        return json.dumps({"modifiedTransformedPrompt": f"{transformed}\n\n{text}"})
    if _is_copilot_cli(event):
        return json.dumps({"additionalContext": text})
    return _nested(event, {"additionalContext": text})


def _gemini_error(event: Event) -> str:
    """Return the message of a tool that failed in Gemini CLI. A command's exit code gives none."""
    response = event.fields.get("tool_response")
    if event.name != "AfterTool" or not isinstance(response, dict):
        return ""
    error = response.get("error")
    return text_in(error, "message") if isinstance(error, dict) else ""


def ask_reply(event: Event, reason: str) -> str:
    """Return the output that makes the host ask the person before it runs a command."""
    return _decision_reply(event, "ask", reason)


def deny_reply(event: Event, reason: str) -> str:
    """Return the output that stops a tool call and shows the reason to the model."""
    if event.name == "BeforeTool":
        return json.dumps({"decision": "deny", "reason": reason})
    return _decision_reply(event, "deny", reason)


def _decision_reply(event: Event, verdict: str, reason: str) -> str:
    if event.host.hooks.reply == "cursor":
        return json.dumps({"permission": verdict, "user_message": reason, "agent_message": reason})
    decision = {"permissionDecision": verdict, "permissionDecisionReason": reason}
    if _is_copilot_cli(event):
        return json.dumps(decision)
    return _nested(event, decision)


def _nested(event: Event, output: dict[str, Any]) -> str:
    return json.dumps({"hookSpecificOutput": {"hookEventName": event.name, **output}})


def _is_copilot_cli(event: Event) -> bool:
    return event.host.hooks.reply == "copilot" and not event.name[:1].isupper()
