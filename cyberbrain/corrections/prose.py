"""Separates a person's own sentences from what they pasted."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from cyberbrain.corrections import EDGE_CHARACTERS
from cyberbrain.text.sentences import split_sentences

HAN = "\u3400-\u9fff"

# Not Markdown's fences: in a chat, people open and close them in the middle of a line.
_FENCED = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)", re.DOTALL)
_PLACEHOLDER = re.compile(r"\[(?:Image|Pasted text)[^\]\n]{0,200}\]")
_PASTED_LINE = re.compile(
    r"""
    \ {4}|\t|\s*(?:[>$%|│⎿⏺●✗✓❯{}<+]|//|/\*|--|@@|\#+\ |\[(?!redacted)[^\]]{1,40}\])
    |\s*(?:\d+[-:/]\d\d|\d+\s*[|│])
    |\s*(?:at\ \S+.*:\d|File\ "|Traceback|npm\ (?:ERR|WARN|warn|error)|E\ \ |\S+:\d+(?::\d+)?:)
    |\s*(?:[\w.]*(?:Error|Exception|Warning)|error|warning|fatal|hint|help|remote)(?:\[\w+\])?:
    |\s*(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|Uncaught)\b
    |\s*(?:警告|错误|提示|异常)[:：]
    |.*(?:[{}]|\);)\s*$
    """,
    re.VERBOSE,
)
_BULLET = re.compile(r"^\s*(?:[-*•]\s+|\d{1,2}[.)]\s+|\d{1,2}、)")
_LAYOUT = re.compile(r"^\s*(?:#+ |[-*•] |\d{1,2}[.)、]|\*\*)", re.MULTILINE)
# Hosts expand a saved prompt into the message. Nobody types front matter or sections.
_SAVED_PROMPT = re.compile(r"\s*(?:---\r?\n[\w-]+:|#{1,3} .*?\n#{1,3} )", re.DOTALL)
_HAN_CHARACTER = re.compile(f"[{HAN}]")


class Line(NamedTuple):
    """`depth` is 0 outside a list, and grows with an item's indent."""

    sentences: list[str]
    depth: int


@dataclass(frozen=True)
class Prose:
    """`length` is in words. `is_document` means laid out like a specification or a report."""

    sentences: tuple[str, ...]
    length: int
    is_document: bool
    lines: tuple[Line, ...] = ()


def own_prose(text: str) -> Prose:
    """The sentences at the start and end of a message, without code, logs or quotations."""
    if _SAVED_PROMPT.match(text):
        return Prose((), 0, is_document=True)
    text = _PLACEHOLDER.sub("", _FENCED.sub("\n", text))
    is_cut = len(text) > 2 * EDGE_CHARACTERS
    if is_cut:
        tail = text[-EDGE_CHARACTERS:].partition("\n")[2]
        text = f"{text[:EDGE_CHARACTERS]}\n{tail}"
    typed = (_line(line) for line in text.splitlines() if line and not _PASTED_LINE.match(line))
    lines = tuple(line for line in typed if line.sentences)
    sentences = [sentence for line in lines for sentence in line.sentences]
    length = count_words(" ".join(sentences))
    return Prose(tuple(sentences), length, len(_LAYOUT.findall(text)) >= 3, lines)


def _line(typed: str) -> Line:
    text = _BULLET.sub("", typed)
    depth = 0 if text == typed else 1 + len(typed) - len(typed.lstrip())
    return Line(split_sentences(text, informal=True), depth)


def count_words(text: str) -> int:
    """Two Chinese characters count as one word."""
    if text.isascii():
        return len(text.split())
    rest, characters = _HAN_CHARACTER.subn(" ", text)
    return len(rest.split()) + characters // 2
