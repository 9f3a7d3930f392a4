"""Splits English and Chinese prose into sentences."""

from __future__ import annotations

import re

_STOP = r"(?<=[.!?])(?<!e\.g\.)(?<!i\.e\.)"
_WRITTEN_BREAK = rf"{_STOP}\s+(?=[^a-z])|(?<=[。！？])"
_INFORMAL_BREAK = rf"{_STOP}(?<!\bvs\.)\s+|(?<=[。！？])(?![。！？”])"
_STATEMENT_BREAK = r"(?<=[.!?;]) (?=[^a-z])| — |(?<=[。！？；])(?=.)"


def split_sentences(text: str, *, informal: bool = False) -> list[str]:
    """Return the sentences of a text, each with its closing punctuation.

    In `informal` text, such as a chat message, a sentence may start with a small letter and
    end with several marks.
    """
    pattern = _INFORMAL_BREAK if informal else _WRITTEN_BREAK
    sentences = (part.strip() for part in re.split(pattern, text))
    return [sentence for sentence in sentences if sentence]


def split_statements(summary: str) -> list[str]:
    """Return the statements of a memory's summary, such as those that a fusion has joined."""
    return re.split(_STATEMENT_BREAK, summary)
