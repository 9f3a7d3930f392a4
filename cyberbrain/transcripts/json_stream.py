"""Reads one large JSON document in bounded memory."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from typing import IO, Any

import ijson

# What a damaged or cut-off document raises. Its text quotes the document, so it is never shown.
DAMAGED = (ijson.JSONError, ValueError)

_ESCAPED_PAIR_LENGTH = len(r"\ud83d\ude00")
# JavaScript writes one of these where it has cut an emoji in two, and ijson cannot decode it.
_LONE_LOW_SURROGATE = re.compile(r"\\ud[c-f]..(?<!\\ud[89ab]..\\ud...)(?<!\\\\ud...)")


def list_items(stream: IO[str], *keys: str, first_line_only: bool = False) -> Iterator[Any]:
    """Yield the items of the list under these nested keys. Raises one of `DAMAGED`."""
    source = _Utf8Source(stream, first_line_only=first_line_only)
    items: Iterator[Any] = ijson.items(source, ".".join((*keys, "item")))
    return items


def top_level_members(start: str) -> dict[str, Any]:
    """Return the members in the start of a JSON object. A list is [], and an object None."""
    members: dict[str, Any] = {}
    depth = 0
    key = ""
    with suppress(*DAMAGED):
        for event, value in ijson.basic_parse(start.encode(), buf_size=1024):
            if depth == 1 and event == "map_key":
                key = value
            elif depth == 1 and event != "end_map":
                members[key] = [] if event == "start_array" else value
            if event in ("start_map", "start_array"):
                depth += 1
            elif event in ("end_map", "end_array"):
                depth -= 1
    return members


class _Utf8Source:
    """A text stream as the bytes that ijson reads."""

    def __init__(self, stream: IO[str], *, first_line_only: bool) -> None:
        self._read = stream.readline if first_line_only else stream.read
        self._first_line_only = first_line_only
        self._is_done = False

    def read(self, size: int) -> bytes:
        if self._is_done:
            return b""
        pieces = [self._read(size)]
        # Never stop inside an escape, which the pattern must see whole.
        while "\\" in pieces[-1][-_ESCAPED_PAIR_LENGTH:] and not pieces[-1].endswith("\n"):
            pieces.append(self._read(256))
        text = "".join(pieces)
        if _is_runaway_nesting(text):
            raise ValueError("nested too deeply")
        self._is_done = self._first_line_only and text.endswith("\n")
        return _LONE_LOW_SURROGATE.sub("?", text).encode()


def _is_runaway_nesting(text: str) -> bool:
    """Detect text that only opens brackets: ijson's memory grows with the square of the depth."""
    opened = text.count("[") + text.count("{") - text.count("]") - text.count("}")
    # Colour codes are the densest unclosed brackets in real text, at one in eight characters.
    return opened > max(1000, len(text) // 7)
