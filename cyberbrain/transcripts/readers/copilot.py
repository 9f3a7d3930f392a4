"""Copilot CLI: one JSON Lines file of events a session."""

from __future__ import annotations

from collections.abc import Iterator

from cyberbrain.transcripts.messages import Conversation, Message
from cyberbrain.transcripts.record_stream import Record, Transcript, dig, string

AGENT = "copilot"


def recognises(record: Record) -> bool:
    return "data" in record and string(record, "type").startswith(("session.", "user.message"))


def read(transcript: Transcript) -> Iterator[Message]:
    talk = Conversation(AGENT, str(transcript.path))
    for event in transcript.records():
        kind, data = string(event, "type"), event.get("data")
        if event.get("agentId"):
            continue
        if kind.startswith("session."):
            talk.id = string(data, "sessionId") or talk.id
            talk.folder = string(data, "context", "cwd") or string(data, "cwd") or talk.folder
        elif kind == "assistant.message":
            talk.answered(string(data, "content"))
        elif kind == "abort" and string(data, "reason").startswith("user"):
            talk.interrupted()
        elif kind == "user.message" and _is_typed(data):
            yield from _typed(talk, event, string(data, "content"))
        elif dig(result := dig(data, "result") or data, "kind") == "denied-interactively-by-user":
            talk.rejected()
            yield from _typed(talk, event, string(result, "feedback"))


def _is_typed(data: object) -> bool:
    return not (
        dig(data, "isAutopilotContinuation")
        or string(data, "source").startswith(("skill", "agent", "system"))
        or string(data, "content").lstrip().startswith("<skill-context")
    )


def _typed(talk: Conversation, event: Record, text: str) -> Iterator[Message]:
    return talk.typed(text, event.get("id"), event.get("timestamp"), stamp=event.get("id"))
