"""Fits text into the net's shapes. Widths are estimates, as only the browser knows its font."""

from __future__ import annotations

import re
from unicodedata import east_asian_width

from cyberbrain.text.display import one_line

# A line may break after a space, or after any character of a script without spaces.
_PIECE = re.compile(r"[!-\u2e7f]{1,20} ?|.[，。、；：！？）”]?")


def ems(text: str) -> float:
    return sum(map(_width, text))


def wrap(text: str, width: float, lines: int) -> list[str]:
    """Break text into at most so many lines of `width` ems. What is left out becomes `…`."""
    wrapped = [""]
    for piece in _PIECE.findall(one_line(text).replace("`", "")):
        if wrapped[-1] and ems(wrapped[-1] + piece.rstrip()) > width and len(wrapped) < lines:
            wrapped.append("")
        wrapped[-1] += piece
    return [_clipped(line.strip(), width) for line in wrapped]


def _clipped(line: str, width: float) -> str:
    if ems(line) <= width:
        return line
    used = _width("…")
    for position, char in enumerate(line):
        used += _width(char)
        if used > width:
            return line[:position].rstrip(" ,;:，；：") + "…"
    return line


def _width(char: str) -> float:
    if east_asian_width(char) in "WFA":
        return 1
    if char in " .,:;'!|ijlft()/-":
        return 0.33
    if char.isupper() or char in "mw@":
        return 0.8
    return 0.57
