"""Prepares a user's text for display: escapes control characters, shortens and counts."""

from __future__ import annotations

import unicodedata

# Letters and marks that draw nothing, which `str.isprintable` lets through.
_BLANKS = frozenset("\u034f\u115f\u1160\u3164\uffa0")
_JOINER = "\u200d"


def visible(text: str) -> str:
    """Spell out control, invisible and direction-changing characters. Lines and tabs stay."""
    if text.isascii() and text.isprintable():
        return text
    text = text.replace("\r\n", "\n")
    shown = list(text)
    for position, char in enumerate(text):
        if _is_hidden(char, previous=text[position - 1 : position]):
            shown[position] = char.encode("unicode_escape").decode()
    return "".join(shown)


def one_line(text: str) -> str:
    """`visible`, on a single line."""
    return visible(" ".join(text.split()))


def shorten(text: str, length: int) -> str:
    """At most `length` characters, cut at a space where one is near."""
    if len(text) <= length:
        return text
    cut = text[: length - 1]
    head = cut.rpartition(" ")[0]
    if len(head) > length * 0.7:
        cut = head
    return cut.rstrip(" ,;:，；：") + "…"


def plural(count: int, noun: str) -> str:
    """For example `1 memory` and `1,200 memories`."""
    if count == 1:
        return f"1 {noun}"
    if noun.endswith("y"):
        return f"{count:,} {noun[:-1]}ies"
    return f"{count:,} {noun}s"


def _is_hidden(char: str, previous: str) -> bool:
    if char in "\n\t":
        return False
    if char in "\u200c\u200d" and "\u0600" <= previous <= "\u0dff":
        return False  # Part of the spelling in Persian and in the scripts of India.
    if char == _JOINER:  # It builds one emoji from several.
        return not (previous and unicodedata.category(previous) in ("So", "Sk", "Mn"))
    if char in _BLANKS or "\U000e0000" <= char <= "\U000e0fff":
        return True
    return unicodedata.category(char) in ("Cc", "Cf", "Cs", "Zl", "Zp")
