"""What an export adds for other tools, and how an import takes it off again."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import replace

from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.memory import KINDS, Fields
from cyberbrain.importers.item import ImportItem

AGENTS_TITLE = "# AGENTS.md\n"
# Ends a Cursor rule that is one memory, however many bullets its body has.
CURSOR_MARK = "<!-- Exported from CyberBrain -->"

_UNDER = re.compile(r'Under "(.+?)": (.+)')
_LIMITS = re.compile(
    r" \((?:only in project (?P<projects>[^\s,;()]+(?:, [^\s,;()]+)*)(?:; )?)?"
    r"(?:only for agent (?P<agents>[\w.-]+(?:, [\w.-]+)*)(?:; )?)?"
    r"(?:for files (?P<paths>`[^`]+`(?:, `[^`]+`)*))?(?<!\()\)$"
)


def is_agents_export(text: str) -> bool:
    """Whether it is laid out as our `agents-md` export: bullets under the names of kinds."""
    headings = tuple(f"## {kind.capitalize()}s" for kind in KINDS)
    lines = [line for line in text.removeprefix(AGENTS_TITLE).split("\n") if line]
    if not text.startswith(AGENTS_TITLE) or not lines or lines[0] not in headings:
        return False
    return all(line in headings or line.startswith(("- ", "  ")) for line in lines)


def limits_in_words(projects: Sequence[str], agents: Sequence[str], paths: Sequence[str]) -> str:
    """Return the text that follows a summary in a format that has no fields for its scope."""
    limits = (
        ("only in project", projects),
        ("only for agent", agents),
        ("for files", [f"`{glob}`" for glob in paths]),
    )
    stated = "; ".join(f"{words} {', '.join(names)}" for words, names in limits if names)
    return f" ({stated})" if stated else ""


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
    stated = {key: names.replace("`", "") for key, names in found.groupdict().items() if names}
    limits = {key: clean_field(key, names.split(", ")) for key, names in stated.items()}
    return fields | limits | {"summary": fields["summary"][: found.start()]}
