"""What all edits have in common."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, Protocol


class UneditableError(Exception):
    """The text is not what its program expects, so it must be left alone. Says why."""


@dataclass
class Memo:
    """What setup must remember of a file to give it back as it was. Never the file's content."""

    hosts: list[str] = field(default_factory=list)
    created: bool = False
    # Labels of entries that the person had written before setup came.
    theirs: list[str] = field(default_factory=list)
    # Labels of entries that setup added but that do not name it, such as a format's version.
    shared: list[str] = field(default_factory=list)
    # By JSON path, how an empty container or a bare word was spelled before it got entries.
    spelled: dict[str, str] = field(default_factory=dict)


class Edit(Protocol):
    """One thing that setup puts in a file. Each method may raise `UneditableError`."""

    def find(self, text: str) -> dict[str, Any]:
        """The entries of this kind that the text holds, by label, whoever wrote them."""

    def add(self, text: str, memo: Memo) -> str:
        """The text with the entries in it, and up to date. Adding twice changes nothing."""

    def remove(self, text: str, memo: Memo) -> str:
        """The text without the entries: the exact inverse of `add`."""


def newline_of(text: str) -> str:
    return "\r\n" if text.count("\r\n") * 2 > text.count("\n") else "\n"


def append_paragraph(text: str, paragraph: str) -> str:
    """Add lines after a blank one. A text that had no final line end still has none."""
    newline = newline_of(text)
    paragraph = paragraph.replace("\n", newline)
    if not text:
        return paragraph + newline
    if text.endswith("\n"):
        return text + newline + paragraph + newline
    return text + newline * 2 + paragraph


def cut_paragraph(text: str, start: int, end: int) -> str:
    """Undo `append_paragraph`, wherever the paragraph stands by now."""
    before, after = text[:start], text[end:]
    if not after:
        return re.sub(r"(\r?\n){1,2}\Z", "", before)
    return re.sub(r"(?<=\n)\r?\n\Z", "", before) + re.sub(r"\A\r?\n", "", after)
