"""Writes a value as one line of YAML, and reads the simplest such lines back.

A YAML library takes longer over a header than an import or a review may spend on the whole memory.
Property tests check both against ruamel.yaml and PyYAML.
"""

from __future__ import annotations

import json
import re

_INDICATORS = frozenset("-?:,[]{}#&*!|>'\"%@`")
_FLOW_MARKS = re.compile(r"[,\[\]{}:?]")
_QUOTED_WITHOUT_ESCAPES = re.compile(r'"([^"\\]*)"')
# Words, numbers and dates that some YAML version would read as another type.
_NOT_TEXT = re.compile(
    r"(?i)y|n|yes|no|on|off|true|false|null|~|=|<<|[-+.]?(\d\S*|\.?inf|nan|\.\d\S*)|\d{4}-\d\d-\d\d.*"
)
# Spaces and joiners of ordinary writing, which `str.isprintable` leaves out.
_TYPOGRAPHY = dict.fromkeys(map(ord, "\xa0\u202f\u3000\u200c\u200d"))


def dump_value(value: object, *, in_list: bool = False) -> str:
    """The YAML for a text, number, flag or list of them. Text is quoted only if it must be."""
    if isinstance(value, list | tuple):
        return f"[{', '.join(dump_value(item, in_list=True) for item in value)}]"
    if value is None:
        return '""'
    if not isinstance(value, str):
        return json.dumps(value)
    if value and is_plain(value, in_list=in_list) and not _NOT_TEXT.fullmatch(value):
        return value
    escaped = value.replace("\\", "\\\\").replace('"', '\\"')
    if not _is_printable(escaped):
        escaped = "".join(map(_escape, escaped))
    return f'"{escaped}"'


def load_simple(line: str) -> str | list[str] | None:
    """The text or list of texts on a line, or None if it takes a YAML parser to tell."""
    if not (line.startswith("[") and line.endswith("]")):
        return _simple_text(line, in_list=False)
    items = [_simple_text(item, in_list=True) for item in line[1:-1].split(", ")]
    texts = [item for item in items if item]
    return texts if len(texts) == len(items) else None


def _simple_text(written: str, *, in_list: bool) -> str | None:
    if is_plain(written, in_list=in_list):
        return None if written in ("~", "null") else written
    quoted = _QUOTED_WITHOUT_ESCAPES.fullmatch(written)
    if quoted and _is_printable(written):
        return quoted[1]
    return None


def is_plain(text: str, *, in_list: bool = False) -> bool:
    """Whether YAML takes every character of the text literally when it has no quotes."""
    return (
        text[:1] not in _INDICATORS
        and text == text.strip()
        and _is_printable(text)
        and not (": " in text or " #" in text or text.endswith(":"))
        and not (in_list and _FLOW_MARKS.search(text))
    )


def _is_printable(text: str) -> bool:
    return text.isprintable() or text.translate(_TYPOGRAPHY).isprintable()


def _escape(char: str) -> str:
    # Always by number: a tab written by letter after `D:` would read back as a Windows path.
    if _is_printable(char):
        return char
    if ord(char) <= 0xFFFF:
        return f"\\u{ord(char):04x}"
    return f"\\U{ord(char):08x}"
