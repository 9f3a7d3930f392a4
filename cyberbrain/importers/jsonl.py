"""JSON Lines: one memory a line. A JSON array of them will do too."""

from __future__ import annotations

import codecs
import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any

from cyberbrain.domain import repo_paths
from cyberbrain.domain.codec import fields_from
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import InputError, SecretError
from cyberbrain.importers.item import ImportItem, unknown_keys
from cyberbrain.secrets import refuse_secrets
from cyberbrain.text.charset import decode

# The key that marks a line of our own export. Its value is the format's number.
_MARK = "cyberbrain"

OnBadLine = Callable[[int, InputError | SecretError], None]


def render_line(memory: Memory) -> str:
    """Return the memory as a line of our own export."""
    record = memory.header()
    if memory.body:
        record["body"] = memory.body
    record[_MARK] = repo_paths.FORMAT
    return json.dumps(record, ensure_ascii=False) + "\n"


def read_lines(data: bytes, on_bad_line: OnBadLine) -> Iterator[ImportItem]:
    """Yield an item for each good record. Raises `InputError` if the whole file is unreadable."""
    data = _as_utf8(data)
    for number, record in _array(data) or enumerate(data.splitlines(), 1):
        try:
            if not isinstance(record, bytes):
                yield _item(record, number)
            elif record.strip():
                yield _item(_parse(record), number)
        except (InputError, SecretError) as error:
            on_bad_line(number, error)


def _as_utf8(data: bytes) -> bytes:
    """A UTF-8 file with some damaged lines stays as it is, so that only those are lost."""
    if not data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) and b"\0" not in data[:8]:
        verdicts = [_is_utf8(line) for line in data.splitlines() if not line.isascii()]
        if verdicts.count(True) >= verdicts.count(False):
            return data.removeprefix(codecs.BOM_UTF8)
        with suppress(InputError):
            return decode(data).encode()
        return data
    return decode(data).encode()


def _is_utf8(line: bytes) -> bool:
    try:
        line.decode()
    except UnicodeDecodeError:
        return False
    return True


def _array(data: bytes) -> list[tuple[int, Any]] | None:
    """Return the records and their line numbers, if the whole file is one JSON value."""
    first = data[:1000].lstrip().partition(b"\n")[0].strip()
    if not first.startswith(b"[") and first != b"{":
        return None
    try:
        text = data.decode()
        value = json.loads(text)
    except (ValueError, RecursionError) as error:
        if isinstance(error, json.JSONDecodeError) and first in (b"[", b"{", b"[{"):
            raise InputError(f"line {error.lineno}: {_not_json(error)}") from None
        return None
    if isinstance(value, dict):
        return [(1, value)]
    decoder = json.JSONDecoder()
    records = []
    line = 1
    counted = 0
    position = text.index("[") + 1
    for record in value:
        while text[position] in ", \t\r\n":
            position += 1
        line += text.count("\n", counted, position)
        counted = position
        records.append((line, record))
        position = decoder.raw_decode(text, position)[1]
    return records


def _parse(line: bytes) -> Any:
    try:
        # Files that were joined have a byte-order mark in the middle.
        return json.loads(line.decode().lstrip("\ufeff").rstrip(", \t"), strict=False)
    except UnicodeDecodeError:
        raise InputError("it is not UTF-8 text; save the file as UTF-8") from None
    except json.JSONDecodeError as error:
        raise InputError(_not_json(error)) from None
    except (ValueError, RecursionError):
        raise InputError("its JSON is too large or too deeply nested; simplify it") from None


def _not_json(error: json.JSONDecodeError) -> str:
    return f"it is not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno}); fix it"


def _item(record: Any, line: int) -> ImportItem:
    if not isinstance(record, dict):
        raise InputError('it is not an object such as {"summary": "..."}; make it one')
    raw = {key.strip().lower(): value for key, value in record.items() if value is not None}
    if isinstance(raw.get("summary"), list | dict):
        raise InputError("`summary` must be text")
    fields = fields_from(raw, raw.get("body") or raw.get("content") or raw.get("text"))
    if not fields.get("summary"):
        raise InputError("it has no `summary`; give it one sentence")
    chosen = fields.get("id", "")
    if chosen and chosen != raw["id"]:
        refuse_secrets(str(raw["id"]), "the id")  # Tidying an id would disguise a token.
    ignored = unknown_keys(raw, ("body", "content", "text", _MARK))
    return ImportItem(
        fields, line, chosen, keyed=bool(chosen), restored=_MARK in raw, ignored_keys=ignored
    )
