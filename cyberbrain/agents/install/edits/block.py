"""A block between two marker comments, in Markdown or any other text with comments."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from cyberbrain.agents.install.edits.base import (
    UndoRecord,
    UneditableError,
    append_paragraph,
    cut_paragraph,
    newline_of,
)
from cyberbrain.text.markers import BLOCK_BEGIN, BLOCK_END


@dataclass(frozen=True)
class MarkedBlock:
    body: str
    comment: str | None = None  # What starts a line comment, if the file is not Markdown.
    preamble: str = ""  # What a new file must start with.

    def find(self, text: str) -> dict[str, Any]:
        spans = self._spans(text)
        if not spans:
            return {}
        start, end = spans[0]
        return {"block": text[start:end]}

    def add(self, text: str, record: UndoRecord) -> str:
        opening, closing = self._markers
        block = f"{opening}\n{self.body.strip()}\n{closing}"
        spans = self._spans(text)
        if not spans:
            return append_paragraph(text or self.preamble, block)
        for duplicate in reversed(spans[1:]):
            text = cut_paragraph(text, *duplicate)
        start, end = spans[0]
        return text[:start] + block.replace("\n", newline_of(text)) + text[end:]

    def remove(self, text: str, record: UndoRecord) -> str:
        for span in reversed(self._spans(text)):
            text = cut_paragraph(text, *span)
        return "" if text == self.preamble else text

    @property
    def _markers(self) -> tuple[str, str]:
        if self.comment is None:
            return BLOCK_BEGIN, BLOCK_END
        return f"{self.comment} BEGIN cyberbrain", f"{self.comment} END cyberbrain"

    def _spans(self, text: str) -> list[tuple[int, int]]:
        """Return where each block starts and ends, with its markers."""
        opening, closing = self._markers
        either = rf"(?m)^[ \t]*(?:({re.escape(opening)})|{re.escape(closing)}(?:[ \t]+(?=\r?$))?)"
        marks = list(re.finditer(either, text))
        openers = [mark for mark in marks if mark[1]]
        closers = [mark for mark in marks if not mark[1]]
        if len(openers) != len(closers) or openers != marks[::2]:
            raise UneditableError(f"the lines `{opening}` and `{closing}` do not pair up")
        pairs = zip(openers, closers, strict=True)
        return [(opener.start(), closer.end()) for opener, closer in pairs]
