"""A tool's JSON schemas, made from its type hints, and the check of a call against them."""

from __future__ import annotations

import inspect
import json
from collections.abc import Callable
from contextlib import suppress
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

from cyberbrain.errors import InputError
from cyberbrain.mcp.jsonrpc import Json

# The server fills this parameter in; it is not part of a tool's schema.
CALLER = "caller"
# Gemini CLI adds this to every tool's schema for its own scheduling, and then passes it on.
_HOST_ARGUMENTS = {"wait_for_previous"}
_JSON_TYPES = {str: "string", int: "integer", float: "number", bool: "boolean"}


def input_schema(tool: Callable[..., object]) -> Json:
    """Return the schema of a function's arguments. Those with a default are optional."""
    hints = get_type_hints(tool)
    properties = {}
    required = []
    for name, parameter in inspect.signature(tool).parameters.items():
        if name == CALLER:
            continue
        properties[name] = schema_of(hints[name])
        if parameter.default is parameter.empty:
            required.append(name)
    schema: Json = {"type": "object", "properties": properties}
    if required:
        schema["required"] = required
    return schema


def schema_of(hint: Any) -> Json:
    """Return a schema with no references or unions, which some hosts cannot follow."""
    origin = get_origin(hint)
    if origin in (Union, UnionType):  # `X | None`: leaving it out says the same as null.
        return schema_of(get_args(hint)[0])
    if origin is Literal:
        return {"type": "string", "enum": list(get_args(hint))}
    if origin is list:
        return {"type": "array", "items": schema_of(get_args(hint)[0])}
    if is_typeddict(hint):
        properties = {name: schema_of(part) for name, part in get_type_hints(hint).items()}
        return {"type": "object", "required": list(properties), "properties": properties}
    return {"type": _JSON_TYPES[hint]}


def checked_arguments(tool: str, schema: Json, given: Json) -> Json:
    """Return the arguments to call the tool with. Raises `InputError`, quoting no value.

    A blank optional argument is left out, since some models fill in every one. An unknown
    argument is refused, or a misnamed scope would mean everywhere.
    """
    properties = schema["properties"]
    unknown = sorted(given.keys() - properties.keys() - _HOST_ARGUMENTS)
    if unknown:
        raise InputError(f"{tool} takes {', '.join(properties)}, but not {', '.join(unknown)}.")
    arguments = {}
    for name, expected in properties.items():
        value = _unquoted(given.get(name), expected)
        if name not in schema.get("required", ()) and _is_blank(value):
            continue
        if not _fits(value, expected):
            raise InputError(f"{tool} needs `{name}` to be {_describe(expected)}.")
        if expected["type"] == "integer":
            value = int(value)  # It may have come as 5.0.
        arguments[name] = value
    return arguments


def _unquoted(value: Any, expected: Json) -> Any:
    """Parse a number or a list that the model sent as a string."""
    if isinstance(value, str) and expected["type"] != "string":
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return value


def _is_blank(value: object) -> bool:
    if isinstance(value, list):
        return all(map(_is_blank, value))
    if isinstance(value, str):
        return not value.strip()
    return not value


def _fits(value: object, expected: Json) -> bool:
    if "enum" in expected:
        return value in expected["enum"]
    match expected["type"]:
        case "array":
            return isinstance(value, list) and all(_fits(item, expected["items"]) for item in value)
        case "integer":
            return type(value) is int or (type(value) is float and value.is_integer())
        case "boolean":
            return isinstance(value, bool)
        case "number":
            return type(value) in (int, float)
    return isinstance(value, str)


def _describe(expected: Json) -> str:
    if "enum" in expected:
        return f"one of {', '.join(expected['enum'])}"
    words = {
        "array": "a list of strings",
        "integer": "a whole number",
        "number": "a number",
        "boolean": "true or false",
    }
    return words.get(expected["type"], "a string")
