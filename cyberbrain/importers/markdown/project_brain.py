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
    """Return the page as one item; none for a draft, an archived page or an unused template."""
    header: Fields = {}
    match = _HEADER.match(text)
    if match:
        header = _read_header(match[1])
        text = text[match.end() :]
    truth, timeline = _truth_and_timeline(text)
    is_template = header.get("updated") == _TEMPLATE_DATE or _UNWRITTEN.search(truth)
    if is_template or not truth.strip() or str(header.get("status", "active")).lower() != "active":
        return []
    raw = {key: header.get(key) for key in ("title", "tags", "created", "updated")}
    if header.get("category") == "decision":
        raw["kind"] = "decision"
    body = truth
    if timeline:
        body = f"{truth.strip()}\n\n## Timeline\n\n{timeline}"
    return [ImportItem(fields_from(raw, body), keyed=True, name=source.path.stem)]


def _read_header(text: str) -> Fields:
    """Parse that tool's frontmatter, which is not YAML: it writes `tags: [#sso, a: b]`."""
    header: Fields = {}
    for key, value in _ENTRY.findall(text):
        value = value.strip()
        if key.lower() == "tags" and value.startswith("[") and value.endswith("]"):
            header["tags"] = [_unquoted(item.strip()) for item in value[1:-1].split(",")]
        else:
            header[key.lower()] = _unquoted(value)
    return header


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] == '"':
        return re.sub(r'\\(["\\])', r"\1", value[1:-1])
    return value


def _truth_and_timeline(text: str) -> tuple[str, str]:
    """Split a page at its last timeline heading with entries, as the truth may have one too."""
    start = next(filter(None, (marker.search(text) for marker in _TRUTH)), None)
    if not start:
        return text, ""
    text = text[start.end() :]
    markers = list(_TIMELINE.finditer(text))
    if not markers:
        return text, ""
    last_entry = text.rfind("\n- time:")
    with_entries = [marker for marker in markers if marker.end() <= last_entry]
    marker = (with_entries or markers)[-1]
    return text[: marker.start()], text[marker.end() :].strip()
