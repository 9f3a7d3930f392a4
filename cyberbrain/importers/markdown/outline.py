"""Markdown as sections of blocks, each with the text that its author typed."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from functools import cache
from textwrap import dedent
from typing import TYPE_CHECKING

from cyberbrain.importers.markdown.markup import wrappers
from cyberbrain.importers.markdown.steps import is_numbered_step, names_procedure
from cyberbrain.text.line_wrap import unwrapped

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_NUMBERED = re.compile(r"\W*\d+[.)、]")
# Bullets and numbers that people type, but Markdown does not know.
_TYPED_BULLET = re.compile(r"^([ \t]*)[•·●▪◦–][ \t]+|^([ \t]*)[•●]")
_TYPED_NUMBER = re.compile(r"^([ \t]*)(?:(\d{1,3})[、．）]|[(（](\d{1,2})[)）])[ \t]*")
# As a list of its own, such a line is not taken for the rest of the bullet above it.
_INCLUDE = re.compile(r"^(?=@[\w~./-]*\.\w+[ \t]*$)")
_ELEMENT = re.compile(r"^<([a-z][\w-]{3,})>([^<>]+)</\1>$", re.IGNORECASE)
_FILE_NAME = re.compile(r"(?i)[\w.-]*\.(?:mdc?|cursorrules)")
_MARKER = re.compile(r"[ \t]*(?:[-*+]|\d+[.)])[ \t]?")
_EMPHASIS = re.compile(
    r"(`[^`\n]*`)|(?<![/*.A-Za-z0-9])\*\*(?![\s/*.])([^*\n]{1,300})(?<![\s/])\*\*"
)


@dataclass
class MarkdownBlock:
    """`kind` is `paragraph`, `bullet_list`, `ordered_list`, `fence`, `table` and so on."""

    kind: str
    line: int
    text: str
    items: list[MarkdownBlock] = field(default_factory=list)


@dataclass
class Section:
    """`headings` lead from the title down to this section's own, which is on `line`."""

    headings: list[str]
    line: int = 0
    blocks: list[MarkdownBlock] = field(default_factory=list)
    is_leaf: bool = True

    @property
    def title(self) -> str:
        return self.headings[-1] if self.headings else ""

    @property
    def has_step_headings(self) -> bool:
        return any(block.kind == "heading" for block in self.blocks)


def outline(markdown: str, first_line: int = 1) -> list[Section]:
    """Headings such as `Step 2` do not start a section, so a procedure stays in one piece.

    A tag such as `<important>` counts as a heading over what it holds.
    """
    lines = markdown.split("\n")
    tags = wrappers(lines)
    # Unlike a tag, a comment is a block that ends with its line.
    parsed = ("<!---->" if n in tags else _standard_marker(line) for n, line in enumerate(lines))
    tokens = _parser().parse("\n".join(parsed))
    sections, levels = [Section([])], list[int]()
    step_level, outside = 7, list[tuple[list[str], list[int]]]()
    for index, token in enumerate(tokens):
        if not token.map or token.nesting < 0 or token.type in ("inline", "hr"):
            continue
        start, end = token.map
        section, kind = sections[-1], token.type.removesuffix("_open")
        if token.level == 1 and kind == "list_item":
            text = _item_text([_standard_marker(lines[start]), *lines[start + 1 : end]])
            section.blocks[-1].items.append(MarkdownBlock(kind, first_line + start, text))
        if token.level:
            continue
        block = MarkdownBlock(kind, first_line + start, "\n".join(lines[start:end]).rstrip())
        if start in tags and not section.has_step_headings:
            section.is_leaf = False
            if tags[start]:
                outside.append((section.headings, levels))
                headings = [*section.headings, tags[start]]
                levels = [0] * len(headings)
            else:
                headings, levels = outside.pop() if outside else (section.headings, levels)
            sections.append(Section(headings, block.line, is_leaf=bool(tags[start])))
            continue
        if kind != "heading":
            section.blocks.append(block)
            continue
        level, title = int(token.tag[1]), plain(tokens[index + 1].content)
        if level > step_level or _is_step(title, section):
            step_level = min(level, step_level)
            section.blocks.append(block)
            continue
        title = "" if _FILE_NAME.fullmatch(title) else title  # `# CLAUDE.md` names no topic.
        step_level, depth = 7, sum(above < level for above in levels)
        section.is_leaf = depth < len(levels)
        levels = [*levels[:depth], level]
        sections.append(Section([*section.headings[:depth], title], block.line))
    return sections


def plain(text: str) -> str:
    """On one line, without bold marks. Code and globs keep their stars."""
    line = _ELEMENT.sub(r"\1: \2", " ".join(unwrapped(text).split()))
    return _EMPHASIS.sub(lambda match: match[1] or match[2], line)


def _is_step(title: str, section: Section) -> bool:
    return is_numbered_step(title) or bool(
        _NUMBERED.match(title) and names_procedure(section.title)
    )


def _standard_marker(line: str) -> str:
    line = line.replace("\u00a0", " ")  # Text copied from a web page has no-break spaces.
    line = _TYPED_BULLET.sub(r"\1\2- ", _INCLUDE.sub("+ ", line))
    return _TYPED_NUMBER.sub(r"\1\2\3. ", line)


def _item_text(lines: list[str]) -> str:
    first = _MARKER.sub("", lines[0], count=1) if _MARKER.match(lines[0]) else lines[0]
    return "\n".join([first, dedent("\n".join(lines[1:]))]).strip()


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    # Without `reference`, a link's definition stays in the text.
    return MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
