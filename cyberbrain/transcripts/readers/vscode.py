"""Copilot in VS Code: a chat as a log of changes, or as the older single object."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from cyberbrain.hosts.places import path_of_uri
from cyberbrain.transcripts.messages import Conversation, Message
from cyberbrain.transcripts.readers.copilot import AGENT
from cyberbrain.transcripts.record_stream import (
    Record,
    Transcript,
    objects,
    parse_object,
    read_beside,
    string,
)

_STATE, _SET, _APPEND, _DELETE = range(4)
_KEPT = ("requestId", "timestamp", "message", "isSystemInitiated", "confirmation", "isCanceled")
_STATE_LINE = re.compile(r'\s*\{\s*"kind"\s*:\s*0\s*,\s*"v"\s*:')
# Such as `@workspace`, which chooses who answers.
_PARTICIPANT = re.compile(r"^\s*@[\w-]+\s+(?:/\w+\s+)?")


def recognises_log(start: str) -> bool:
    return _STATE_LINE.match(start) is not None


def read_document(transcript: Transcript) -> Iterator[Message]:
    return _read(transcript, _slim(transcript.items("requests")))


def read_log(transcript: Transcript) -> Iterator[Message]:
    # The first line holds the whole chat so far, which can be too long to parse at once.
    requests = _slim(transcript.items("v", "requests", first_line_only=True))
    for change in transcript.records(islice(transcript.lines(), 1, None)):
        if change.get("kind") in (_STATE, _SET, _APPEND, _DELETE):
            _apply(change, requests)
    return _read(transcript, requests)


def _apply(change: Record, requests: list[Record]) -> None:
    """Replay a change as far as it touches what was typed."""
    kind, value = change["kind"], change.get("v")
    match change.get("k"):
        case _ if kind == _STATE:
            requests[:] = _slim(objects(value, "requests"))
        case ["requests"]:
            length = change.get("i") if kind == _APPEND else 0
            requests[length if isinstance(length, int) else len(requests) :] = _slim(objects(value))
        case ["requests", int(index), *path] if 0 <= index < len(requests):
            match path:
                case []:
                    requests[index : index + 1] = _slim(objects([value])) or [{}]
                case ["message", "text"]:
                    requests[index]["message"] = value
                case [str(key)] if key in _KEPT:
                    requests[index][key] = value


def _slim(requests: Iterable[Record]) -> list[Record]:
    """Responses are nearly all of a chat's size."""
    return [{key: request.get(key) for key in _KEPT} for request in requests]


def _read(transcript: Transcript, requests: Iterable[Record]) -> Iterator[Message]:
    talk = Conversation(AGENT, transcript.name, _workspace(transcript))
    for request in requests:
        if not (request.get("isSystemInitiated") or request.get("confirmation")):
            text = string(request, "message") or string(request, "message", "text")
            key = request.get("requestId")
            yield from talk.typed(
                _PARTICIPANT.sub("", text), key, request.get("timestamp"), stamp=key
            )
        talk.answered()
        if request.get("isCanceled"):
            talk.interrupted()


def _workspace(transcript: Transcript) -> str | None:
    workspace = parse_object(read_beside(transcript.path.parent.parent / "workspace.json"))
    return path_of_uri(string(workspace, "folder")) or None
