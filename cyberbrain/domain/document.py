"""Markdown with frontmatter, read kindly and rewritten with as little change as possible.

Each top-level entry is parsed by itself. So one line that is not strict YAML (an unquoted colon
or glob) is taken as typed, and a rewrite leaves all other entries as they are.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from cyberbrain.domain.memory import MAX_HEADER_BYTES
from cyberbrain.domain.scalars import dump_value, load_value
from cyberbrain.errors import InputError

_OPENING = re.compile(r"\s*+(?:<!--[^>]{0,500}-->\s*+)*+-{3,}[ \t]*+(\r\n|\n|\r)")
_CLOSING = re.compile(r"(?<=[\r\n])(?:-{3,}+|\.\.\.)[ \t]*+(?:\r\n|\n|\r|\Z)")
_LINE = re.compile(r"[^\r\n]*+(?:\r\n|\n|\r)|[^\r\n]+")
_KEY = re.compile(r"""(["']?)([\w$@][\w .$@/()-]{0,99}?)\1[ \t]*[:：](?!//)[ \t]*""")
_COMMENT = re.compile(r"(?<![ \t])[ \t]++#(?:[ \t].*)?$")
# To YAML a lone `#` starts a comment, but a sentence that plainly goes on past it is kept whole.
_SENTENCE_WITH_HASH = re.compile(
    r"""(?!["'])(?:[^#]|#(?! ))*?"""
    r"(?:\b(?:an?|the|with|of|by|as|use) #|[^\s.!?。！？] # .*[.!?。！？，；])"
)
_LIST_ITEM = re.compile(r"""(?:"[^"]*"|'[^']*'|\{[^{}]{0,500}\}|[^,])+""")
_DATE_KEYS = ("created", "updated", "expires")
# Keys that hold a sentence, in which brackets and braces are punctuation.
_PROSE_KEYS = ("summary", "title", "description", "name", "reason")


class _Entry(NamedTuple):
    key: str  # Empty for the comments before the first key.
    lines: list[str]


@dataclass(frozen=True)
class Document:
    """`fields` has lower-case keys; its values are text, or lists and mappings of text."""

    fields: dict[str, Any]
    body: str
    _entries: list[_Entry]
    _opening: str = "---\n"
    _closing: str = "---\n"

    @classmethod
    def parse(cls, text: str) -> Document:
        """Raises `InputError` if the text has frontmatter that cannot be read."""
        if not (opening := _OPENING.match(text)):
            return cls({}, text, [])
        closing = _CLOSING.search(text, opening.end())
        header = text[opening.end() : closing.start() if closing else None]
        if not closing:
            if _KEY.match(header.lstrip()):
                raise InputError("its frontmatter has no closing `---` line; add one")
            return cls({}, text, [])
        if _is_prose(header):
            return cls({}, text, [])
        entries = _split_entries(header, first_line=opening[0].count(opening[1]) + 1)
        return cls(_load(entries), text[closing.end() :], entries, opening[0], closing[0])

    @classmethod
    def parse_header(cls, text: str) -> Document:
        """Read a file that is all keys, such as `brain.yaml`. `header_text` writes it back."""
        entries = _split_entries(text.removeprefix("---\n").rstrip() + "\n", first_line=1)
        return cls(_load(entries), "", entries)

    def header_text(self, changes: Mapping[str, Any]) -> str:
        """The header with these keys set. None removes a key."""
        pending = dict(changes)
        lines: list[str] = []
        for key, old in self._entries:
            if key not in pending:
                lines += old
                continue
            if (value := pending.pop(key)) is not None:
                indent = old[0][: len(old[0]) - len(old[0].lstrip())]
                comment = _comment(key, old[0])
                lines.append(indent + _dump_entry(key, value) + comment + self._newline)
            lines += (line for line in old[1:] if not line.strip() or _is_comment(line, old[0]))
        added = (_dump_entry(key, value) for key, value in pending.items() if value is not None)
        return "".join(lines) + "".join(self._indent + line + self._newline for line in added)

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

    @property
    def _indent(self) -> str:
        """That of the last key. Any deeper, and a new key would read as part of its value."""
        last = next((entry.lines[0] for entry in reversed(self._entries) if entry.key), "")
        return last[: len(last) - len(last.lstrip())]


def render(fields: Mapping[str, Any], body: str = "") -> str:
    """A new file."""
    header = "".join(f"{_dump_entry(key, value)}\n" for key, value in fields.items())
    return f"---\n{header}---\n{body}\n" if body else f"---\n{header}---\n"


def _dump_entry(key: str, value: Any) -> str:
    return f"{key}: {dump_value(value, is_date=key in _DATE_KEYS)}"


def _is_prose(header: str) -> bool:
    """Whether the two `---` lines are only rules in a text that has no frontmatter."""
    lines = [line.strip() for line in header[:MAX_HEADER_BYTES].splitlines()]
    content = [line for line in lines if line and not line.startswith("#")]
    if not content:
        return False
    return not content[0].startswith(("- ", "[", "{")) and not any(map(_KEY.match, content))


def _is_comment(line: str, key_line: str) -> bool:
    is_block_text = key_line.rstrip("+-\r\n ").endswith(("|", ">")) and line[0].isspace()
    return line.lstrip().startswith("#") and not is_block_text


def _comment(key: str, line: str) -> str:
    value = line.rstrip()
    if key in _PROSE_KEYS and _SENTENCE_WITH_HASH.match(_KEY.sub("", value.lstrip(), count=1)):
        return ""
    match = _COMMENT.search(value, max(value.rfind('"'), value.rfind("'"), 0))
    return match[0] if match else ""


def _split_entries(header: str, first_line: int) -> list[_Entry]:
    if len(header.encode(errors="replace")) > MAX_HEADER_BYTES:
        raise InputError("its frontmatter is over the limit of 64 KB; move text to the body")
    entries, indent, seen = [_Entry("", [])], None, set()
    for number, line in enumerate(_LINE.findall(header), first_line):
        text = line.lstrip(" \t")
        depth = len(line) - len(text)
        if not text.strip() or text.startswith("#"):
            entries[-1].lines.append(line)
        elif (indent is None or depth <= indent) and (match := _KEY.match(text)):
            key, indent = match[2].lower().replace("-", "_"), depth
            if key in seen:
                raise InputError(f"line {number} repeats a key of its frontmatter; remove one")
            seen.add(key)
            entries.append(_Entry(key, [line]))
        elif indent is not None and (depth > indent or _continues(entries[-1], text)):
            entries[-1].lines.append(line)
        else:
            raise InputError(f"line {number} of its frontmatter is not `key: value`; correct it")
    return entries


def _continues(entry: _Entry, text: str) -> bool:
    value = entry.lines[0].partition(":")[2].strip()
    is_open_quote = value.startswith('"') and not entry.lines[-1].rstrip().endswith('"')
    return text.startswith(("-", "]", "}")) or is_open_quote


def _load(entries: list[_Entry]) -> dict[str, Any]:
    handler = None

    def parse_yaml(text: str) -> Any:
        nonlocal handler
        if handler is None:
            from cyberbrain.domain.yaml_handler import TextHandler

            handler = TextHandler()
        loaded = handler.load(f"key: {text}")
        return loaded.get("key") if isinstance(loaded, dict) and len(loaded) == 1 else None

    return {entry.key: _load_entry(entry, parse_yaml) for entry in entries if entry.key}


def _load_entry(entry: _Entry, parse_yaml: Callable[[str], Any]) -> Any:
    first = _KEY.sub("", entry.lines[0].strip(), count=1)
    rest = [line.rstrip("\r\n") for line in entry.lines[1:] if not _is_comment(line, first)]
    is_prose = entry.key in _PROSE_KEYS
    if not any(line.strip() for line in rest):
        return _load_line(first, parse_yaml, is_prose=is_prose)
    lines = [line.strip() for line in rest if line.strip()]
    is_plain = bool(first) and first[0] not in "\"'[{|>&"
    if is_plain and is_prose:
        return " ".join([first, *lines])
    indented = (f" {line}".expandtabs(2) for line in rest)
    if (value := parse_yaml("\n".join([first, *indented]))) is not None:
        return value
    if not first and all(line.startswith("-") for line in lines):
        return [_load_line(line[1:].strip(), parse_yaml, is_prose=True) for line in lines]
    if is_plain:
        return " ".join([first, *lines])
    raise InputError(f"`{entry.key}` in its frontmatter is not valid YAML; correct it")


def _load_line(text: str, parse_yaml: Callable[[str], Any], *, is_prose: bool) -> Any:
    value: Any = load_value(text)
    if value is None and text[0] in "\"'[{&*|>":
        value = parse_yaml(text)
        # In a sentence or a glob, `&` and braces are ordinary characters.
        if (text[0] == "&" and is_prose) or (text[0] == "[" and not _is_flat(value)):
            value = None
    if isinstance(value, str) or (value is not None and not is_prose):
        return "" if text in ("~", "null") and not is_prose else value
    is_whole = is_prose and _SENTENCE_WITH_HASH.match(text)
    typed = text if is_whole else _COMMENT.sub("", f" {text}").strip()
    if typed[:1] in ("[", '"') and typed.count({"[": "]", '"': '"'}[typed[0]], 1) == 0:
        raise InputError("its frontmatter has a bracket or quote that is never closed; close it")
    if is_prose or not (typed.startswith("[") and typed.endswith("]")):
        return typed
    return list(_split_list(typed[1:-1]))


def _is_flat(value: Any) -> bool:
    return isinstance(value, list) and all(isinstance(item, str) for item in value)


def _split_list(text: str) -> Iterator[str]:
    for item in _LIST_ITEM.findall(text):
        item = item.strip()
        yield item[1:-1] if len(item) > 1 and item[0] == item[-1] and item[0] in "\"'" else item
