"""Kimi Code: one JSON Lines file of events for each agent of a session."""

from __future__ import annotations

from collections.abc import Iterator

from cyberbrain.transcripts.json_values import Record, parse_object, string_at, text_of, value_at
from cyberbrain.transcripts.messages import AgentState, Conversation, Message
from cyberbrain.transcripts.record_stream import Transcript, read_sidecar

AGENT = "kimi-code"


def recognises(record: Record) -> bool:
    return record.get("type") == "metadata" and "protocol_version" in record


def read(transcript: Transcript) -> Iterator[Message]:
    # The file is SESSION/agents/NAME/wire.jsonl.
    about = parse_object(read_sidecar(transcript.path.parent.parent.parent / "state.json"))
    session = string_at(about, "id") or str(transcript.path)
    conversation = Conversation(AGENT, session, string_at(about, "cwd") or None)
    for event in transcript.records():
        kind = string_at(event, "type")
        if event.get("agentId", "main") != "main":
            continue
        if kind in ("turn.prompt", "turn.steer") and value_at(event, "origin", "kind") == "user":
            state = AgentState.BUSY if kind == "turn.steer" else None
            key = event.get("promptId") or event.get("messageId")
            text = text_of(event.get("input"))
            yield from conversation.typed(text, key, event.get("time"), state=state, stamp=key)
        elif kind == "turn.cancel" and event.get("reason") == "user_cancelled":
            conversation.interrupted()
        elif value_at(event, "event", "type") in ("content.part", "tool.call"):
            conversation.answered(string_at(event, "event", "part", "text"))
