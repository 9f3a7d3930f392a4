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
_SEPARATORS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode


class Member(NamedTuple):
    """Where an object's member or an array's item stands in the text."""

    key: str | int
    start: int
    value_start: int
    end: int


def without_comments(text: str) -> str:
    """Replace comments with spaces, so that every position is unchanged."""
    return _blank(_COMMENTS, text)


def _blank(pattern: re.Pattern[str], text: str) -> str:
    return pattern.sub(lambda match: match[1] or re.sub(r"[^\r\n]", " ", match[0]), text)


def _ends_in_comment(text: str) -> bool:
    return not without_comments(text + "x").endswith("x")


class JsoncDocument:
    """A parsed text. Edits return a new document, and `delete` exactly undoes `append`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._code = without_comments(text)
        self._strict = _blank(_TRAILING_COMMAS, self._code)
        try:
            self.data = json.loads(self._strict)
        except (ValueError, RecursionError) as error:
            raise UneditableError(f"it is not valid JSON ({error})") from error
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

    def source_at(self, path: JsonPath) -> str:
        """Return the value at `path` exactly as the text has it."""
        member = self._member(path)
        return self.text[member.value_start : member.end]

    def replace_value(self, path: JsonPath, source: str) -> JsoncDocument:
        """Replace the value at `path` with this JSON text."""
        member = self._member(path)
        return self._spliced((member.value_start, member.end, source))

    def append(self, path: JsonPath, key: str | None, value: Any) -> JsoncDocument:
        """Add a member, or with no key an item, to the container at `path`, in its style."""
        container = self._member(path)
        members = self._members(path)
        newline = newline_of(self.text)
        outer = self._indent_at(container.value_start)
        closer = container.end - 1
        at = len(self.text[:closer].rstrip())  # After any comment that follows the last member.
        item = ""
        if key is not None:
            item = f"{json.dumps(key, ensure_ascii=False)}: "
        if members and "\n" not in self.text[container.value_start : closer]:
            item = f" {item}{json.dumps(value, ensure_ascii=False)}"
        else:
            indent = outer + self._indent_step
            if members and "\n" in self.text[container.value_start : members[-1].start]:
                indent = self._indent_at(members[-1].start)
            item = f"\n{item}{json.dumps(value, ensure_ascii=False, indent=self._indent_step)}"
            item = item.replace("\n", newline + indent)
        if not members:
            return self._spliced((at, closer, item + newline + outer))
        if "," in self._code[members[-1].end : closer]:
            return self._spliced((at, at, item + ","))
        return self._spliced((members[-1].end, members[-1].end, ","), (at, at, item))

    def delete(self, path: JsonPath) -> JsoncDocument:
        """Take out a member or item with its comma. Comments around it stay."""
        members = self._members(path[:-1])
        member = self._member(path)
        position = members.index(member)
        start = len(self.text[: member.start].rstrip())
        end = member.end
        rest_of_line = self.text[end:].partition("\n")[0].strip(", \t\r")
        if rest_of_line and _ends_in_comment(self.text[:start]):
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
        position = self._skip_separators(opener + 1)
        while self._strict[position] not in "]}":
            key = len(members)
            value_start = position
            if self._strict[opener] == "{":
                key, key_end = _decode(self._strict, position)
                value_start = self._skip_separators(key_end)
            end = _decode(self._strict, value_start)[1]
            members.append(Member(key, position, value_start, end))
            position = self._skip_separators(end)
        return members

    def _skip_separators(self, position: int) -> int:
        gap = _SEPARATORS.match(self._strict, position)
        return gap.end() if gap else position

    def _indent_at(self, position: int) -> str:
        line = self.text[self.text.rfind("\n", 0, position) + 1 : position]
        return line[: len(line) - len(line.lstrip())]

    @property
    def _indent_step(self) -> str:
        indented = re.search(r'(?m)^([ \t]+)"', self.text)
        return indented[1] if indented else "  "

    def _spliced(self, *splices: tuple[int, int, str]) -> JsoncDocument:
        text = self.text
        for start, end, replacement in reversed(splices):
            text = text[:start] + replacement + text[end:]
        return JsoncDocument(text)
