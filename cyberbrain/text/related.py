"""How common a word is, and which are close to it, as `puppy` is to `dog` and `deploy` to `部署`.

`scripts/build_related_words.py` makes the table. Its lines are sorted, so a look-up is a binary
search that reads a few pages, and nothing is loaded.
"""

from collections.abc import Iterable
from mmap import ACCESS_READ, mmap
from typing import NamedTuple

from cyberbrain.text.terms import TABLES

TABLE = TABLES / "related.tsv"


class Word(NamedTuple):
    """Both run from 0 to 1. `uncommonness` is None for Chinese, and for names and jargon."""

    uncommonness: float | None
    near: dict[str, float]


def look_up(terms: Iterable[str]) -> dict[str, Word]:
    with TABLE.open("rb") as file, mmap(file.fileno(), 0, access=ACCESS_READ) as table:
        return {term: _word(*_find(table, term).split()) for term in terms}


def _word(grade: str = "-", *near: str) -> Word:
    """Parse a line's fields. The grade, and the first character of each near word, is 0 to 9."""
    closeness = {other[1:]: int(other[0]) / 9 for other in near}
    if grade == "-":
        return Word(None, closeness)
    return Word(int(grade) / 9, closeness)


def _find(table: mmap, term: str) -> str:
    """Return the rest of the term's line, or "" if it has none."""
    key = f"{term}\t".encode()
    low = 0
    high = len(table)
    while low < high:
        start = table.rfind(b"\n", 0, (low + high) // 2) + 1
        line = table[start : table.find(b"\n", start)]
        if line.startswith(key):
            return line[len(key) :].decode()
        if line < key:
            low = start + len(line) + 1
        else:
            high = start
    return ""
