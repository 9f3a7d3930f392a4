"""Blanks out what a file holds but does not say: struck-out text, tasks, asides and our own blocks.

The other lines keep their numbers.
"""

from __future__ import annotations

import re

from cyberbrain.text.markdown import fenced_lines, parse_blocks
from cyberbrain.text.markers import BLOCK_BEGIN, BLOCK_END, WRAPPER

_MANAGED = (
    (BLOCK_BEGIN, BLOCK_END),
    ("<!-- BEGIN brain.md -->", "<!-- END brain.md -->"),
    (f"<{WRAPPER}", f"</{WRAPPER}>"),
)
# Each pattern matches a code span first, so that marks within code are passed over.
_STRUCK = re.compile(
    r"(?P<code>`[^`\n]*`)|(?<!~)~~(?![~\s])(?:[^~\n]|~(?!~)|\n(?!\n)){1,2000}?~~[ \t]?"
    r"|<(?P<tag>del|s|strike)>[^<]{0,2000}</(?P=tag)>[ \t]?"
)
_ASIDE = re.compile(r"(?P<code>`[^`\n]*`)|(?<!\S)%%(?:[^%]|%(?!%))*+%%")
# What is left of a line that was struck out: its bullet, and perhaps a note on why.
_REMNANT = re.compile(r"\s*(?:[-*+]|\d+[.)]|#+)?[\s*]*(?:[(（].*[)）])?\W*")
_SEPARATOR = re.compile(r"\s*[§¶⁂※—─━═·•]+\s*")
_TASK = re.compile(r"\s*(?:[-*+]|\d+[.)])\s+\[(.)\](?:\s|$)")
_TO_DO = re.compile(r"(?i)\b(?:to-? ?dos?|tasks|backlog|roadmap)\b|待办|任务")


def without_managed(text: str) -> str:
    """Blank out the blocks that CyberBrain and BRAIN.md write into other tools' files."""
    for begin, end in _MANAGED:
        opening = re.compile(rf"(?im)^[ \t]*{re.escape(begin)}")
        closing = re.compile(rf"(?i){re.escape(end)}")
        kept = []
        position = 0
        while True:
            start = opening.search(text, position)
            stop = start and closing.search(text, start.end())
            if not start or not stop:
                break
            kept += [text[position : start.start()], _line_ends(text[start.start() : stop.end()])]
            position = stop.end()
        text = "".join([*kept, text[position:]])
    return text


def without_leftovers(markdown: str, title: str) -> str:
    """Blank out struck-out text, `%% asides %%`, separators and the tasks of to-do lists."""
    typed = markdown.split("\n")
    fenced = fenced_lines(markdown)
    prose = "\n".join("" if number in fenced else line for number, line in enumerate(typed))
    for pattern in (_ASIDE, _STRUCK):
        prose = pattern.sub(lambda found: found["code"] or _line_ends(found[0]), prose)
    lines = prose.split("\n")
    for number, line in enumerate(lines):
        if number in fenced:
            lines[number] = typed[number]
        elif _SEPARATOR.fullmatch(line):
            lines[number] = ""
    for start, end in _dropped_items(typed, lines, title):
        lines[start:end] = [""] * (end - start)
    for number, line in enumerate(lines):
        if line != typed[number] and _REMNANT.fullmatch(line):
            lines[number] = ""
    return "\n".join(lines)


def struck_text(markdown: str) -> str:
    """Return what is struck out, a paragraph for each stretch."""
    stretches = (found[0] for found in _STRUCK.finditer(markdown) if not found["code"])
    return "\n\n".join(stretches)


def _dropped_items(typed: list[str], lines: list[str], title: str) -> list[tuple[int, int]]:
    """Return the line ranges of list items that are wholly struck out, or are tasks.

    A list in which every item has the same box is a checklist, unless its heading says "To do".
    """
    if typed == lines and not any(map(_TASK.match, typed)):
        return []
    dropped = []
    open_lists: list[list[tuple[int, int]]] = []
    for token in parse_blocks("\n".join(typed)):
        if token.type == "heading_open" and token.map:
            title = typed[token.map[0]]
        elif token.type.endswith("list_open"):
            open_lists.append([])
        elif token.type == "list_item_open" and token.map:
            start, end = token.map
            open_lists[-1].append((start, end))
            if lines[start] != typed[start] and _REMNANT.fullmatch(lines[start]):
                dropped.append((start, end))
        elif token.type.endswith("list_close"):
            boxes = {span: _box(typed[span[0]]) for span in open_lists.pop()}
            states = set(boxes.values()) - {"-"}
            is_checklist = states in ({" "}, {"x"}) and not _TO_DO.search(title)
            dropped += (
                span for span, box in boxes.items() if box == "-" or (box and not is_checklist)
            )
    return dropped


def _box(line: str) -> str:
    """Return the mark in a task's box, or nothing for a line that is no task."""
    task = _TASK.match(line)
    if not task or task[1] not in " xX-/>":
        return ""
    return task[1].lower()


def _line_ends(text: str) -> str:
    return "\n" * text.count("\n")
