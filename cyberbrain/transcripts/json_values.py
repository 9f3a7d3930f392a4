"""Reads values out of parsed records. No host promises its format, so no shape is trusted."""

from __future__ import annotations

import json
from typing import Any

Record = dict[str, Any]

_DECODER = json.JSONDecoder(strict=False)


def parse_object(text: object) -> Record:
    """Parse a JSON object. Anything else gives an empty one."""
    if isinstance(text, bytes):
        text = text.decode("utf-8", "replace")
    if not isinstance(text, str):
        return {}
    try:
        value = _DECODER.decode(text)
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def value_at(value: object, *keys: str) -> Any:
    """Return the value under these nested keys, or None."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def string_at(value: object, *keys: str) -> str:
    """Return the string under these nested keys, or an empty one."""
    # This runs several times a record, so it saves the call to `value_at`.
    for key in keys:
        if not isinstance(value, dict):
            return ""
        value = value.get(key)
    return value if isinstance(value, str) else ""


def objects_at(value: object, *keys: str) -> list[Record]:
    """Return the objects in the list under these nested keys."""
    found = value_at(value, *keys)
    if not isinstance(found, list):
        return []
    return [item for item in found if isinstance(item, dict)]


def texts(content: object) -> list[str]:
    """Return the texts in a message's content: a string, a block, or a list of either."""
    blocks = content if isinstance(content, list) else [content]
    found = []
    for block in blocks:
        text = block.get("text") if isinstance(block, dict) else block
        if text and isinstance(text, str):
            found.append(text)
    return found


def text_of(content: object) -> str:
    return "\n".join(texts(content))
