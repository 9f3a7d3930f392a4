"""Markdown as sections of blocks, each with the text that its author typed."""

from __future__ import annotations

import re
from dataclasses import dataclass, field, replace
from functools import cached_property
from textwrap import dedent, indent

from cyberbrain.importers.markdown.headings import names_procedure
from cyberbrain.importers.markdown.markup import wrappers
from cyberbrain.importers.markdown.statements import COLONS, is_numbered_step
from cyberbrain.text.line_wrap import unwrapped
from cyberbrain.text.markdown import parse_blocks

_NO_HEADING = 7  # Deeper than any level of heading.
_NUMBERED = re.compile(r"\W*\d+[.)、]")
# Bullets and numbers that people type, but Markdown does not know.
_TYPED_BULLET = re.compile(r"^([ \t]*)[•·●▪◦–][ \t]+|^([ \t]*)[•●]")
_TYPED_NUMBER = re.compile(r"^([ \t]*)(?:(\d{1,3})[、．）]|[(（](\d{1,2})[)）])[ \t]*")
# As a list of its own, such a line is not taken for the rest of the bullet above it.
_INCLUDE = re.compile(r"^(?=@[\w~./-]*\.\w+[ \t]*$)")
_ELEMENT = re.compile(r"^<([a-z][\w-]{3,})>([^<>]+)</\1>$", re.IGNORECASE)
_FILE_NAME = re.compile(r"(?i)[\w.-]*\.(?:mdc?|cursorrules)")
_MARKER = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)])[ \t]?(?:[ \t]*\[[ xX]\][ \t]+)?")
_EMPHASIS = re.compile(
    r"(`[^`\n]*`)|(?<![/*.A-Za-z0-9])\*\*(?![\s/*.])([^*\n]{1,300})(?<![\s/])\*\*"
)
_QUOTE_MARK = re.compile(r"(?m)^ {0,3}> ?")
_CALLOUT = re.compile(r"^\[!(\w+)\][+-]?[ \t]*(.*)\n?")


@dataclass(frozen=True)
class MarkdownBlock:
    """`kind` is `paragraph`, `bullet_list`, `list_item`, `fence`, `table` and so on."""

    kind: str
    line: int
    text: str
    items: list[MarkdownBlock] = field(default_factory=list)
    content: str = ""  # Of a heading or code: the text without its marks.
    language: str = ""  # Of a fence.
    level: int = 0  # Of a heading.
    # Of a paragraph: it is one of several lines with no bullets; it is the subject of a list.
    is_listed: bool = False
    introduces_list: bool = False
    parts: tuple[str, ...] = ()  # Of an item that was joined from several: the text of each.

    @property
    def is_paragraph(self) -> bool:
        return self.kind == "paragraph"

    @property
    def is_list(self) -> bool:
        return self.kind in ("bullet_list", "ordered_list")

    @property
    def is_code(self) -> bool:
        return self.kind in ("fence", "code_block")

    @cached_property
    def plain(self) -> str:
        return plain(self.text)

    @cached_property
    def head(self) -> str:
        """An item's first paragraph; with the rest, if that is only a label."""
        if "\n" not in self.text:
            return self.plain
        first = (self.children() or [self])[0].plain
        if first.endswith(COLONS):
            return self.plain
        return first

    def children(self) -> list[MarkdownBlock]:
        """Return the blocks within a list's item."""
        return blocks_of(self.text, self.line)

    @property
    def typed(self) -> str:
        """Its text, with a paragraph for each item that it was joined from."""
        return "\n\n".join(self.parts) or self.text

    def extended(self, gap: str, text: str) -> MarkdownBlock:
        return replace(self, text=self.text + gap + text, parts=(self.typed, text))

    def with_items(self, items: list[MarkdownBlock]) -> MarkdownBlock:
        """Return this list with only these items."""
        text = "\n".join("- " + indent(item.text, "  ").lstrip() for item in items)
        return replace(self, text=text, items=items)


@dataclass
class Section:
    """`headings` lead from the title down to this section's own, which is on `line`."""

    headings: list[str]
    line: int = 0
    blocks: list[MarkdownBlock] = field(default_factory=list)
    is_leaf: bool = True
    # The level of each heading. Those above an XML tag have 0, so that none within it ends them.
    levels: list[int] = field(default_factory=list)
    subtitles: list[str] = field(default_factory=list)  # Of the sections just below it.

    @property
    def title(self) -> str:
        return self.headings[-1] if self.headings else ""

    @property
    def has_step_headings(self) -> bool:
        return any(block.kind == "heading" for block in self.blocks)


def outline(markdown: str, first_line: int = 1) -> list[Section]:
    """Cut Markdown into sections at its headings.

    Headings such as `Step 2` do not start a section, so a procedure stays in one piece. A tag
    such as `<important>` counts as a heading over what it holds.
    """
    tags = wrappers(markdown)
    sections = [Section([])]
    outside_tags: list[Section] = []
    step_level = _NO_HEADING
    for block in blocks_of(markdown, first_line, frozenset(tags)):
        section = sections[-1]
        tag = tags.get(block.line - first_line)
        if tag is not None and step_level == _NO_HEADING:
            section.is_leaf = False
            sections.append(_section_at_tag(tag, block.line, section, outside_tags))
        elif block.kind != "heading":
            section.blocks.append(_unquoted(block, section.blocks))
        elif block.level > step_level or _is_step(plain(block.content), section):
            step_level = min(block.level, step_level)
            section.blocks.append(block)
        else:
            step_level = _NO_HEADING
            sections.append(_section_at_heading(block, section))
    latest: dict[tuple[str, ...], Section] = {}
    for section in sections:
        parent = latest.get(tuple(section.headings[:-1]))
        if parent and section.title:
            parent.subtitles.append(section.title)
        latest[tuple(section.headings)] = section
    return sections


def blocks_of(
    markdown: str, first_line: int, tag_lines: frozenset[int] = frozenset()
) -> list[MarkdownBlock]:
    """Return the top-level blocks, and the items of each list."""
    lines = markdown.split("\n")
    standard = [_with_standard_marker(line) for line in lines]
    for number in tag_lines:
        standard[number] = "<!---->"  # Unlike a tag, a comment is a block that ends with its line.
    blocks: list[MarkdownBlock] = []
    tokens = parse_blocks("\n".join(standard))
    for index, token in enumerate(tokens):
        if not token.map or token.type in ("inline", "hr"):
            continue
        start, end = token.map
        kind = token.type.removesuffix("_open")
        if token.level == 1 and kind == "list_item":
            below = dedent("\n".join(lines[start + 1 : end]))
            text = f"{_MARKER.sub('', standard[start])}\n{below}".strip()
            blocks[-1].items.append(MarkdownBlock(kind, first_line + start, text))
        elif token.level == 0:
            block = MarkdownBlock(kind, first_line + start, "\n".join(lines[start:end]).rstrip())
            if kind == "heading":
                block = replace(block, content=tokens[index + 1].content, level=int(token.tag[1]))
            elif block.is_code:
                block = replace(block, content=token.content, language=token.info.strip())
            blocks.append(block)
    return blocks


def plain(text: str) -> str:
    """Return the text on one line, without bold marks. Code and globs keep their stars."""
    line = _ELEMENT.sub(r"\1: \2", " ".join(unwrapped(text).split()))
    return _EMPHASIS.sub(lambda match: match[1] or match[2], line)


def without_callout(quotation: str) -> str:
    """Return a quotation's text, with a callout's mark as a label such as `Warning: `."""
    text = _QUOTE_MARK.sub("", quotation)
    return _CALLOUT.sub(lambda mark: f"{mark[2].strip() or mark[1].capitalize()}: ", text)


def _section_at_heading(heading: MarkdownBlock, above: Section) -> Section:
    title = plain(heading.content)
    if _FILE_NAME.fullmatch(title):
        title = ""  # `# CLAUDE.md` names no topic.
    depth = sum(level < heading.level for level in above.levels)
    above.is_leaf = depth < len(above.levels)
    levels = [*above.levels[:depth], heading.level]
    return Section([*above.headings[:depth], title], heading.line, levels=levels)


def _section_at_tag(tag: str, line: int, above: Section, outside_tags: list[Section]) -> Section:
    """Return the section that an opening tag starts, or that goes on after a closing one."""
    if tag:
        outside_tags.append(above)
        return Section([*above.headings, tag], line, levels=[0] * (len(above.headings) + 1))
    resumed = outside_tags.pop() if outside_tags else above
    return Section(resumed.headings, line, is_leaf=False, levels=resumed.levels)


def _unquoted(block: MarkdownBlock, above: list[MarkdownBlock]) -> MarkdownBlock:
    """Turn a quotation of one paragraph into that paragraph, unless a colon introduces it."""
    if block.kind != "blockquote" or (above and above[-1].plain.endswith(COLONS)):
        return block
    inner = blocks_of(without_callout(block.text), block.line)
    if len(inner) == 1 and inner[0].is_paragraph:
        return inner[0]
    return block


def _is_step(title: str, section: Section) -> bool:
    if is_numbered_step(title):
        return True
    is_announced = bool(section.blocks) and section.blocks[-1].plain.endswith(COLONS)
    is_expected = is_announced or section.has_step_headings or names_procedure(section.title)
    return is_expected and bool(_NUMBERED.match(title))


def _with_standard_marker(line: str) -> str:
    line = line.replace("\u00a0", " ")  # Text copied from a web page has no-break spaces.
    line = _TYPED_BULLET.sub(r"\1\2- ", _INCLUDE.sub("+ ", line))
    return _TYPED_NUMBER.sub(r"\1\2\3. ", line)
