"""Setup's entries in a JSON file: found again by what they say, whatever has moved them."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from cyberbrain.agents.install.edits.base import (
    Memo,
    UneditableError,
    append_paragraph,
    cut_paragraph,
)
from cyberbrain.agents.install.edits.jsonc import Document, JsonPath, without_comments

_ABSENT = object()
_INSTALLED_AT = re.compile(r"""^(\w+\()?["']?(?:/|[A-Za-z]:).*cyberbrain(?:\.exe)?["']?(?= )""")
_HOOK = re.compile(r"""cyberbrain(?:\.exe)?["']? hook\b""", re.IGNORECASE)


@dataclass(frozen=True)
class Entry:
    """A member of the object at `path`, or with no `key` an item of the array there."""

    path: tuple[str, ...]
    key: str | None
    value: Any
    grouped: bool = False  # The item stands in a group: {"hooks": [item]}.
    widens: bool = False  # A bare word on the path means {"*": word}.
    shared: bool = False  # Other people's entries in the file need it too.

    @property
    def label(self) -> str:
        return ".".join((*self.path, _identity(self.key or self.value)))

    def places(self, document: Document) -> list[JsonPath]:
        """Where the document has this entry, maybe from an installation at another path."""
        mine = _identity(self.key or self.value)
        return [path for path, seen in self._neighbours(document) if _identity(seen) == mine]

    def _neighbours(self, document: Document) -> Iterator[tuple[JsonPath, Any]]:
        container = document.get(self.path)
        if self.key and isinstance(container, dict):
            yield from (((*self.path, key), key) for key in container)
        elif not self.key and isinstance(container, list):
            arrays: list[JsonPath] = [self.path]
            if self.grouped:
                arrays = [(*self.path, index, "hooks") for index in range(len(container))]
            for array in arrays:
                if isinstance(items := document.get(array), list):
                    yield from (((*array, index), item) for index, item in enumerate(items))


def _identity(value: Any) -> str:
    if isinstance(value, str):
        return _INSTALLED_AT.sub(r"\1/cyberbrain", value)
    return "hook" if isinstance(value, dict) and _HOOK.search(str(value.get("command"))) else ""


@dataclass(frozen=True)
class JsonEntries:
    entries: Sequence[Entry]

    def find(self, text: str) -> dict[str, Any]:
        if not without_comments(text).strip():
            return {}
        document = Document(text)
        ours = (entry for entry in self.entries if not entry.shared)
        return {
            entry.label: document.get(path) for entry in ours for path in entry.places(document)
        }

    def add(self, text: str, memo: Memo) -> str:
        if not without_comments(text).strip():
            text = append_paragraph(text, "{}")
            memo.spelled[_name(())] = ""
        document = Document(text)
        for entry in self.entries:
            if not (places := entry.places(document)):
                memo.theirs = [label for label in memo.theirs if label != entry.label]
                memo.shared += [entry.label] * entry.shared
                document = _insert(document, entry, memo)
            elif entry.label not in memo.theirs:
                document = _update(document, entry, places[0])
        return document.text

    def remove(self, text: str, memo: Memo) -> str:
        if not self.find(text):
            return text
        document = Document(text)
        for entry in reversed(self.entries):
            if entry.label in memo.theirs or _still_needed(document, entry, memo):
                continue
            while places := entry.places(document):
                document = _take_out(document, places[-1], memo)
        if not document.data and memo.spelled.get(_name(())) == "":
            code = without_comments(document.text)
            return cut_paragraph(document.text, code.index("{"), code.index("}") + 1)
        return document.text


def _name(path: JsonPath) -> str:
    return "/" + "/".join(map(str, path))


def _insert(document: Document, entry: Entry, memo: Memo) -> Document:
    key, value = entry.key, {"hooks": [entry.value]} if entry.grouped else entry.value
    path = entry.path
    while document.get(path, _ABSENT) is _ABSENT:
        key, value, path = path[-1], {key: value} if key else [value], path[:-1]
    found = document.get(path)
    empty: object = {} if key else []
    if found is None or found == empty or (entry.widens and isinstance(found, str)):
        memo.spelled.setdefault(_name(path), document.spelling(path))
        if found != empty:
            document = document.respell(path, json.dumps(empty))
        if isinstance(found, str):
            document = document.append(path, "*", found)
    elif not isinstance(found, type(empty)):
        raise UneditableError(f"`{'.'.join(path)}` is not {'an object' if key else 'a list'}")
    return document.append(path, key, value)


def _update(document: Document, entry: Entry, place: JsonPath) -> Document:
    """Point an entry at this installation. What else the person changed in it stays."""
    found = document.get(place)
    if entry.key and place[-1] != entry.key:
        return document.append(entry.path, entry.key, found).delete(place)
    if not entry.key and isinstance(found, str) and found != entry.value:
        return document.respell(place, json.dumps(entry.value, ensure_ascii=False))
    if isinstance(found, dict) and isinstance(entry.value, dict):
        for key in ("command", "args"):
            if key in found and found[key] != (wanted := entry.value.get(key, found[key])):
                document = document.respell((*place, key), json.dumps(wanted, ensure_ascii=False))
    return document


def _still_needed(document: Document, entry: Entry, memo: Memo) -> bool:
    """Whether a shared entry was there before, or others have joined a file that setup began."""
    joined = _name(()) in memo.spelled and len(document.data) > 1
    return entry.shared and (entry.label not in memo.shared or joined)


def _take_out(document: Document, place: JsonPath, memo: Memo) -> Document:
    """Delete an entry, and the containers that only existed to hold it."""
    document, parent = document.delete(place), place[:-1]
    left = document.get(parent)
    has_comment = without_comments(document.spelling(parent)) != document.spelling(parent)
    if spelling := memo.spelled.get(_name(parent)):
        was = json.loads(without_comments(spelling))
        unchanged = left == {"*": was} if isinstance(was, str) else not left
        if unchanged and (not has_comment or without_comments(spelling) != spelling):
            return document.respell(parent, spelling)
    elif parent and not left and not has_comment:
        in_group = len(parent) > 1 and isinstance(parent[-2], int)
        return _take_out(document, parent[:-1] if in_group else parent, memo)
    return document
