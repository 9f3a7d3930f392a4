"""Markdown with frontmatter: read by python-frontmatter, rewritten by ruamel.yaml.

Both are imported on first use, since `recall` needs only a file's body.
"""

from __future__ import annotations

import io
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from cyberbrain import log
from cyberbrain.domain.memory import MAX_HEADER_BYTES
from cyberbrain.domain.scalars import dump_value
from cyberbrain.errors import InputError

_OPENING = re.compile(r"\s*+(?:<!--[^>]{0,500}-->\s*+)*+-{3,}[ \t]*+(\r\n|\n|\r)")
_CLOSING = re.compile(r"(?<=[\r\n])(?:-{3,}+|\.\.\.)[ \t]*+(?:\r\n|\n|\r|\Z)")
_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\n|\r)|[^\r\n]+")
_KEY = re.compile(r"""(["']?)([\w$@][\w .$@/()-]{0,99}?)\1[ \t]*[:：](?!//)[ \t]*""")
_DATE_KEYS = ("created", "updated", "expires")


class HeaderEntry(NamedTuple):
    """A top-level key as it was typed. The comments above the first key have an empty `key`."""

    key: str
    line_number: int
    indent: str
    first_value_line: str
    lines: list[str]

    def is_comment(self, line: str) -> bool:
        is_block_text = self.first_value_line.rstrip("+-").endswith(("|", ">"))
        return line.lstrip().startswith("#") and not (is_block_text and line[0].isspace())

    def value_lines(self) -> list[str]:
        rest = [line.rstrip("\r\n") for line in self.lines[1:] if not self.is_comment(line)]
        return [self.first_value_line, *rest]

    def indented_keys(self) -> Iterator[tuple[int, str]]:
        """The number and key of each line in the value that looks like an entry of its own."""
        for number, line in enumerate(self.lines[1:], self.line_number + 1):
            match = _KEY.match(line.lstrip())
            if match:
                yield number, _key_name(match)


@dataclass(frozen=True)
class Document:
    """`fields` has lower-case keys; its values are text, or lists and mappings of text."""

    fields: dict[str, Any]
    body: str
    entries: list[HeaderEntry]
    _opening: str = "---\n"
    _closing: str = "---\n"

    @classmethod
    def parse(cls, text: str) -> Document:
        """Raises `InputError` if the text has frontmatter that cannot be read."""
        opening, header, closing, body = split_frontmatter(text)
        if not opening:
            return cls({}, text, [])
        entries = _split_entries(header, first_line=len(_LINE.findall(opening)) + 1)
        return cls(_load(entries), body, entries, opening, closing)

    @classmethod
    def parse_header(cls, text: str) -> Document:
        """Read a file that is all keys, such as `brain.yaml`. `header_text` writes it back."""
        first_line = 2 if text.startswith("---\n") else 1
        entries = _split_entries(text.removeprefix("---\n").rstrip() + "\n", first_line)
        return cls(_load(entries), "", entries)

    def header_text(self, changes: Mapping[str, Any]) -> str:
        """The header with these keys set. None removes a key. Other entries keep their bytes."""
        lines: list[str] = []
        indent = ""
        for entry in self.entries:
            indent = entry.indent
            if entry.key not in changes:
                lines += entry.lines
                continue
            if changes[entry.key] is not None:
                lines.append(indent + _rewrite_entry(entry, changes[entry.key]) + self._newline)
            lines += [x for x in entry.lines[1:] if x.isspace() or entry.is_comment(x)]
        for key, value in changes.items():
            if value is not None and key not in self.fields:
                # Any deeper than the last key, and a new one would read as part of its value.
                lines.append(indent + _dump_entry(key, value) + self._newline)
        return "".join(lines)

    def text(self, changes: Mapping[str, Any], body: str | None = None) -> str:
        """The whole file with these keys set, and with a new body if one is given."""
        if body is None:
            body = self.body
        elif body:
            body = f"{body}\n".replace("\n", self._newline)
        closing = self._closing.rstrip("\r\n") + self._newline
        return self._opening + self.header_text(changes) + closing + body

    @property
    def _newline(self) -> str:
        return self._opening[len(self._opening.rstrip("\r\n")) :]


def render(fields: Mapping[str, Any], body: str = "") -> str:
    """The text of a new file."""
    header = "".join(f"{_dump_entry(key, value)}\n" for key, value in fields.items())
    if body:
        body += "\n"
    return f"---\n{header}---\n{body}"


def split_frontmatter(text: str) -> tuple[str, str, str, str]:
    """The opening line, header, closing line and body. A text with no frontmatter is all body.

    python-frontmatter's own split strips the body's first indent and changes its line ends.
    """
    opening = _OPENING.match(text)
    if not opening:
        return "", "", "", text
    closing = _CLOSING.search(text, opening.end())
    if not closing and _KEY.match(text[opening.end() :].lstrip()):
        raise InputError("its frontmatter has no closing `---` line; add one")
    if not closing or _is_prose(text[opening.end() : closing.start()]):
        return "", "", "", text
    return opening[0], text[opening.end() : closing.start()], closing[0], text[closing.end() :]


def _is_prose(header: str) -> bool:
    """Whether the two `---` lines are only horizontal rules in a text with no frontmatter."""
    lines = [line.strip() for line in header[:MAX_HEADER_BYTES].splitlines()]
    content = [line for line in lines if line and not line.startswith("#")]
    if not content or content[0].startswith(("- ", "[", "{")):
        return False
    return not any(map(_KEY.match, content))


def _split_entries(header: str, first_line: int) -> list[HeaderEntry]:
    if len(header.encode(errors="replace")) > MAX_HEADER_BYTES:
        raise InputError("its frontmatter is over the limit of 64 KB; move text to the body")
    entries = {"": HeaderEntry("", first_line, "", "", [])}
    last = entries[""]
    for number, line in enumerate(_LINE.findall(header), first_line):
        text = line.lstrip(" \t")
        indent = line.removesuffix(text)
        is_deeper = last.key and len(indent) > len(last.indent)
        match = _KEY.match(text)
        if match and not is_deeper:
            key = _key_name(match)
            if key in entries:
                raise InputError(f"line {number} repeats a key of its frontmatter; remove one")
            last = HeaderEntry(key, number, indent, text[match.end() :].rstrip(), [line])
            entries[key] = last
        elif is_deeper or not text.strip() or text.startswith("#") or _continues(last, text):
            last.lines.append(line)
        else:
            raise InputError(f"line {number} of its frontmatter is not `key: value`; correct it")
    return list(entries.values())


def _key_name(match: re.Match[str]) -> str:
    return match[2].lower().replace("-", "_")


def _continues(entry: HeaderEntry, text: str) -> bool:
    """Whether a line that is not indented still belongs to the entry's list or quotation."""
    if not entry.key:
        return False
    is_quoted = entry.first_value_line.startswith('"')
    is_open_quote = is_quoted and not entry.lines[-1].rstrip().endswith('"')
    return is_open_quote or text.startswith(("-", "]", "}"))


def _load(entries: list[HeaderEntry]) -> dict[str, Any]:
    from cyberbrain.domain.yaml_repair import load_fields

    return load_fields({entry.key: entry.value_lines() for entry in entries if entry.key})


def _dump_entry(key: str, value: Any) -> str:
    if key in _DATE_KEYS and isinstance(value, str):
        return f"{key}: {value}"
    return f"{key}: {dump_value(value)}"


def _rewrite_entry(entry: HeaderEntry, value: Any) -> str:
    """The entry's line with a new value, and with the comment that it had."""
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    from cyberbrain.domain.yaml_repair import Repair

    line = _dump_entry(entry.key, value)
    if "\\u" in line:
        return line  # ruamel.yaml would respell the escape, perhaps as a Windows path.
    old_value = Repair().value(entry.key, entry.value_lines())
    yaml = YAML()
    yaml.preserve_quotes = True
    yaml.width = MAX_HEADER_BYTES
    output = io.StringIO()
    try:
        mapping = YAML().load(f"{entry.key}: {old_value}\n")
        mapping.update(yaml.load(line))
        yaml.dump(mapping, output)
    except (YAMLError, ValueError) as error:  # Such as an old date that does not exist.
        log.debug(__name__, "`%s` rewritten without its comment: %s", entry.key, type(error))
        return line
    return output.getvalue().rstrip()
