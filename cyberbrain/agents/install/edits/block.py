"""A block between two marker comments, in Markdown or any other text with comments."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from cyberbrain.agents.install.edits.base import (
    Memo,
    UneditableError,
    append_paragraph,
    cut_paragraph,
    newline_of,
)
from cyberbrain.text.markers import BLOCK_BEGIN, BLOCK_END


@dataclass(frozen=True)
class Block:
    body: str
    comment: str | None = None  # What starts a line comment, if the file is not Markdown.
    preamble: str = ""  # What a new file must start with.

    def find(self, text: str) -> dict[str, Any]:
        spans = self._spans(text)
        return {"block": text[slice(*spans[0])]} if spans else {}

    def add(self, text: str, memo: Memo) -> str:
        begin, end = self._markers
        block = f"{begin}\n{self.body.strip()}\n{end}"
        if not (spans := self._spans(text)):
            return append_paragraph(text or self.preamble, block)
        for span in reversed(spans[1:]):
            text = cut_paragraph(text, *span)
        return text[: spans[0][0]] + block.replace("\n", newline_of(text)) + text[spans[0][1] :]

    def remove(self, text: str, memo: Memo) -> str:
        for span in reversed(self._spans(text)):
            text = cut_paragraph(text, *span)
        return "" if text == self.preamble else text

    @property
    def _markers(self) -> tuple[str, str]:
        if self.comment is None:
            return BLOCK_BEGIN, BLOCK_END
        return f"{self.comment} BEGIN cyberbrain", f"{self.comment} END cyberbrain"

    def _spans(self, text: str) -> list[tuple[int, int]]:
        begin, end = self._markers
        either = rf"(?m)^[ \t]*(?:({re.escape(begin)})|{re.escape(end)}(?:[ \t]+(?=\r?$))?)"
        marks = list(re.finditer(either, text))
        if [bool(mark[1]) for mark in marks] != [True, False] * (len(marks) // 2):
            raise UneditableError(f"the lines `{begin}` and `{end}` do not pair up")
        return [(a.start(), b.end()) for a, b in zip(marks[::2], marks[1::2], strict=True)]
