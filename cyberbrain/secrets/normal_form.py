"""Normalises a text for the rules, and maps positions in the result back to the original."""

from __future__ import annotations

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable

from cyberbrain.secrets.patterns import pattern

# JSON escapes, then characters that are invisible or are another way to write ASCII. U+0130 is
# here because it alone grows when lower-cased, and the rules rely on positions staying put.
_VARIANT_SPELLINGS = (
    r"""\\{1,3}["']|\\[nrt/\\]|\\u[0-9a-fA-F]{4}"""
    r"|[\x00\xa0\xad\u0130\u0300-\u036f\u061c\u180e\u2000-\u200f\u2010\u2011\u2018-\u201d"
    r"\u202a-\u202f\u205f-\u206f\u3000\u300c-\u300f\ufe00-\ufe0f\ufeff\uff01-\uff5e"
    r"\U0001d400-\U0001d7ff\U000e0000-\U000e01ef]"
)
_ESCAPES = {"n": "\n", "r": "\r", "t": "\t"}
_READ_AS = {
    **dict.fromkeys("“”「」『』", '"'),
    **dict.fromkeys("‘’", "'"),
    **dict.fromkeys("\u2010\u2011", "-"),
    # These end a value in Chinese prose, where no space follows them.
    **{mark: mark for mark in "，；（）"},
    "\u0130": "I",
}


def normalise(text: str) -> str:
    """The text with JSON escapes decoded, wide letters narrowed and invisible ones dropped."""
    if text.isascii() and "\\" not in text and "\0" not in text:
        return text
    return pattern(_VARIANT_SPELLINGS).sub(_normal_spelling, text)


def origin_finder(text: str) -> Callable[[int], int]:
    """A function from a position in `normalise(text)` to the same place in `text`."""
    positions = [0]
    shifts = [0]
    if len(normalise(text)) != len(text):
        for match in pattern(_VARIANT_SPELLINGS).finditer(text):
            shifts.append(shifts[-1] + len(match[0]) - len(_normal_spelling(match)))
            positions.append(match.end() - shifts[-1])
    return lambda position: position + shifts[bisect_right(positions, position) - 1]


def _normal_spelling(match: re.Match[str]) -> str:
    """The replacement for a match: one character or none, so the text never grows."""
    char = match[0]
    if char.startswith("\\u"):
        char = chr(int(char[2:], 16))
        if char == "\\" or not pattern(_VARIANT_SPELLINGS).match(char):
            return char
    elif char[0] == "\\":
        return _ESCAPES.get(char[-1], char[-1])
    if char in _READ_AS:
        return _READ_AS[char]
    if unicodedata.category(char) in ("Cc", "Cf", "Cn", "Mn"):
        return ""
    return unicodedata.normalize("NFKC", char)[0]
