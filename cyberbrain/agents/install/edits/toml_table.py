"""One table of a TOML file.

It has no marker comments, since a host that rewrites its file puts new tables between them.
"""

from __future__ import annotations

import re
import tomllib
from dataclasses import dataclass
from typing import Any

import tomlkit

from cyberbrain.agents.install.edits.base import (
    UndoRecord,
    UneditableError,
    append_paragraph,
    cut_paragraph,
)

# What follows a table's header, through its last line that is not a comment.
TABLE_BODY = r"(?:(?:\r?\n[ \t]*(?:#[^\r\n]*)?)*\r?\n[ \t]*[^\s#\[][^\r\n]*)*"


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UneditableError(f"it is not valid TOML ({error})") from error


@dataclass(frozen=True)
class TomlTable:
    parent: str
    name: str
    value: dict[str, Any]

    def find(self, text: str) -> dict[str, Any]:
        tables = parse_toml(text).get(self.parent, {})
        if not isinstance(tables, dict) or not isinstance(tables.get(self.name, {}), dict):
            raise UneditableError(f"`{self._label}` cannot be a table there")
        if self.name not in tables:
            return {}
        return {self._label: tables[self.name]}

    def add(self, text: str, record: UndoRecord) -> str:
        found = self.find(text).get(self._label)
        if found is None:
            table = tomlkit.dumps({self.parent: {self.name: self.value}}).strip()
            return self._checked(text, append_paragraph(text, table), present=True)
        stale = [key for key in ("command", "args") if found.get(key) != self.value[key]]
        if self._label in record.theirs or not stale:
            return text
        document: Any = tomlkit.parse(text)
        for key in stale:
            document[self.parent][self.name][key] = self.value[key]
        return self._checked(text, tomlkit.dumps(document), present=True)

    def remove(self, text: str, record: UndoRecord) -> str:
        if not self.find(text) or self._label in record.theirs:
            return text
        # The table's own header, or a subtable's.
        header = rf"""(?m)^[ \t]*\[\s*{self.parent}\s*\.\s*["']?{self.name}["']?\s*[.\]][^\r\n]*"""
        edited = text
        for match in reversed(list(re.finditer(header + TABLE_BODY, text))):
            edited = cut_paragraph(edited, *match.span())
        return self._checked(text, edited, present=False)

    @property
    def _label(self) -> str:
        return f"{self.parent}.{self.name}"

    def _checked(self, text: str, edited: str, *, present: bool) -> str:
        """Return `edited`, provided that it parses and differs from `text` in this table only."""
        try:
            if bool(self.find(edited)) == present and self._other_tables(
                edited
            ) == self._other_tables(text):
                return edited
        except UneditableError:
            pass
        raise UneditableError(f"`{self.parent}` is written inline, not as [{self.parent}.NAME]")

    def _other_tables(self, text: str) -> dict[str, Any]:
        data = tomllib.loads(text, parse_float=str)  # As text, because nan is unequal to itself.
        data.setdefault(self.parent, {}).pop(self.name, None)
        return data
