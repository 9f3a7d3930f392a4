"""How common a word is, and which are close to it, as `puppy` is to `dog` and `deploy` to `部署`.

`scripts/build_related_words.py` makes the table. Its lines are sorted, so a look-up is a binary
search that reads a few pages, and nothing is loaded.
"""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO, NamedTuple

TABLE = Path(__file__).with_name("related.tsv")


class Word(NamedTuple):
    """Both run from 0 to 1. `uncommonness` is None for Chinese, and for names and jargon."""

    uncommonness: float | None
    near: dict[str, float]


def look_up(terms: Iterable[str]) -> dict[str, Word]:
    with TABLE.open("rb", buffering=512) as table:
        size = table.seek(0, 2)
        return {term: _word(*_find(table, size, term).split()) for term in terms}


def _word(grade: str = "-", *near: str) -> Word:
    uncommonness = None if grade == "-" else int(grade) / 9
    return Word(uncommonness, {other[1:]: int(other[0]) / 9 for other in near})


def _find(table: BinaryIO, size: int, term: str) -> str:
    key, low, high = f"{term}\t".encode(), 0, size
    while low < high:
        middle = (low + high) // 2
        if b"" < _line_after(table, middle) < key:
            low = middle + 1
        else:
            high = middle
    line = _line_after(table, low)
    return line[len(key) :].decode() if line.startswith(key) else ""


def _line_after(table: BinaryIO, offset: int) -> bytes:
    table.seek(offset)
    if offset:
        table.readline()
    return table.readline()
