"""Tells which host wrote a file, from its content alone."""

from __future__ import annotations

import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cyberbrain.transcripts.json_stream import top_level_members
from cyberbrain.transcripts.messages import Message
from cyberbrain.transcripts.readers import (
    chatgpt,
    claude,
    codex,
    copilot,
    cursor,
    gemini,
    opencode,
    vscode,
)
from cyberbrain.transcripts.record_stream import Transcript, parse_object, tables

_FIRST_LINES = 200
_ENCRYPTED = 1


@dataclass(frozen=True)
class Format:
    agent: str
    read: Callable[[Transcript], Iterator[Message]]


_LOGS = (
    (claude.recognises, Format(claude.AGENT, claude.read)),
    (codex.recognises, Format(codex.AGENT, codex.read)),
    (copilot.recognises, Format(copilot.AGENT, copilot.read)),
    (gemini.recognises, Format(gemini.AGENT, gemini.read_log)),
    (cursor.recognises, Format(cursor.AGENT, cursor.read_log)),
)


def transcripts_in(path: Path) -> Iterator[tuple[Transcript, Format]]:
    """The transcripts in a file: none or one, or several in a zip file."""
    with path.open("rb") as file:
        magic = file.read(16)
    if magic == b"SQLite format 3\0":
        candidates, identify = [Transcript(path)], _database_format
    elif magic.startswith(b"PK\3\4"):
        candidates, identify = _members(path), _text_format
    else:
        candidates, identify = [Transcript(path)], _text_format
    for transcript in candidates:
        if found := identify(transcript):
            yield transcript, found


def _members(path: Path) -> list[Transcript]:
    with zipfile.ZipFile(path) as archive:
        return [
            Transcript(path, member.filename)
            for member in archive.infolist()
            if member.filename.lower().endswith((".json", ".jsonl"))
            and member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            and not member.flag_bits & _ENCRYPTED
        ]


def _database_format(transcript: Transcript) -> Format | None:
    with transcript.database() as database:
        names = tables(database)
    if "cursorDiskKV" in names:
        return Format(cursor.AGENT, cursor.read_database)
    return Format(opencode.AGENT, opencode.read) if opencode.recognises(names) else None


def _text_format(transcript: Transcript) -> Format | None:
    start = transcript.start()
    if chatgpt.recognises_text(start):
        return Format(chatgpt.AGENT, chatgpt.read)
    if cursor.recognises_text(start):
        return Format(cursor.AGENT, cursor.read_text)
    if vscode.recognises_log(start):
        return Format(copilot.AGENT, vscode.read_log)
    if '{"' not in start and not start.lstrip().startswith("{"):
        return None
    members = top_level_members(start)
    if members.get("requests") == []:
        return Format(copilot.AGENT, vscode.read_document)
    if members.get("messages") == [] and "sessionId" in members:
        return Format(gemini.AGENT, gemini.read_document)
    return _log_format(transcript)


def _log_format(transcript: Transcript) -> Format | None:
    for record in map(parse_object, islice(transcript.lines(), _FIRST_LINES)):
        for recognises, found in _LOGS:
            if recognises(record):
                return found
    return None
