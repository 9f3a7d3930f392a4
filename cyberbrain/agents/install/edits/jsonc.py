"""JSON with comments and trailing commas, edited as text so that its layout survives."""

from __future__ import annotations

import json
import re
from typing import Any, NamedTuple

from cyberbrain.agents.install.edits.base import UneditableError, newline_of

JsonPath = tuple[str | int, ...]

_STRING = r'"(?:[^"\\\n]++|\\.)*+"'
_COMMENTS = re.compile(rf"({_STRING})|//[^\r\n]*|/\*[\s\S]*?\*/")
_TRAILING_COMMAS = re.compile(rf"({_STRING})|,(?=\s*[\]}}])")
_GAP = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class Member(NamedTuple):
    """Where an object's member or an array's item stands in the text."""

    key: str | int
    start: int
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """The text with spaces for its comments, so that every position is unchanged."""
    return _blank(_COMMENTS, text)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\r\n]", " ", match[0]), text)


class Document:
    """A parsed text. Edits return a new document, and `delete` exactly undoes `append`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._code = without_comments(text)
        self._strict = _blank(_TRAILING_COMMAS, self._code)
        try:
            self.data = json.loads(self._strict)
        except (ValueError, RecursionError) as error:
            raise UneditableError(f"it is not valid JSON ({error})") from None
        if not isinstance(self.data, dict):
            raise UneditableError("it is not a JSON object")

    def get(self, path: JsonPath, default: Any = None) -> Any:
        value: Any = self.data
        for key in path:
            if isinstance(value, str):
                return default
            try:
                value = value[key]
            except (LookupError, TypeError):
                return default
        return value

    def spelling(self, path: JsonPath) -> str:
        member = self._member(path)
        return self.text[member.value_start : member.end]

    def respell(self, path: JsonPath, spelling: str) -> Document:
        member = self._member(path)
        return self._spliced((member.value_start, member.end, spelling))

    def append(self, path: JsonPath, key: str | None, value: Any) -> Document:
        """Add a member, or with no key an item, to the container at `path`, in its style."""
        container, members = self._member(path), self._members(path)
        newline, outer = newline_of(self.text), self._indent_at(container.value_start)
        closer = container.end - 1
        at = len(self.text[:closer].rstrip())  # After any comment that follows the last member.
        item = f"{json.dumps(key, ensure_ascii=False)}: " if key is not None else ""
        if members and "\n" not in self.text[container.value_start : closer]:
            item = f" {item}{json.dumps(value, ensure_ascii=False)}"
        else:
            lined_up = members and "\n" in self.text[container.value_start : members[-1].start]
            indent = self._indent_at(members[-1].start) if lined_up else outer + self._unit
            item = f"\n{item}{json.dumps(value, ensure_ascii=False, indent=self._unit)}"
            item = item.replace("\n", newline + indent)
        if not members:
            return self._spliced((at, closer, item + newline + outer))
        if "," in self._code[members[-1].end : closer]:
            return self._spliced((at, at, item + ","))
        return self._spliced((members[-1].end, members[-1].end, ","), (at, at, item))

    def delete(self, path: JsonPath) -> Document:
        """Take out a member or item with its comma. Comments around it stay."""
        members, member = self._members(path[:-1]), self._member(path)
        position = members.index(member)
        start, end = len(self.text[: member.start].rstrip()), member.end
        rest_of_line = self.text[end:].partition("\n")[0].strip(", \t\r")
        if rest_of_line and not without_comments(self.text[:start] + "x").endswith("x"):
            start = member.start  # What follows must not move up into a line comment.
        if self._code[end:].lstrip().startswith(","):
            comma = self._code.index(",", end)
            return self._spliced((start, end, ""), (comma, comma + 1, ""))
        if position == 0:
            return self._spliced((start, end, ""))
        comma = self._code.index(",", members[position - 1].end)
        return self._spliced((comma, comma + 1, ""), (start, end, ""))

    def _member(self, path: JsonPath) -> Member:
        if not path:
            start = self._strict.index("{")
            return Member("", start, start, len(self._strict.rstrip()))
        # Of a key that is given twice, parsers keep the last.
        return [member for member in self._members(path[:-1]) if member.key == path[-1]][-1]

    def _members(self, path: JsonPath) -> list[Member]:
        opener = self._member(path).value_start
        members: list[Member] = []
        position = self._skip(opener + 1)
        while self._strict[position] not in "]}":
            key, value_start = len(members), position
            if self._strict[opener] == "{":
                key, key_end = _decode(self._strict, position)
                value_start = self._skip(key_end)
            end = _decode(self._strict, value_start)[1]
            members.append(Member(key, position, value_start, end))
            position = self._skip(end)
        return members

    def _skip(self, position: int) -> int:
        gap = _GAP.match(self._strict, position)
        return gap.end() if gap else position

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    @property
    def _unit(self) -> str:
        indented = re.search(r'(?m)^([ \t]+)"', self.text)
        return indented[1] if indented else "  "

    def _spliced(self, *splices: tuple[int, int, str]) -> Document:
        text = self.text
        for start, end, replacement in reversed(splices):
            text = text[:start] + replacement + text[end:]
        return Document(text)
