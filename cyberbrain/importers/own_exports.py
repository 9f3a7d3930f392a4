"""What an export adds for other tools, and how an import takes it off again."""

from __future__ import annotations

import re
from collections.abc import Collection
from dataclasses import replace

from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.memory import KINDS, Fields, Memory
from cyberbrain.importers.item import ImportItem

AGENTS_TITLE = "# AGENTS.md\n"
# Ends a Cursor rule that is one memory, however many bullets its body has.
CURSOR_MARK = "<!-- Exported from CyberBrain -->"

_UNDER = re.compile(r'Under "(.+?)": (.+)')
# Each field that an export may put into words: the words, and the pattern of one value.
_CODE = "(?:`[^`]+`|`` .+? ``)"
_WORDED = {
    "projects": ("only in project", r"[^\s,;()]+"),
    "agents": ("only for agent", r"[\w.-]+"),
    "folders": ("only in folder", _CODE),
    "paths": ("for files", _CODE),
    "commands": ("when running", _CODE),
    "errors": ("on the error", _CODE),
}
_INTERRUPT = "stop and check this first"
_EACH_LIMIT = "".join(
    rf"(?:{words} (?P<{key}>{value}(?:, {value})*)(?:; )?)?"
    for key, (words, value) in _WORDED.items()
)
_LIMITS = re.compile(rf" \({_EACH_LIMIT}(?P<interrupt>{_INTERRUPT})?(?<!\()\)$")


def kind_heading(kind: str) -> str:
    """Return the heading of a kind's section in the `agents-md` export."""
    return f"{kind.capitalize()}s"


def is_agents_export(text: str) -> bool:
    """Whether it is laid out as our `agents-md` export: bullets under the names of kinds."""
    headings = tuple(f"## {kind_heading(kind)}" for kind in KINDS)
    title, *rest = (line.rstrip() for line in text.split("\n"))
    lines = list(filter(None, rest))
    if title != AGENTS_TITLE.rstrip() or not lines or lines[0] not in headings:
        return False
    return all(line in headings or line.startswith(("- ", "  ")) for line in lines)


def limits_in_words(memory: Memory, leaving_out: Collection[str]) -> str:
    """Put a memory's scope and cues into words, for a format that has no fields for them."""
    parts = []
    for key, (words, pattern) in _WORDED.items():
        values = getattr(memory, key)
        if pattern == _CODE:
            values = [_code_span(value) for value in values]
        if values and key not in leaving_out:
            parts.append(f"{words} {', '.join(values)}")
    if memory.interrupt:
        parts.append(_INTERRUPT)
    if not parts:
        return ""
    return f" ({'; '.join(parts)})"


def _code_span(text: str) -> str:
    if "`" in text:
        return f"`` {text} ``"
    return f"`{text}`"


def as_before_export(item: ImportItem) -> ImportItem:
    """Move the heading and limits that an export wrote into the summary back to their fields."""
    fields = _without_limits(item.fields)
    found = _UNDER.fullmatch(fields.get("summary", ""))
    if found:
        return replace(item, fields=fields | {"summary": found[2]}, anchor=found[1])
    return replace(item, fields=fields)


def _without_limits(fields: Fields) -> Fields:
    found = _LIMITS.search(fields.get("summary", ""))
    if not found:
        return fields
    limits = {key: clean_field(key, _values(found[key])) for key in _WORDED if found[key]}
    if found["interrupt"]:
        limits["interrupt"] = True
    return fields | limits | {"summary": fields["summary"][: found.start()]}


def _values(listed: str) -> list[str]:
    spans = re.findall("`` (.+?) ``|`([^`]+)`", listed)
    return [doubled or single for doubled, single in spans] or listed.split(", ")
