"""The block structure of Markdown, as markdown-it finds it."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from markdown_it import MarkdownIt
    from markdown_it.token import Token


def parse_blocks(markdown: str) -> list[Token]:
    """Return the block tokens. Inline markup and link definitions are left as text."""
    return _parser().parse(markdown)


def fenced_lines(markdown: str) -> set[int]:
    """Return the numbers, from 0, of the lines in fenced code, the fences included."""
    lines: set[int] = set()
    if "```" not in markdown and "~~~" not in markdown:
        return lines  # Saves importing the parser.
    for token in parse_blocks(markdown):
        if token.type == "fence" and token.map:
            lines.update(range(*token.map))
    return lines


def without_fences(markdown: str) -> str:
    """Return the text with each line of fenced code made blank."""
    fenced = fenced_lines(markdown)
    lines = markdown.split("\n")
    return "\n".join("" if number in fenced else line for number, line in enumerate(lines))


@cache
def _parser() -> MarkdownIt:
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "reference"])
