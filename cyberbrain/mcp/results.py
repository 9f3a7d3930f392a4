"""What the tools return.

Agents pay for a schema in every conversation, so these name only the keys that a caller needs to
go on. A result has the other keys of the command's `--json` too.
"""

from __future__ import annotations

import json
from typing import Any

from mcp.types import CallToolResult, TextContent
from typing_extensions import TypedDict  # Pydantic needs this one before Python 3.12.


class Hit(TypedDict):
    id: str
    summary: str


class Found(TypedDict):
    commit: str
    items: list[Hit]


class Whole(Hit):
    body: str


class Read(TypedDict):
    commit: str
    items: list[Whole]


class Planned(TypedDict):
    steps: list[Hit]
    cost: float
    missing: list[str]


class Proposed(TypedDict):
    id: str
    status: str
    tags_in_use: list[str]


def result(data: dict[str, Any]) -> CallToolResult:
    """The data, and for clients that only read text, the same as compact JSON."""
    text = json.dumps(data, ensure_ascii=False, separators=(",", ":"))
    return CallToolResult(content=[TextContent(type="text", text=text)], structured_content=data)


def compact(schema: Any, definitions: dict[str, Any] | None = None) -> Any:
    """A schema without references, which some hosts cannot follow, or words that say nothing."""
    definitions = schema.get("$defs", definitions)
    if "$ref" in schema:
        return compact((definitions or {})[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:  # An optional argument: leaving it out says the same as null.
        return compact(schema["anyOf"][0], definitions)
    kept = {key: schema[key] for key in ("type", "enum", "required") if key in schema}
    if "items" in schema:
        kept["items"] = compact(schema["items"], definitions)
    if members := schema.get("properties"):
        kept["properties"] = {name: compact(part, definitions) for name, part in members.items()}
    return kept
