"""Checks and tidies a memory's fields, wherever they come from: a file, a flag or a call."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from copy import copy
from datetime import date
from typing import Any

from cyberbrain.domain.memory import (
    DEFAULTS,
    KINDS,
    MAX_ID_LENGTH,
    MAX_MEMORY_BYTES,
    MAX_SUMMARY_LENGTH,
    SOURCES,
    STATUSES,
    Fields,
)
from cyberbrain.errors import InputError

_ID = re.compile(rf"[a-z0-9][a-z0-9-]{{0,{MAX_ID_LENGTH - 1}}}")
_DATE = re.compile(r"(\d{4})[-/.年]\s?(\d{1,2})[-/.月]\s?(\d{1,2})日?(?:[T ].*)?", re.DOTALL)
_COMMAS = re.compile(r"[,，、;；\n]|\s(?=#)")
_GLOB = re.compile(r"(?:\{[^{}]{0,500}\}|[^,\n])+")
_TRUE = ("true", "yes", "on", "y", "1", "是")
_FALSE = ("false", "no", "off", "n", "0", "否")


def clean_fields(raw: Mapping[str, Any]) -> Fields:
    """The same keys with typed, tidy values. None or an empty value gives the key's default.

    Raises `InputError`, which names the key but never quotes a value, as that may be a secret.
    """
    return {key: clean_field(key, value) for key, value in raw.items()}


def clean_field(key: str, value: Any) -> Any:
    if key not in _CLEANERS:
        raise InputError(f"`{key}` is not a field of a memory")
    if value is None or (isinstance(value, str) and not value.strip()):
        return copy(DEFAULTS[key])
    try:
        return _CLEANERS[key](value)
    except ValueError as error:
        raise InputError(f"`{key}` must be {error}") from None


def clean_prose(name: str, value: Any) -> str:
    """Text of any length and number of lines, tidied as a body is."""
    if value is None:
        return ""
    try:
        return _body(value)
    except ValueError as error:
        raise InputError(f"`{name}` must be {error}") from None


def _text(value: Any) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if not isinstance(value, str | int | float | date):
        raise ValueError("text")
    text = str(value)
    if "\0" in text or not (text.isascii() or _encodes(text)):
        raise ValueError("valid Unicode text with no NUL character")
    return text


def _encodes(text: str) -> bool:
    try:
        text.encode()
    except UnicodeEncodeError:
        return False
    return True


def _line(value: Any) -> str:
    return " ".join(filter(None, (line.strip() for line in _text(value).splitlines())))


def _summary(value: Any) -> str:
    summary = _line(value)
    if len(summary) > MAX_SUMMARY_LENGTH:
        raise ValueError(f"at most {MAX_SUMMARY_LENGTH} characters; put the rest in the body")
    return summary


def _body(value: Any) -> str:
    text = _text(value)
    if len(text) > MAX_MEMORY_BYTES:
        raise ValueError("under 1 MB, the limit for a memory; split it up")
    text = text.replace("\r\n", "\n").replace("\r", "\n").rstrip()
    # Blank lines go, but not the first line's indent, which may make it a code block.
    first_character = len(text) - len(text.lstrip())
    line_start = text.rfind("\n", 0, first_character) + 1
    return text[line_start:]


def _id(value: Any) -> str:
    text = _line(value).lower()
    if not _ID.fullmatch(text):
        raise ValueError(f"at most {MAX_ID_LENGTH} letters, digits and hyphens, such as use-uv")
    return text


def _one_of(choices: tuple[str, ...]) -> Callable[[Any], str]:
    def choose(value: Any) -> str:
        text = _line(value).lower()
        if text not in choices:
            raise ValueError(f"one of {', '.join(choices)}")
        return text

    return choose


def _listed(value: Any, split: Callable[[str], list[str]]) -> list[str]:
    """The distinct items of a list, or of a text that `split` makes into one."""
    if not isinstance(value, list | tuple | set):
        value = split(_text(value))
    unique: dict[str, str] = {}
    for item in value:
        if item is None:
            continue
        line = _line(item)
        if line:
            unique.setdefault(line.casefold(), line)
    return list(unique.values())


def _phrases(value: Any) -> list[str]:
    return _listed(value, _COMMAS.split)


def _names(value: Any) -> list[str]:
    """A list of names. A name holds no comma, so one inside an item separates two."""
    return _phrases(",".join(_phrases(value)))


def _tags(value: Any) -> list[str]:
    return _phrases([name.lstrip("#") for name in _names(value)])


def _globs(value: Any) -> list[str]:
    return _listed(value, _GLOB.findall)


def _lines(value: Any) -> list[str]:
    """A list whose items may hold commas."""
    return _listed(value, str.splitlines)


def _folders(value: Any) -> list[str]:
    """Folders relative to a project's root, with forward slashes and none at either end."""
    folders = []
    for folder in _globs(value):
        parts = [part for part in folder.replace("\\", "/").split("/") if part not in ("", ".")]
        if ".." in parts or folder.startswith("~") or folder[1:2] == ":":
            raise ValueError("relative to the project's root, such as packages/web")
        folders.append("/".join(parts))
    return _lines(folders)


def _flag(value: Any) -> bool:
    text = _line(value).lower()
    if text not in _TRUE + _FALSE:
        raise ValueError("true or false")
    return text in _TRUE


def _day(value: Any) -> str:
    match = _DATE.fullmatch(_line(value))
    if match:
        with suppress(ValueError):  # No such day.
            return date(*map(int, match.groups())).isoformat()
    raise ValueError("a date written as YYYY-MM-DD")


def _cost(value: Any) -> float:
    try:
        cost = float(_line(value))
    except ValueError:
        cost = -1
    if cost < 0 or not math.isfinite(cost):
        raise ValueError("a number, zero or more")
    return int(cost) if cost.is_integer() else cost


_CLEANERS: dict[str, Callable[[Any], Any]] = {
    "id": _id,
    "kind": _one_of(KINDS),
    "summary": _summary,
    "tags": _tags,
    "triggers": _phrases,
    "paths": _globs,
    "commands": _lines,
    "errors": _lines,
    "interrupt": _flag,
    "agents": _names,
    "projects": _names,
    "folders": _folders,
    "always": _flag,
    "expires": _day,
    "needs": _phrases,
    "provides": _phrases,
    "cost": _cost,
    "status": _one_of(STATUSES),
    "merged_into": _id,
    "source": _one_of(SOURCES),
    "origin": _line,
    "origin_hash": _line,
    "created": _day,
    "updated": _day,
    "body": _body,
}
