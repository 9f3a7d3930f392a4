"""OpenCode: one SQLite database, in its 1.x or 2.x form."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator

from cyberbrain.transcripts.json_values import (
    Record,
    objects_at,
    string_at,
    value_at,
)
from cyberbrain.transcripts.messages import Conversation, Message
from cyberbrain.transcripts.record_stream import Transcript, tables

AGENT = "opencode"

_REJECTION = "The user rejected permission to use this specific tool call"
_FEEDBACK = "with the following feedback:"

_V1_SESSIONS = "SELECT id, directory FROM session WHERE parent_id IS NULL"
_V1_MESSAGES = "SELECT id, time_created, data FROM message WHERE session_id = ? ORDER BY 2, 1"
# Of an answer's parts, which hold all the tool output, only a refused call matters.
_V1_WANTED_PARTS = """
    SELECT message_id, rowid, id FROM part
    WHERE message_id IN (SELECT id FROM message WHERE instr(data, '"user"')) OR instr(data, ?)
"""
_V1_PART = "SELECT data FROM part WHERE rowid = ?"
_V2_SESSIONS = "SELECT id, directory, fork_session_id FROM session_v2 WHERE parent_id IS NULL"
_V2_MESSAGES = """
    SELECT id, type, time_created, CASE WHEN type = 'user' OR instr(data, ?) THEN data END
    FROM session_message WHERE session_id = ? ORDER BY seq
"""


def recognises(names: set[str]) -> bool:
    return "session_v2" in names or {"session", "message", "part"} <= names


def read(transcript: Transcript) -> Iterator[Message]:
    with transcript.database() as database:
        # After an upgrade the old tables may remain, but they are a frozen copy.
        if "session_v2" in tables(database):
            yield from _read_v2(transcript, database)
        else:
            yield from _read_v1(transcript, database)


def _read_v1(transcript: Transcript, database: sqlite3.Connection) -> Iterator[Message]:
    wanted: dict[str, list[tuple[str, int]]] = {}
    for key, row, part_id in database.execute(_V1_WANTED_PARTS, (_REJECTION,)):
        wanted.setdefault(key, []).append((str(part_id), row))
    for session, folder in database.execute(_V1_SESSIONS):
        conversation = Conversation(AGENT, session, folder)
        for key, time, data in database.execute(_V1_MESSAGES, (session,)):
            message = transcript.parse(data)
            rows = (database.execute(_V1_PART, (row,)) for _, row in sorted(wanted.get(key, ())))
            parts = [transcript.parse(part) for row in rows for (part,) in row]
            if message.get("role") == "user":
                text = "\n".join(string_at(part, "text") for part in parts if _is_typed(part))
                # A fork gives its copies new ids, but keeps their times.
                yield from conversation.typed(text, key, time, stamp=time)
            elif message:
                yield from _answer(conversation, parts, key, time)
                if value_at(message, "error", "name") == "MessageAbortedError":
                    conversation.interrupted()


def _read_v2(transcript: Transcript, database: sqlite3.Connection) -> Iterator[Message]:
    sessions = database.execute(_V2_SESSIONS).fetchall()
    forked_from = {session: parent for session, _, parent in sessions}
    for session, folder, parent in sessions:
        conversation = Conversation(AGENT, session, folder)
        while parent and parent not in conversation.parents:
            conversation.parents.append(parent)
            parent = forked_from.get(parent)
        for key, kind, time, data in database.execute(_V2_MESSAGES, (_REJECTION, session)):
            if kind == "user":
                yield from conversation.typed(string_at(transcript.parse(data), "text"), key, time)
            elif kind == "assistant":
                parts = objects_at(transcript.parse(data), "content") if data else []
                yield from _answer(conversation, parts, key, time)


def _is_typed(part: Record) -> bool:
    return part.get("type") == "text" and not (part.get("synthetic") or part.get("ignored"))


def _answer(
    conversation: Conversation, parts: list[Record], key: str, time: object
) -> Iterator[Message]:
    conversation.answered()
    for part in parts:
        error = string_at(part, "state", "error") or string_at(part, "state", "error", "message")
        if error.removeprefix("Error: ").startswith(_REJECTION):
            conversation.rejected()
            yield from conversation.typed(error.partition(_FEEDBACK)[2], key, time, stamp=time)
