"""Markup that reaches across Markdown's blocks: link definitions, and XML tags around rules."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cyberbrain.text.markdown import fenced_lines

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
    """Move each link's definition into the links that use it. An unused one stays as text."""
    if "]:" not in markdown:
        return markdown
    lines = markdown.split("\n")
    prose = dict(_prose_lines(markdown))
    matches = {number: _DEFINITION.fullmatch(line) for number, line in prose.items()}
    definitions = {number: found for number, found in matches.items() if found}
    targets = {found[1].lower(): found[2] for found in reversed(definitions.values())}
    used = set()
    room = _MAX_GROWTH

    def inline(link: re.Match[str]) -> str:
        nonlocal room
        label = (link[2] or link[1] or "").lower()
        if label not in targets or room < 0:
            return link[0]
        room -= len(targets[label])
        used.add((label, targets[label]))
        return f"[{link[1]}]({targets[label]})"

    for number in prose.keys() - definitions.keys():
        lines[number] = _REFERENCE.sub(inline, lines[number])
    if room < 0:
        return markdown
    for number, found in definitions.items():
        if (found[1].lower(), found[2]) in used:
            lines[number] = ""
    return "\n".join(lines)


def wrappers(markdown: str) -> dict[int, str]:
    """Find tags such as `<important>`. By line: a tag's words, or nothing where it closes."""
    found: dict[int, str] = {}
    if "</" not in markdown:
        return found
    opened: list[tuple[int, re.Match[str]]] = []
    last_data = -1
    for number, line in _prose_lines(markdown):
        tag = _TAG.fullmatch(line)
        if not tag:
            if _DATA.match(line):
                last_data = number
        elif not tag[1]:
            opened.append((number, tag))
        elif opened and opened[-1][1][2] == tag[2]:
            start, opening = opened.pop()
            if _NO_WRAPPER.fullmatch(tag[2]) or last_data > start:
                last_data = number
                while found and next(reversed(found)) > start:  # What it holds is content too.
                    found.popitem()
            else:
                name = re.sub("[_-]", " ", opening[2]) + re.sub('[="]', " ", opening[3])
                found[start] = " ".join(name.split())
                found[number] = ""
    return found


def _prose_lines(markdown: str) -> Iterator[tuple[int, str]]:
    lines = markdown.split("\n")
    # A fence right below a tag would be taken for part of an HTML block.
    untagged = "\n".join("" if _TAG.fullmatch(line) else line for line in lines)
    fenced = fenced_lines(untagged)
    return ((number, line) for number, line in enumerate(lines) if number not in fenced)
