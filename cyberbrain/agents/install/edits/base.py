"""What all edits have in common."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any, Protocol

_HOOK_COMMAND = re.compile(r"""cyberbrain(?:\.exe)?["']? hook\b""", re.IGNORECASE)


class UneditableError(Exception):
    """The file cannot be edited safely. The message gives the reason."""


@dataclass
class UndoRecord:
    """What setup stores about a file so that it can undo its edits. Never the file's content."""

    hosts: list[str] = field(default_factory=list)
    created: bool = False
    # Labels of entries that the person had written before setup came.
    theirs: list[str] = field(default_factory=list)
    # Labels of entries that setup added but that do not name it, such as a format's version.
    shared: list[str] = field(default_factory=list)
    # By JSON path, the source text of an empty container or a bare word before it got entries.
    spelled: dict[str, str] = field(default_factory=dict)


class Edit(Protocol):
    """One thing that setup puts in a file. Each method may raise `UneditableError`."""

    def find(self, text: str) -> dict[str, Any]:
        """Return the entries of this kind that the text holds, by label, whoever wrote them."""

    def add(self, text: str, record: UndoRecord) -> str:
        """Return the text with the entries added or updated. Adding twice changes nothing."""

    def remove(self, text: str, record: UndoRecord) -> str:
        """Return the text without the entries: the exact inverse of `add`."""


def is_our_hook(handler: object) -> bool:
    """Whether a host's hook entry runs `cyberbrain hook`, wherever that is installed."""
    return isinstance(handler, dict) and bool(_HOOK_COMMAND.search(str(handler.get("command"))))


def newline_of(text: str) -> str:
    """Return the line ending that most of the text uses."""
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
    before = text[:start]
    after = text[end:]
    if not after:
        return re.sub(r"(\r?\n){1,2}\Z", "", before)
    return re.sub(r"(?<=\n)\r?\n\Z", "", before) + re.sub(r"\A\r?\n", "", after)
