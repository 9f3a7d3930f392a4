"""Secrets in a Markdown or comma-separated table, under a heading that names them."""

from __future__ import annotations

from collections.abc import Iterator

from cyberbrain.secrets.label_words import Kind, find_labels
from cyberbrain.secrets.labelled_values import accepts
from cyberbrain.secrets.patterns import RuleMatch, pattern

_MARKDOWN_HEAD = r"(?m)^([^\n|]*+\|[^\n]*+)\n[ |:]*+-[-| :\r]*+$"
_CSV_HEAD = r"(?im)^((?:[\w ]{1,30},){1,12}(?:password|token|secret|api_key)(?:,[\w ,]*+)?)\r?$"


def find_in_tables(text: str, lowered: str) -> Iterator[RuleMatch]:
    """Cells that look like secrets, in columns whose heading ends in a label."""
    if "|" in text and "-" in text:
        yield from _find(text, _MARKDOWN_HEAD, "|")
    if any(cue in lowered for cue in (",password", ",token", ",secret", ",api_key")):
        yield from _find(text, _CSV_HEAD, ",")


def _find(text: str, head_source: str, divider: str) -> Iterator[RuleMatch]:
    position = 0
    while head := pattern(head_source).search(text, position):
        position = head.end()
        kinds = [_kind_of_column(cell) for cell in head[1].split(divider)]
        while any(kinds):
            row = pattern(r"\n([^\n]*)").match(text, position)
            if not row or divider not in row[1]:
                break
            yield from _find_in_row(row[1].split(divider), kinds, row.start(1))
            position = row.end()


def _kind_of_column(heading: str) -> Kind | None:
    heading = heading.strip(" *`\r")
    ends = (label for label in find_labels(heading, heading.lower()) if label.end == len(heading))
    return next((label.kind for label in ends), None)


def _find_in_row(cells: list[str], kinds: list[Kind | None], position: int) -> Iterator[RuleMatch]:
    for cell, kind in zip(cells, kinds, strict=False):
        value = cell.strip(' *`"\r')
        if kind and " " not in value and accepts(kind, "stated", value[:256]):
            start = position + cell.index(value)
            yield RuleMatch("table-cell", start, start + len(value))
        position += len(cell) + 1
