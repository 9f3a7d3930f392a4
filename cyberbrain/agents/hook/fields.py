"""The fields of a hook's JSON input, whatever names and types a host gives them."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any


def parse_fields(data: bytes) -> dict[str, Any]:
    """Return the input as an object. What is not one gives an empty object."""
    return _as_object(data.decode(json.detect_encoding(data), "replace"))


def text_in(fields: dict[str, Any], *keys: str) -> str:
    """Return the first of these fields that holds any text."""
    for key in keys:
        value = fields.get(key)
        if value and isinstance(value, str):
            return value
    return ""


def session_id(fields: dict[str, Any]) -> str:
    return text_in(fields, "conversation_id", "session_id", "sessionId")


def working_folder(fields: dict[str, Any]) -> Path:
    roots = fields.get("workspace_roots")
    root = roots[0] if isinstance(roots, list) and roots and isinstance(roots[0], str) else ""
    if root[:1] == "/" and root[2:3] == ":":
        root = root[1:]  # Cursor spells a Windows folder `/c:/work`.
    return Path(root or text_in(fields, "cwd") or ".").absolute()


def tool_arguments(fields: dict[str, Any]) -> dict[str, Any]:
    """Return a tool's arguments. Those that are plain text, such as a patch, are its `input`."""
    arguments = fields.get("tool_input") or fields.get("toolArgs") or fields
    return _as_object(arguments) or {"input": arguments}


def _as_object(value: Any) -> dict[str, Any]:
    if isinstance(value, str):
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return {}
    return value if isinstance(value, dict) else {}
