"""Gemini CLI: a JSON Lines log of a session, or the older single object."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path

from cyberbrain.transcripts.json_stream import top_level_members
from cyberbrain.transcripts.messages import Conversation, Message, Moment, inside
from cyberbrain.transcripts.record_stream import (
    Record,
    Transcript,
    dig,
    objects,
    parse_object,
    read_beside,
    string,
    text_of,
)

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
    talk = Conversation(AGENT, transcript.name, _project_root(transcript.path.parent.parent))
    latest: dict[str, Message] = {}  # A repeated id replaces the earlier record.
    for record in records:
        if record.get("kind") == "subagent":
            return
        if "type" in record:
            latest.update((message.id, message) for message in _message(talk, record))
        elif "sessionId" in record:
            talk.id = string(record, "sessionId")
        elif "$set" in record:
            # A compacted history repeats earlier messages under new ids.
            for entry in objects(record, "$set", "messages"):
                if not talk.has_said(_own_text(entry)):
                    latest.update((message.id, message) for message in _message(talk, entry))
    yield from latest.values()


def _message(talk: Conversation, record: Record) -> Iterator[Message]:
    kind, content = record.get("type"), record.get("content")
    if kind == "gemini":
        talk.answered(text_of(content))
    elif kind == "info" and text_of(content).startswith("Request cancelled"):
        talk.interrupted()
    results = [part for call in objects(record, "toolCalls") for part in objects(call, "result")]
    for part in (*objects(content), *results):
        if "User denied execution" in string(part, "functionResponse", "response", "error"):
            talk.rejected()
    if kind == "user":
        steering = "User steering update:" in text_of(content)
        moment = Moment.BUSY if steering else None
        key = record.get("id")
        yield from talk.typed(_own_text(record), key, record.get("timestamp"), moment=moment)


def _own_text(record: Record) -> str:
    text = text_of(record.get("displayContent") or record.get("content")).strip()
    if "User steering update:" in text:
        return inside("user_input", text) or ""
    if text.startswith(_GENERATED) or "<state_snapshot>" in text:
        return ""
    return text.partition("--- Content from referenced files ---")[0]


def _project_root(folder: Path) -> str | None:
    if root := read_beside(folder / ".project_root"):
        return root
    known = dig(parse_object(read_beside(folder.parent.parent / "projects.json")), "projects")
    names = known.items() if isinstance(known, dict) else ()
    return next((root for root, name in names if name == folder.name), None)
