"""Turns frontmatter as people type it into valid YAML that says what they meant.

Each top-level entry is repaired by itself, so that a slip in one changes no other.
"""

from __future__ import annotations

import re
from typing import Any

import frontmatter
import yaml
from frontmatter.default_handlers import YAMLHandler

from cyberbrain.domain.scalars import dump_value, is_plain, load_simple
from cyberbrain.errors import InputError

_MAX_DEPTH = 20
# Keys that hold a sentence, in which brackets, braces and `&` are punctuation.
_PROSE_KEYS = ("summary", "title", "description", "name", "reason")
_SIMPLE_LIST = re.compile(r"\[\w[\w ./-]*+(?:, \w[\w ./-]*+)*+\]")
_LIST_ITEM = re.compile(r"""(?:"[^"]*"|'[^']*'|\{[^{}]{0,500}\}|[^,])+""")
_COMMENT = re.compile(r"(?:^|(?<![ \t])[ \t]++)#(?:[ \t].*)?$")
# To YAML a lone `#` starts a comment, but a sentence that plainly goes on past it is kept whole.
_SENTENCE_WITH_HASH = re.compile(
    r"""(?!["'])(?:[^#]|#(?! ))*?"""
    r"(?:\b(?:an?|the|with|of|by|as|use) #|[^\s.!?。！？] # .*[.!?。！？，；])"
)
# To YAML the `\t` and `\n` of "D:\temp\new" are a tab and a line break.
_QUOTED_WINDOWS_PATH = re.compile(
    r'(?:^|^\[|, ?)"[^"]*?(?<![A-Za-z0-9])[A-Za-z]:\\(?![\\"]|u[0-9a-f]{4}|U[0-9a-f]{8})'
)


class _TextHandler(YAMLHandler):
    """Leaves every scalar as text, so that `no`, `12:30` and `1234e56` stay as they were typed."""

    def load(self, fm: str, **kwargs: object) -> Any:
        return super().load(fm, Loader=_LOADER)


_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_HANDLER = _TextHandler()


def load_fields(entries: dict[str, list[str]]) -> dict[str, Any]:
    """Repair and parse a header, given as the lines of each key's value."""
    fields = {key: _simple_value(key, lines) for key, lines in entries.items()}
    others = {key: entries[key] for key, value in fields.items() if value is None}
    if others:
        fields |= _load_repaired(others)
    return fields


def _simple_value(key: str, lines: list[str]) -> str | list[str] | None:
    is_prose_in_brackets = key in _PROSE_KEYS and lines[0].startswith("[")
    if len(lines) > 1 or is_prose_in_brackets:
        return None
    return load_simple(lines[0])


def _load_repaired(entries: dict[str, list[str]]) -> dict[str, Any]:
    repair = Repair()
    header = "".join(f'"{key}": {repair.value(key, lines)}\n' for key, lines in entries.items())
    try:
        fields, _ = frontmatter.parse(f"---\n{header}---", handler=_HANDLER)
    except yaml.YAMLError:
        # The parser's message could quote a secret.
        raise InputError("its frontmatter is not valid YAML; correct it") from None
    return dict(fields)


class Repair:
    """Repairs the values of one header. It remembers their anchors in order to refuse aliases."""

    def __init__(self) -> None:
        self._anchors: set[str] = set()

    def value(self, key: str, lines: list[str]) -> str:
        """Valid YAML for a key's value. `lines` begin with what follows the colon."""
        first = lines[0]
        is_prose = key in _PROSE_KEYS
        rest = [line.strip() for line in lines[1:] if line.strip()]
        if not rest:
            return self._one_line(first, is_prose)
        is_wrapped_text = first != "" and first[0] not in "\"'[{|>&"
        is_list = first == "" and all(line.startswith("-") for line in rest)
        items = [line[1:].strip() for line in rest if is_list]
        if not (is_wrapped_text and is_prose) and not any(map(_QUOTED_WINDOWS_PATH.match, items)):
            text = "\n".join([first, *(f" {line}".expandtabs(2) for line in lines[1:])])
            if self._parse(text) is not None:
                return text
        if is_list:
            return "".join(f"\n- {self._one_line(item, is_prose=True)}" for item in items)
        if is_wrapped_text:
            return dump_value(" ".join([first, *rest]))
        raise InputError(f"`{key}` in its frontmatter is not valid YAML; correct it")

    def _one_line(self, text: str, is_prose: bool) -> str:
        if text in ("~", "null") and not is_prose:
            return '""'
        if is_plain(text) or self._is_meant_as_yaml(text, is_prose):
            return text
        if is_prose and _SENTENCE_WITH_HASH.match(text):
            return dump_value(_as_typed(text, is_prose))
        typed = _COMMENT.sub("", text)
        comment = "".join(filter(str.isprintable, text.removeprefix(typed).strip()))
        return f"{dump_value(_as_typed(typed, is_prose))} {comment}".rstrip()

    def _is_meant_as_yaml(self, text: str, is_prose: bool) -> bool:
        if not is_prose and _SIMPLE_LIST.fullmatch(text):
            return True
        if text[0] not in "\"'[{&*|>" or (text[0] in '"[' and _QUOTED_WINDOWS_PATH.search(text)):
            return False
        value = self._parse(text)
        if is_prose:
            return isinstance(value, str) and text[0] != "&"
        if isinstance(value, list) and text[0] == "[":
            return all(isinstance(item, str) for item in value)  # `[{a,b}]` is a list of globs.
        return value is not None

    def _parse(self, text: str) -> Any:
        """The value that YAML reads in the text, or None if it is not YAML."""
        entry = f"key: {text}\n"
        try:
            self._refuse_depth_and_aliases(entry)
            loaded = _HANDLER.load(entry)
        except (yaml.YAMLError, ValueError):
            return None
        return loaded["key"] if len(loaded) == 1 else None

    def _refuse_depth_and_aliases(self, entry: str) -> None:
        depth = 0
        for event in yaml.parse(entry, Loader=_LOADER):
            if isinstance(event, yaml.CollectionStartEvent):
                depth += 1
            elif isinstance(event, yaml.CollectionEndEvent):
                depth -= 1
            if depth > _MAX_DEPTH:
                raise InputError("its frontmatter is nested too deeply; flatten it")
            if isinstance(event, yaml.AliasEvent):
                # With no such anchor it is only text, such as `*.py` or `*Draft*`.
                if event.anchor in self._anchors:
                    raise InputError("its frontmatter uses a YAML alias; write the value out")
            elif isinstance(event, yaml.NodeEvent) and event.anchor:
                self._anchors.add(event.anchor)


def _as_typed(text: str, is_prose: bool) -> str | list[str]:
    """The text or list that a person means by a line that is not YAML."""
    if (text.startswith("[") and "]" not in text) or (text[:1] == '"' and '"' not in text[1:]):
        raise InputError("its frontmatter has a bracket or quote that is never closed; close it")
    if text.startswith('"') and text.count('"') == 2:
        return _unquoted(text)
    if text.startswith("[") and text.endswith("]") and not is_prose:
        return [_unquoted(item.strip()) for item in _LIST_ITEM.findall(text[1:-1])]
    return text


def _unquoted(text: str) -> str:
    if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'":
        return text[1:-1]
    return text
