"""The plain subset of YAML that we write, and read without a YAML library.

A library takes milliseconds a file, which an import of 100,000 cannot afford. Property tests
check both directions against ruamel.yaml and PyYAML.
"""

from __future__ import annotations

import json
import re

_INDICATORS = frozenset("-?:,[]{}#&*!|>'\"%@`")
_FLOW_MARKS = re.compile(r"[,\[\]{}:?]")
# Words and numbers that some YAML version would read as another type.
_TYPED = re.compile(
    r"(?i)y|n|yes|no|on|off|true|false|null|~|=|<<|[-+.]?(\d\S*|\.?inf|nan|\.\d\S*)"
)
# Spaces and joiners of ordinary writing, which `str.isprintable` leaves out.
_TYPOGRAPHY = dict.fromkeys(map(ord, "\xa0\u202f\u3000\u200c\u200d"))
_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_QUOTED = r'"(?:[^"\\]|\\["\\nt])*+"'
_QUOTED_VALUE = re.compile(_QUOTED)
_ITEM = re.compile(rf'{_QUOTED}|[^", ][^",]*+')


def dump_value(value: object, *, is_date: bool = False) -> str:
    if isinstance(value, list | tuple):
        return f"[{', '.join(_dump_text(item, in_list=True) for item in value)}]"
    if isinstance(value, str):
        return value if is_date else _dump_text(value, in_list=False)
    return '""' if value is None else json.dumps(value)


def load_value(text: str) -> str | list[str] | None:
    """The value of a one-line entry, or None if that takes a real YAML parser."""
    if not (text.startswith("[") and text.endswith("]")):
        return _load_text(text, in_list=False)
    parts = _ITEM.findall(text[1:-1])
    items = [item for part in parts if (item := _load_text(part, in_list=True)) is not None]
    return items if len(items) == len(parts) and ", ".join(parts) == text[1:-1] else None


def _is_legible(text: str) -> bool:
    return text.isprintable() or text.translate(_TYPOGRAPHY).isprintable()


def _is_plain(text: str, in_list: bool) -> bool:
    return (
        text[:1] not in _INDICATORS
        and text == text.strip()
        and _is_legible(text)
        and not (": " in text or " #" in text or text.endswith(":"))
        and not (in_list and _FLOW_MARKS.search(text))
    )


def _dump_text(text: str, *, in_list: bool) -> str:
    if text and _is_plain(text, in_list) and not (_TYPED.fullmatch(text) or _DAY.match(text)):
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return quoted if _is_legible(quoted) else "".join(map(_escape, quoted))


def _escape(char: str) -> str:
    if _is_legible(char):
        return char
    return f"\\u{ord(char):04x}" if ord(char) <= 0xFFFF else f"\\U{ord(char):08x}"


def _load_text(text: str, *, in_list: bool) -> str | None:
    if _is_plain(text, in_list):
        return text
    if _is_legible(text) and _QUOTED_VALUE.fullmatch(text):
        return str(json.loads(text))
    return None
