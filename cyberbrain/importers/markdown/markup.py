"""Markup that reaches across Markdown's blocks: link definitions, and XML tags around rules."""

from __future__ import annotations

import re
from collections.abc import Iterator

FENCE = re.compile(r"\s*(?:```|~~~)")
_DEFINITION = re.compile(r" {0,3}\[([^\]^\n]{1,100})\]:[ \t]*<?([^\s<>]+)>?[ \t]*")
_REFERENCE = re.compile(
    r"`[^`]*`|(?<![A-Za-z0-9_\]])\[([^\[\]]{1,200})\](?:\[([^\[\]]{0,100})\]|(?![(:]))"
)
_MAX_GROWTH = 100_000
_TAG = re.compile(r"<(/?)([A-Za-z][\w-]*)((?: [^<>]{1,200})?)>[ \t]*")
# A line of XML or YAML: the tag around it is part of a snippet.
_DATA = re.compile(r"\s*(?:<(?!!--)|[a-z_]+:(?:\s|$))")
# Real HTML, and tags around something that is quoted or has an order, are content.
_NO_WRAPPER = re.compile(
    r"(?i)div|p|span|details|summary|table|t[rdh]|thead|tbody|[uod]l|li|pre|code|a|center|picture"
    r"|h\d|script|style|svg|.*(?:example|template|step|output|input).*"
)


def with_links_inline(markdown: str) -> str:
    """Each link takes its address along. A definition that no link uses stays as text."""
    lines = markdown.split("\n")
    prose = dict(_outside_code(lines))
    defined = {n: found for n, line in prose.items() if (found := _DEFINITION.fullmatch(line))}
    targets = {found[1].lower(): found[2] for found in reversed(defined.values())}
    used, room = set(), _MAX_GROWTH

    def inline(link: re.Match[str]) -> str:
        nonlocal room
        if (label := (link[2] or link[1] or "").lower()) not in targets or room < 0:
            return link[0]
        room -= len(targets[label])
        used.add((label, targets[label]))
        return f"[{link[1]}]({targets[label]})"

    for n in prose.keys() - defined.keys() if defined else ():
        lines[n] = _REFERENCE.sub(inline, lines[n])
    for n, found in defined.items():
        if (found[1].lower(), found[2]) in used:
            lines[n] = ""
    return markdown if room < 0 else "\n".join(lines)


def wrappers(lines: list[str]) -> dict[int, str]:
    """By line: the words of a tag such as `<important>`, and nothing where that tag closes."""
    found: dict[int, str] = {}
    opened: list[tuple[int, re.Match[str]]] = []
    last_data = -1
    for n, line in _outside_code(lines):
        if not (tag := _TAG.fullmatch(line)):
            last_data = n if _DATA.match(line) else last_data
            continue
        if not tag[1]:
            opened.append((n, tag))
        elif opened and opened[-1][1][2] == tag[2]:
            start, opening = opened.pop()
            if _NO_WRAPPER.fullmatch(tag[2]) or last_data > start:
                last_data = n
                while found and next(reversed(found)) > start:  # What it holds is content too.
                    found.popitem()
            else:
                name = re.sub("[_-]", " ", opening[2]) + re.sub('[="]', " ", opening[3])
                found |= {start: " ".join(name.split()), n: ""}
    return found


def _outside_code(lines: list[str]) -> Iterator[tuple[int, str]]:
    is_code = False
    for n, line in enumerate(lines):
        if FENCE.match(line):
            is_code = not is_code
        elif not is_code:
            yield n, line
