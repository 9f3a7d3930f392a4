"""Gemini CLI: a JSON Lines log of a session, or the older single object."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from cyberbrain.transcripts.json_stream import top_level_members
from cyberbrain.transcripts.json_values import (
    Record,
    objects_at,
    parse_object,
    string_at,
    text_of,
    value_at,
)
from cyberbrain.transcripts.messages import AgentState, Conversation, Message, inside
from cyberbrain.transcripts.record_stream import Transcript, read_sidecar

AGENT = "gemini"

_GENERATED = ("/", "?", "Please continue.", "I ran the following shell command:", "System: ")


def recognises(record: Record) -> bool:
    if "sessionId" in record:
        return "projectHash" in record or "startTime" in record
    return record.get("type") in ("user", "gemini") and "content" in record and "id" in record


def read_log(transcript: Transcript) -> Iterator[Message]:
    return _read(transcript, transcript.records())


def read_document(transcript: Transcript) -> Iterator[Message]:
    header = top_level_members(transcript.start())
    return _read(transcript, chain([header], transcript.items("messages")))


def _read(transcript: Transcript, records: Iterable[Record]) -> Iterator[Message]:
    if transcript.path.parent.parent.name == "chats":  # Where sub-agents' sessions are kept.
        return
    conversation = Conversation(
        AGENT, transcript.name, _project_root(transcript.path.parent.parent)
    )
    latest: dict[str, Message] = {}  # A repeated id replaces the earlier record.
    # A compaction logs its summary, then the turns that it keeps under new ids, then a patch.
    is_replaying = False
    for record in records:
        if record.get("kind") == "subagent":
            return
        if "type" not in record:
            is_replaying = False
        elif record["type"] == "user" and "<state_snapshot>" in text_of(record.get("content")):
            is_replaying = True
        if is_replaying and conversation.has_said(_own_text(record)):
            continue
        if "type" in record:
            latest.update((message.id, message) for message in _message(conversation, record))
        elif "sessionId" in record:
            conversation.id = string_at(record, "sessionId")
        elif "$set" in record:
            # A compacted history repeats earlier messages under new ids.
            for entry in objects_at(record, "$set", "messages"):
                if not conversation.has_said(_own_text(entry)):
                    latest.update(
                        (message.id, message) for message in _message(conversation, entry)
                    )
    yield from latest.values()


def _message(conversation: Conversation, record: Record) -> Iterator[Message]:
    kind = record.get("type")
    content = record.get("content")
    if kind == "gemini":
        conversation.answered(text_of(content))
    elif kind == "info" and text_of(content).startswith("Request cancelled"):
        conversation.interrupted()
    results = [
        part for call in objects_at(record, "toolCalls") for part in objects_at(call, "result")
    ]
    for part in (*objects_at(content), *results):
        if "User denied execution" in string_at(part, "functionResponse", "response", "error"):
            conversation.rejected()
    if kind == "user":
        steering = "User steering update:" in text_of(content)
        state = AgentState.BUSY if steering else None
        key = record.get("id")
        yield from conversation.typed(_own_text(record), key, record.get("timestamp"), state=state)


def _own_text(record: Record) -> str:
    text = text_of(record.get("displayContent") or record.get("content")).strip()
    if "User steering update:" in text:
        return inside("user_input", text) or ""
    if text.startswith(_GENERATED) or "<state_snapshot>" in text:
        return ""
    return text.partition("--- Content from referenced files ---")[0]


def _project_root(folder: Path) -> str | None:
    root = read_sidecar(folder / ".project_root")
    if root:
        return root
    known = value_at(parse_object(read_sidecar(folder.parent.parent / "projects.json")), "projects")
    if not isinstance(known, dict):
        return None
    return next((root for root, name in known.items() if name == folder.name), None)
