"""Copilot CLI: one JSON Lines file of events a session."""

from __future__ import annotations

from collections.abc import Iterator

from cyberbrain.transcripts.json_values import (
    Record,
    string_at,
    value_at,
)
from cyberbrain.transcripts.messages import Conversation, Message
from cyberbrain.transcripts.record_stream import Transcript

AGENT = "copilot"


def recognises(record: Record) -> bool:
    return "data" in record and string_at(record, "type").startswith(("session.", "user.message"))


def read(transcript: Transcript) -> Iterator[Message]:
    conversation = Conversation(AGENT, str(transcript.path))
    for event in transcript.records():
        kind = string_at(event, "type")
        data = event.get("data")
        result = value_at(data, "result") or data
        if event.get("agentId"):
            continue
        if kind.startswith("session."):
            conversation.id = string_at(data, "sessionId") or conversation.id
            conversation.folder = (
                string_at(data, "context", "cwd") or string_at(data, "cwd") or conversation.folder
            )
        elif kind == "assistant.message":
            conversation.answered(string_at(data, "content"))
        elif kind == "abort" and string_at(data, "reason").startswith("user"):
            conversation.interrupted()
        elif kind == "user.message" and _is_typed(data):
            yield from _typed(conversation, event, string_at(data, "content"))
        elif value_at(result, "kind") == "denied-interactively-by-user":
            conversation.rejected()
            yield from _typed(conversation, event, string_at(result, "feedback"))


def _is_typed(data: object) -> bool:
    return not (
        value_at(data, "isAutopilotContinuation")
        or string_at(data, "source").startswith(("skill", "agent", "system"))
        or string_at(data, "content").lstrip().startswith("<skill-context")
    )


def _typed(conversation: Conversation, event: Record, text: str) -> Iterator[Message]:
    return conversation.typed(text, event.get("id"), event.get("timestamp"), stamp=event.get("id"))
