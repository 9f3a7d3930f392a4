"""Writes the one line that stands for some blocks, in their own words."""

from __future__ import annotations

import re

from cyberbrain.domain.codec import first_sentence
from cyberbrain.domain.memory import MAX_SUMMARY_LENGTH
from cyberbrain.importers.markdown.headings import unnumbered
from cyberbrain.importers.markdown.outline import MarkdownBlock, plain
from cyberbrain.importers.markdown.statements import COLONS, STOPS, is_example_label, word_count
from cyberbrain.text.display import shorten
from cyberbrain.text.sentences import split_sentences

_MAX_OPENING = 240
_MAX_QUOTED_LINES = 3
_MAX_LABEL_WORDS = 3
_SHELLS = ("sh", "bash", "zsh", "shell", "console", "powershell", "cmd", "fish")
_TREE_LINES = re.compile(r"[\u2500-\u259f]+")
_COMMENT = re.compile(r"(?:^|\s)#\s.*")


def led_by(label: str, text: str) -> str:
    """Join a label and a text with a colon. Either may be empty."""
    if label and text:
        return f"{label.rstrip(':： ')}: {text}"
    return label or text


def running_text(paragraphs: list[MarkdownBlock]) -> str:
    """Join paragraphs into one line. One that is a label leads the next."""
    text = ""
    for paragraph in paragraphs:
        if text.endswith(STOPS):
            text = f"{text} {paragraph.plain}"
        else:
            text = led_by(text, paragraph.plain)
    return text


def whole_sentences(text: str) -> str:
    """Cut a text to the length of a summary: after a sentence, unless that leaves too little."""
    end = 0
    for sentence in split_sentences(text):
        stop = text.index(sentence, end) + len(sentence)
        if stop > MAX_SUMMARY_LENGTH:
            break
        end = stop
    if end < MAX_SUMMARY_LENGTH // 4:
        return shorten(text, MAX_SUMMARY_LENGTH)
    return text[:end]


def with_code(statement: str, block: MarkdownBlock) -> str:
    """Complete a statement that ends in a colon with its commands, or other short code.

    Longer code is begun only where the statement is no more than its label.
    """
    lines = code_lines(block)
    if is_shell(block):
        lines = commands_in(block)
    elif len(lines) > _MAX_QUOTED_LINES and word_count(statement) > _MAX_LABEL_WORDS:
        lines = []
    quoted = "; ".join(f"`{line}`" for line in lines)
    return led_by(statement.rstrip(":： "), shorten(quoted, _MAX_OPENING))


def opening(blocks: list[MarkdownBlock]) -> str:
    """Return the first sentence; or, as lists, tables and code have none, the start of them."""
    first, *others = blocks
    if first.kind == "heading":
        return _joined([unnumbered(b.content) for b in blocks if b.kind == "heading"])
    if first.is_list:
        return _joined([_start_of(item) for item in first.items]) or _joined([first.text])
    if first.kind == "table":
        rows = first.text.split("\n")[2:] or [first.text.partition("\n")[0]]
        return _joined([" - ".join(filter(None, map(str.strip, row.split("|")))) for row in rows])
    if not first.is_paragraph:
        return _joined(code_lines(first)) or shorten(first.plain, _MAX_OPENING)
    if first.is_listed:
        return _joined([block.text for block in blocks if block.is_paragraph]) or first.plain
    sentences = split_sentences(first.plain) or [first.plain]
    is_open = not first.plain.endswith(STOPS)
    if others and is_open and len(first.plain) < _MAX_OPENING:
        if others[0].language and not is_example_label(first.plain):
            return with_code(first.plain, others[0])
        return shorten(led_by(first.plain, opening(others)), _MAX_OPENING * 3 // 2)
    return sentences[0].rstrip(":：")


def is_shell(block: MarkdownBlock) -> bool:
    return block.kind == "fence" and block.language.lower() in _SHELLS


def commands_in(block: MarkdownBlock) -> list[str]:
    """Return the lines of a shell's code, without prompts and comments."""
    joined = "\n".join(code_lines(block)).replace("\\\n", "")
    lines = (_COMMENT.sub("", line).removeprefix("$ ").strip() for line in joined.split("\n"))
    return [line for line in lines if line]


def code_lines(block: MarkdownBlock) -> list[str]:
    lines = (block.content or block.text).split("\n")
    return [" ".join(line.split()) for line in lines if line.strip()]


def _start_of(item: MarkdownBlock) -> str:
    """Return a list item's first sentence, and what follows it if that is only a label."""
    start = plain(first_sentence(item.text))
    below = item.children()[1:] if start.endswith(COLONS) else []
    if below and below[0].is_code:
        return with_code(start, below[0])
    if below:
        return led_by(start, ", ".join(first_sentence(part.text) for part in below[0].items))
    return start


def _joined(lines: list[str]) -> str:
    parts = (plain(_TREE_LINES.sub("", line)).lstrip(">| ").rstrip("|.:。： ") for line in lines)
    return shorten("; ".join(part for part in parts if any(map(str.isalnum, part))), _MAX_OPENING)
