"""Tells which host wrote a file, from its content alone."""

from __future__ import annotations

import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from cyberbrain.transcripts.json_stream import top_level_members
from cyberbrain.transcripts.json_values import (
    parse_object,
)
from cyberbrain.transcripts.messages import Message
from cyberbrain.transcripts.readers import (
    chatgpt,
    claude,
    codebuddy,
    codex,
    copilot,
    cursor,
    gemini,
    kimi,
    opencode,
    qwen,
    vscode,
)
from cyberbrain.transcripts.record_stream import Transcript, tables

_FIRST_LINES = 200
_ZIP_ENCRYPTED_FLAG = 1


@dataclass(frozen=True)
class TranscriptFormat:
    agent: str
    read: Callable[[Transcript], Iterator[Message]]


_JSON_LINES_FORMATS = (
    (claude.recognises, TranscriptFormat(claude.AGENT, claude.read)),
    (qwen.recognises, TranscriptFormat(qwen.AGENT, qwen.read)),
    (codebuddy.recognises, TranscriptFormat(codebuddy.AGENT, codebuddy.read)),
    (kimi.recognises, TranscriptFormat(kimi.AGENT, kimi.read)),
    (codex.recognises, TranscriptFormat(codex.AGENT, codex.read)),
    (copilot.recognises, TranscriptFormat(copilot.AGENT, copilot.read)),
    (gemini.recognises, TranscriptFormat(gemini.AGENT, gemini.read_log)),
    (cursor.recognises, TranscriptFormat(cursor.AGENT, cursor.read_log)),
)


def transcripts_in(path: Path) -> Iterator[tuple[Transcript, TranscriptFormat]]:
    """Yield the transcripts in a file: none or one, or several in a zip file."""
    with path.open("rb") as file:
        magic = file.read(16)
    identify = _database_format if magic == b"SQLite format 3\0" else _text_format
    is_zip = magic.startswith(b"PK\3\4")
    transcripts = _zip_members(path) if is_zip else [Transcript(path)]
    for transcript in transcripts:
        found = identify(transcript)
        if found:
            yield transcript, found


def _zip_members(path: Path) -> list[Transcript]:
    with zipfile.ZipFile(path) as archive:
        return [
            Transcript(path, member.filename)
            for member in archive.infolist()
            if member.filename.lower().endswith((".json", ".jsonl"))
            and member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
            and not member.flag_bits & _ZIP_ENCRYPTED_FLAG
        ]


def _database_format(transcript: Transcript) -> TranscriptFormat | None:
    with transcript.database() as database:
        names = tables(database)
    if "cursorDiskKV" in names:
        return TranscriptFormat(cursor.AGENT, cursor.read_database)
    if opencode.recognises(names):
        return TranscriptFormat(opencode.AGENT, opencode.read)
    return None


def _text_format(transcript: Transcript) -> TranscriptFormat | None:
    start = transcript.start()
    if chatgpt.recognises_text(start):
        return TranscriptFormat(chatgpt.AGENT, chatgpt.read)
    if cursor.recognises_text(start):
        return TranscriptFormat(cursor.AGENT, cursor.read_text)
    if vscode.recognises_log(start):
        return TranscriptFormat(copilot.AGENT, vscode.read_log)
    if '{"' not in start and not start.lstrip().startswith("{"):
        return None
    members = top_level_members(start)
    if members.get("requests") == []:
        return TranscriptFormat(copilot.AGENT, vscode.read_document)
    if members.get("messages") == [] and "sessionId" in members:
        return TranscriptFormat(gemini.AGENT, gemini.read_document)
    return _json_lines_format(transcript)


def _json_lines_format(transcript: Transcript) -> TranscriptFormat | None:
    for record in map(parse_object, islice(transcript.lines(), _FIRST_LINES)):
        for recognises, found in _JSON_LINES_FORMATS:
            if recognises(record):
                return found
    return None
