"""Copilot in VS Code: a chat as a log of changes, or as the older single object."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from cyberbrain.hosts.places import path_of_uri
from cyberbrain.transcripts.json_values import (
    Record,
    objects_at,
    parse_object,
    string_at,
)
from cyberbrain.transcripts.messages import Conversation, Message
from cyberbrain.transcripts.readers.copilot import AGENT
from cyberbrain.transcripts.record_stream import Transcript, read_sidecar

_STATE, _SET, _APPEND, _DELETE = range(4)
_KEPT = ("requestId", "timestamp", "message", "isSystemInitiated", "confirmation", "isCanceled")
_STATE_LINE = re.compile(r'\s*\{\s*"kind"\s*:\s*0\s*,\s*"v"\s*:')
# Such as `@workspace`, which chooses who answers.
_PARTICIPANT = re.compile(r"^\s*@[\w-]+\s+(?:/\w+\s+)?")


def recognises_log(start: str) -> bool:
    return _STATE_LINE.match(start) is not None


def read_document(transcript: Transcript) -> Iterator[Message]:
    return _read(transcript, _without_responses(transcript.items("requests")))


def read_log(transcript: Transcript) -> Iterator[Message]:
    # The first line holds the whole chat so far, which can be too long to parse at once.
    requests = _without_responses(transcript.items("v", "requests", first_line_only=True))
    for change in transcript.records(islice(transcript.lines(), 1, None)):
        if change.get("kind") in (_STATE, _SET, _APPEND, _DELETE):
            _apply(change, requests)
    return _read(transcript, requests)


def _apply(change: Record, requests: list[Record]) -> None:
    """Replay a change as far as it touches what was typed."""
    kind = change["kind"]
    value = change.get("v")
    match change.get("k"):
        case _ if kind == _STATE:
            requests[:] = _without_responses(objects_at(value, "requests"))
        case ["requests"]:
            keep = change.get("i") if kind == _APPEND else 0
            if isinstance(keep, int):
                del requests[keep:]
            requests.extend(_without_responses(objects_at(value)))
        case ["requests", int(index), *path] if 0 <= index < len(requests):
            match path:
                case []:
                    requests[index : index + 1] = _without_responses(objects_at([value])) or [{}]
                case ["message", "text"]:
                    requests[index]["message"] = value
                case [str(key)] if key in _KEPT:
                    requests[index][key] = value


def _without_responses(requests: Iterable[Record]) -> list[Record]:
    """Drop the responses, which are nearly all of a chat's size."""
    return [{key: request.get(key) for key in _KEPT} for request in requests]


def _read(transcript: Transcript, requests: Iterable[Record]) -> Iterator[Message]:
    conversation = Conversation(AGENT, transcript.name, _workspace(transcript))
    for request in requests:
        if not (request.get("isSystemInitiated") or request.get("confirmation")):
            text = string_at(request, "message") or string_at(request, "message", "text")
            key = request.get("requestId")
            yield from conversation.typed(
                _PARTICIPANT.sub("", text), key, request.get("timestamp"), stamp=key
            )
        conversation.answered()
        if request.get("isCanceled"):
            conversation.interrupted()


def _workspace(transcript: Transcript) -> str | None:
    workspace = parse_object(read_sidecar(transcript.path.parent.parent / "workspace.json"))
    return path_of_uri(string_at(workspace, "folder")) or None
