"""Setup's tables in a TOML array of tables, such as `[[hooks]]`: recognised by their content.

They have no marker comments, which a host drops when it rewrites its file.
"""

from __future__ import annotations

import re
import tomllib
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import tomlkit

from cyberbrain.agents.install.edits.base import (
    UndoRecord,
    UneditableError,
    append_paragraph,
    cut_paragraph,
    is_our_hook,
    newline_of,
)
from cyberbrain.agents.install.edits.toml_table import TABLE_BODY, parse_toml


@dataclass(frozen=True)
class TomlArray:
    name: str  # Dotted.
    tables: Mapping[str, Mapping[str, object]]  # By label.

    def find(self, text: str) -> dict[str, Any]:
        return {
            label: found
            for found in self._array(text)
            for label in self.tables
            if self._is_entry(found, label)
        }

    def add(self, text: str, record: UndoRecord) -> str:
        present = self.find(text)
        edited = text
        for label, table in self.tables.items():
            if label not in present:
                record.theirs = [theirs for theirs in record.theirs if theirs != label]
                edited = append_paragraph(edited, self._render(table))
            elif label not in record.theirs:
                edited = self._update(edited, label)
        return self._checked(text, edited, set(self.tables))

    def remove(self, text: str, record: UndoRecord) -> str:
        present = set(self.find(text))
        edited = text
        for label in reversed(list(self.tables)):
            if label not in record.theirs:
                for section, _ in reversed(list(self._sections(edited, label))):
                    edited = cut_paragraph(edited, *section.span())
        return self._checked(text, edited, present.intersection(record.theirs))

    def _update(self, text: str, label: str) -> str:
        """Point a hook at this installation. What else the person changed in it stays."""
        command = self.tables[label].get("command")
        for section, found in reversed(list(self._sections(text, label))):
            if found.get("command") != command:
                source = self._render({**found, "command": command})
                source = source.replace("\n", newline_of(text))
                text = text[: section.start()] + source + text[section.end() :]
        return text

    def _is_entry(self, found: object, label: str) -> bool:
        table = self.tables[label]
        if not isinstance(found, dict):
            return False
        if is_our_hook(table):
            return is_our_hook(found) and found.get("event") == table["event"]
        return all(found.get(key) == value for key, value in table.items())

    def _sections(self, text: str, label: str) -> Iterator[tuple[re.Match[str], dict[str, Any]]]:
        """Yield the source and the content of each table that is this entry."""
        header = rf"(?m)^[ \t]*\[\[\s*{re.escape(self.name)}\s*\]\][^\r\n]*"
        for section in re.finditer(f"{header}({TABLE_BODY})", text):
            # Somebody else's table may hold a multi-line value that the pattern cuts short.
            with suppress(tomllib.TOMLDecodeError):
                found = tomllib.loads(section[1])
                if self._is_entry(found, label):
                    yield section, found

    def _array(self, text: str) -> list[Any]:
        value: Any = parse_toml(text)
        *parents, last = self.name.split(".")
        for key in parents:
            value = value.get(key, {}) if isinstance(value, dict) else None
        array = value.get(last, []) if isinstance(value, dict) else None
        if not isinstance(array, list):
            raise UneditableError(f"`{self.name}` is not a list of tables")
        return array

    def _others(self, text: str) -> list[Any]:
        return [
            found
            for found in self._array(text)
            if not any(self._is_entry(found, label) for label in self.tables)
        ]

    def _render(self, table: Mapping[str, object]) -> str:
        return f"[[{self.name}]]\n{tomlkit.dumps(table).strip()}"

    def _checked(self, text: str, edited: str, labels: set[str]) -> str:
        """Return `edited` if it parses, has just these entries, and keeps everybody else's."""
        with suppress(UneditableError):
            if set(self.find(edited)) == labels and self._others(edited) == self._others(text):
                return edited
        raise UneditableError(f"`{self.name}` is written inline, not as [[{self.name}]]")
