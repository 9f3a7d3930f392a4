"""Qwen Code: one JSON Lines file a session."""

from __future__ import annotations

from collections.abc import Iterator

from cyberbrain.transcripts.json_values import Record, string_at, text_of, value_at
from cyberbrain.transcripts.messages import Conversation, Message
from cyberbrain.transcripts.record_stream import Transcript

AGENT = "qwen-code"


def recognises(record: Record) -> bool:
    return "sessionId" in record and value_at(record, "message", "parts") is not None


def read(transcript: Transcript) -> Iterator[Message]:
    conversation = Conversation(AGENT, transcript.name)
    for record in transcript.records():
        kind = string_at(record, "type")
        if record.get("isSidechain"):
            continue
        conversation.id = string_at(record, "sessionId") or conversation.id
        conversation.folder = string_at(record, "cwd") or conversation.folder
        if kind == "assistant":
            conversation.answered(text_of(value_at(record, "message", "parts")))
        elif kind == "user" and record.get("provenance") in (None, "real_user"):
            uuid = record.get("uuid")
            yield from conversation.typed(
                _own_text(record), uuid, record.get("timestamp"), stamp=uuid
            )


def _own_text(record: Record) -> str:
    """Return what was typed. The parts also hold hooks' context and the files that it names."""
    text = string_at(record, "systemPayload", "displayText")
    text = text or text_of(value_at(record, "message", "parts"))
    return text.partition("--- Content from referenced files ---")[0]
