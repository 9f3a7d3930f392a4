"""CodeBuddy: one JSON Lines file a session."""

from __future__ import annotations

from collections.abc import Iterator

from cyberbrain.transcripts.json_values import Record, string_at, text_of, value_at
from cyberbrain.transcripts.messages import Conversation, Message
from cyberbrain.transcripts.record_stream import Transcript

AGENT = "codebuddy"

_ACTIONS = ("function_call", "function_call_result", "reasoning")
_NOT_TYPED = ("isCompactInternal", "isMeta", "skipRun")


def recognises(record: Record) -> bool:
    return record.get("type") == "message" and "sessionId" in record and "providerData" in record


def read(transcript: Transcript) -> Iterator[Message]:
    if transcript.path.parent.name == "subagents":
        return
    conversation = Conversation(AGENT, transcript.name)
    for record in transcript.records():
        kind = string_at(record, "type")
        if kind == "message":
            conversation.id = string_at(record, "sessionId") or conversation.id
            conversation.folder = string_at(record, "cwd") or conversation.folder
            yield from _message(conversation, record)
        elif kind in _ACTIONS:
            conversation.answered()


def _message(conversation: Conversation, record: Record) -> Iterator[Message]:
    text = text_of(record.get("content"))
    is_typed = not any(value_at(record, "providerData", flag) for flag in _NOT_TYPED)
    if record.get("role") == "assistant":
        conversation.answered(text)
    elif record.get("role") == "user" and is_typed:
        key = record.get("id")
        yield from conversation.typed(text, key, record.get("timestamp"), stamp=key)
