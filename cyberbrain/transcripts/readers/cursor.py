"""Cursor: agent transcripts as JSON Lines or plain text, and the editor's database."""

from __future__ import annotations

import re
import sqlite3
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from cyberbrain.transcripts.json_values import (
    Record,
    objects_at,
    string_at,
    text_of,
    value_at,
)
from cyberbrain.transcripts.messages import Conversation, Message, inside
from cyberbrain.transcripts.record_stream import Transcript

AGENT = "cursor"

_DAY = re.compile(r"([A-Z][a-z]{2})[a-z]* (\d{1,2}), (\d{4})")
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_SLUG_GAP = re.compile(r"[^a-zA-Z0-9]+")
_TURNS = ("user:", "assistant:")
_CHATS = "SELECT key, value FROM cursorDiskKV WHERE key > 'composerData:' AND key < 'composerData;'"


def recognises(record: Record) -> bool:
    return record.get("role") in ("user", "assistant") and "message" in record


def recognises_text(start: str) -> bool:
    return start.lstrip().partition("\n")[0].rstrip() in _TURNS


def read_log(transcript: Transcript) -> Iterator[Message]:
    return _read(transcript, transcript.records())


def read_text(transcript: Transcript) -> Iterator[Message]:
    return _read(transcript, _turns(transcript))


def _read(transcript: Transcript, records: Iterator[Record]) -> Iterator[Message]:
    if transcript.path.parent.name == "subagents":
        return
    conversation = Conversation(AGENT, transcript.name, _workspace(transcript.path))
    saved = transcript.path.stat().st_mtime
    for record in records:
        text = text_of(value_at(record, "message", "content"))
        if record.get("role") == "user":
            yield from conversation.typed(_query(text), record.get("id"), _day(text) or saved)
        elif record.get("role") == "assistant":
            conversation.answered(text)
        elif record.get("type") == "turn_ended" and "User aborted request" in str(record):
            conversation.interrupted()


def _turns(transcript: Transcript) -> Iterator[Record]:
    """Yield the plain text form as records of the newer one, without the answers' text."""
    role = ""
    said: list[str] = []
    for line in transcript.lines():
        if line.startswith(_TURNS) and line.rstrip() in _TURNS:
            if role:
                yield {"role": role, "message": {"content": "".join(said)}}
            role = line.rstrip().removesuffix(":")
            said = []
        elif role == "user":
            said.append(line)
    yield {"role": role, "message": {"content": "".join(said)}}


def _query(text: str) -> str:
    query = inside("user_query", text)
    if query is not None:
        return query
    text = text.rpartition("</timestamp>")[2].strip()
    if text.startswith("<"):
        return ""
    return text


def _day(text: str) -> str | None:
    found = _DAY.search(inside("timestamp", text) or "")
    if not found or found[1] not in _MONTHS:
        return None
    try:
        return datetime(int(found[3]), _MONTHS.index(found[1]) + 1, int(found[2])).isoformat()
    except ValueError:
        return None


def _workspace(path: Path) -> str | None:
    """Find the folder whose slug is in the transcript's path. The records name no folder."""
    above = next((p.parent for p in path.absolute().parents if p.name == "agent-transcripts"), None)
    if above is None:
        return None
    slug = _slug(above.name)
    drive, _, rest = slug.partition("-")
    if above.drive and len(drive) == 1:
        return _find_folder(Path(f"{drive}:/"), rest)
    return _find_folder(Path(above.anchor), slug)


def _find_folder(folder: Path, slug: str) -> str | None:
    if not slug:
        return str(folder)
    try:
        children = sorted(folder.iterdir())
    except OSError:
        return None
    for child in children:
        name = _slug(child.name)
        fits = name and f"{slug}-".startswith(f"{name}-") and child.is_dir()
        if not fits:
            continue
        found = _find_folder(child, slug[len(name) + 1 :])
        if found:
            return found
    return None


def _slug(name: str) -> str:
    return _SLUG_GAP.sub("-", name).strip("-").lower()


def read_database(transcript: Transcript) -> Iterator[Message]:
    with transcript.database() as database:
        for key, value in database.execute(_CHATS):
            chat = transcript.parse(value)
            if chat.get("subagentInfo"):
                continue
            folder = string_at(chat, "workspaceIdentifier", "uri", "fsPath")
            conversation = Conversation(AGENT, key.partition(":")[2], folder or None)
            for bubble in _bubbles(transcript, database, conversation.id, chat):
                conversation.folder = (
                    conversation.folder or string_at(bubble, "workspaceProjectDir") or None
                )
                if bubble.get("type") == 1:
                    time = bubble.get("createdAt") or bubble.get("timestamp")
                    text = string_at(bubble, "text")
                    yield from conversation.typed(
                        text, bubble.get("bubbleId"), time or chat.get("createdAt")
                    )
                elif bubble.get("type") == 2:
                    conversation.answered(string_at(bubble, "text"))


def _bubbles(
    transcript: Transcript, database: sqlite3.Connection, chat_id: str, chat: Record
) -> Iterator[Record]:
    yield from objects_at(chat, "conversation")
    for header in objects_at(chat, "fullConversationHeadersOnly"):
        if header.get("type") == 2:  # Answers are most of the database, and need not be read.
            yield header
            continue
        key = f"bubbleId:{chat_id}:{header.get('bubbleId')}"
        for (value,) in database.execute("SELECT value FROM cursorDiskKV WHERE key = ?", (key,)):
            yield header | transcript.parse(value)
