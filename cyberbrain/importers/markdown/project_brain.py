"""Pages of a BRAIN.md project brain: the current truth, with its timeline below."""

from __future__ import annotations

import re

from cyberbrain.domain.codec import fields_from
from cyberbrain.domain.memory import Fields
from cyberbrain.importers.item import ImportItem
from cyberbrain.importers.source_file import SourceFile

_HEADER = re.compile(r"(?s)\s*+---[ \t]*\n(.*?)\n---[ \t]*(?:\n|\Z)")
_ENTRY = re.compile(r'(?m)^(\w+):[ \t]*("(?:[^"\\]|\\.)*+"(?=[ \t]*$)|.*)')
_TRUTH = (re.compile(r"<!-- compiled_truth -->"), re.compile(r"(?m)^## compiled_truth[ \t]*$"))
_TIMELINE = re.compile(r"(?m)^(?:## [Tt]imeline|<!-- timeline -->)[ \t]*$")
_UNWRITTEN = re.compile(r"(?m)\A\s*+<current best understanding|\|[ \t]*placeholder[ \t]*\|")
_TEMPLATE_DATE = "2026-06-22T00:00:00"


def read_page(source: SourceFile, text: str) -> list[ImportItem]:
    """Drafts, archived pages and untouched templates give nothing."""
    match = _HEADER.match(text)
    header, rest = (_read_header(match[1]), text[match.end() :]) if match else ({}, text)
    truth, timeline = _parts(rest)
    is_template = header.get("updated") == _TEMPLATE_DATE or _UNWRITTEN.search(truth)
    if is_template or not truth.strip() or str(header.get("status", "active")).lower() != "active":
        return []
    raw = {key: header.get(key) for key in ("title", "tags", "created", "updated")}
    raw["kind"] = "decision" if header.get("category") == "decision" else "fact"
    body = f"{truth.strip()}\n\n## Timeline\n\n{timeline}" if timeline else truth
    return [ImportItem(fields_from(raw, body), keyed=True, name=source.path.stem)]


def _read_header(text: str) -> Fields:
    """That tool's frontmatter only looks like YAML: `tags: [#sso, a: b]` is one of its lines."""
    header: Fields = {}
    for key, value in _ENTRY.findall(text):
        value = value.strip()
        is_list = key.lower() == "tags" and value.startswith("[") and value.endswith("]")
        items = [_unquoted(item.strip()) for item in value[1:-1].split(",")]
        header[key.lower()] = items if is_list else _unquoted(value)
    return header


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] == '"':
        return re.sub(r'\\(["\\])', r"\1", value[1:-1])
    return value


def _parts(text: str) -> tuple[str, str]:
    """The truth may have a `## Timeline` of its own; the real one is the last with entries."""
    start = next(filter(None, (marker.search(text) for marker in _TRUTH)), None)
    if not start:
        return text, ""
    text = text[start.end() :]
    markers = list(_TIMELINE.finditer(text))
    last_entry = text.rfind("\n- time:")
    marker = ([m for m in markers if m.end() <= last_entry] or markers or [start])[-1]
    return (text[: marker.start()], text[marker.end() :].strip()) if markers else (text, "")
