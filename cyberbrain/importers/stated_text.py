"""Tells whether a text still says what a memory says, word for word apart from markup."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cyberbrain.domain.memory import Memory

_MARKER = r"[ \t>]*(?:#+ |[-*+•][ \t]+(?:\[.\] )?|\d+(?:[.)] |、))"
_LINE_START = re.compile(rf"(?m)^(?:{_MARKER}|[ \t]*>)")
_BLOCK_BREAK = re.compile(rf"\n(?=[ \t]*\n|{_MARKER})")
_MARKUP = re.compile(r"\]\([^)\s]*\)|\]\[[^\]]*\]|</?(?:del|s|strike)>|[\s*~`\[]+|\]")


class StatedText:
    """`statements` has a key for each line, paragraph and list item."""

    def __init__(self, text: str) -> None:
        self.statements = statement_keys(text)
        self._whole = _key(text)

    def parts_of(self, memory: Memory) -> list[str]:
        """Return the statements here that make up the memory; none, if one of them is missing.

        An import puts headings in front of a rule, and joins the items of a list.
        """
        summary = memory.summary
        body = memory.body
        if summary.endswith("…") and body.startswith(summary[:-1]):
            summary, _, body = body.partition("\n")  # A summary that was too long is kept there.
        own = next(filter(self.statements.issuperset, _readings(summary)), [])
        lines = [key for key in map(_key, body.split("\n")) if key]
        if not self.statements.issuperset(lines) or not self._has_words(summary.removesuffix("…")):
            return []
        # A fragment needs `own`. The summary of a passage only quotes the start of its `lines`.
        return own + lines

    def _has_words(self, summary: str) -> bool:
        return all(_key(part) in self._whole for part in re.split(r"[:;,.] | - |\|", summary))


def statement_keys(text: str) -> set[str]:
    return {_key(part) for part in (*text.split("\n"), *_BLOCK_BREAK.split(text))} - {""}


def keys_of(memory: Memory) -> set[str]:
    """Return a key for each statement or label that the memory may have been made from."""
    readings = (key for reading in _readings(memory.summary) for key in reading)
    return {*readings, *map(_key, memory.summary.split(": ")), *statement_keys(memory.body)}


def is_made_of(text: str, keys: set[str]) -> bool:
    """Whether each paragraph and list item of the text, or else each of its lines, has a key."""
    known = keys | {""}
    return all(
        _key(block) in known or known.issuperset(map(_key, block.split("\n")))
        for block in _BLOCK_BREAK.split(text)
    )


def _readings(summary: str) -> Iterator[list[str]]:
    """Yield the statements that a summary may have been made from, with ever fewer labels."""
    parts = summary.split(": ")
    for start in range(len(parts)):
        rest = ": ".join(parts[start:])
        yield [_key(rest)]
        yield [_key(item) for item in rest.split("; ")]


def _key(text: str) -> str:
    return _MARKUP.sub("", _LINE_START.sub("", text)).casefold().rstrip(".:;。：；")
