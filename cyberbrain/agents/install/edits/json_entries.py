"""Setup's entries in a JSON file: recognised by their content, not their position."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from cyberbrain.agents.install.edits.base import (
    UndoRecord,
    UneditableError,
    append_paragraph,
    cut_paragraph,
    is_our_hook,
)
from cyberbrain.agents.install.edits.jsonc import JsoncDocument, JsonPath, without_comments

_ABSENT = object()
_INSTALLED_AT = re.compile(r"""^(\w+\()?["']?(?:/|[A-Za-z]:).*cyberbrain(?:\.exe)?["']?(?= )""")


@dataclass(frozen=True)
class JsonEntry:
    """A member of the object at `path`, or with no `key` an item of the array there."""

    path: tuple[str, ...]
    key: str | None
    value: Any
    group: Mapping[str, str] | None = None  # If set, the item is in {**group, "hooks": [item]}.
    required: tuple[str, ...] = ()  # Keys of the value that an older entry is given too.
    retired: bool = False  # An earlier release added it, so adding now takes it out.
    widens: bool = False  # A bare word on the path means {"*": word}.
    shared: bool = False  # Other people's entries in the file need it too.

    @property
    def label(self) -> str:
        return ".".join((*self.path, _identity(self.key or self.value)))

    def places(self, document: JsoncDocument) -> list[JsonPath]:
        """Return where the document has this entry, even with another program path in it."""
        identity = _identity(self.key or self.value)
        return [
            path for path, sibling in self._siblings(document) if _identity(sibling) == identity
        ]

    def _siblings(self, document: JsoncDocument) -> Iterator[tuple[JsonPath, Any]]:
        """Yield the path of each key, or each item, of the container that this entry goes in."""
        container = document.get(self.path)
        if self.key and isinstance(container, dict):
            for key in container:
                yield (*self.path, key), key
        elif not self.key and isinstance(container, list):
            arrays: list[JsonPath] = [self.path]
            if self.group is not None:
                arrays = [(*self.path, index, "hooks") for index in range(len(container))]
            for array in arrays:
                items = document.get(array)
                if isinstance(items, list):
                    for index, item in enumerate(items):
                        yield (*array, index), item


def _identity(value: Any) -> str:
    """Return what identifies an entry wherever CyberBrain is installed, or "" for others' hooks."""
    if isinstance(value, str):
        return _INSTALLED_AT.sub(r"\1/cyberbrain", value)
    if is_our_hook(value):
        return "hook"
    return ""


@dataclass(frozen=True)
class JsonEntries:
    entries: Sequence[JsonEntry]

    def find(self, text: str) -> dict[str, Any]:
        if not without_comments(text).strip():
            return {}
        document = JsoncDocument(text)
        ours = (entry for entry in self.entries if not entry.shared)
        return {
            entry.label: document.get(path) for entry in ours for path in entry.places(document)
        }

    def add(self, text: str, record: UndoRecord) -> str:
        if not without_comments(text).strip():
            text = append_paragraph(text, "{}")
            record.spelled[_pointer(())] = ""
        document = JsoncDocument(text)
        for entry in self.entries:
            places = entry.places(document)
            if places and entry.label in record.theirs:
                continue
            place = self._place_to_update(document, entry, places)
            if entry.retired:
                document = _delete_all(document, entry, record)
            elif place:
                document = _update(document, entry, place)
            else:
                record.theirs = [label for label in record.theirs if label != entry.label]
                if entry.shared:
                    record.shared.append(entry.label)
                document = _insert(document, entry, record)
        return document.text

    def remove(self, text: str, record: UndoRecord) -> str:
        if not self.find(text):
            return text
        document = JsoncDocument(text)
        for entry in reversed(self.entries):
            if entry.label in record.theirs or _still_needed(document, entry, record):
                continue
            document = _delete_all(document, entry, record)
        if not document.data and record.spelled.get(_pointer(())) == "":
            code = without_comments(document.text)
            return cut_paragraph(document.text, code.index("{"), code.index("}") + 1)
        return document.text

    def _place_to_update(
        self, document: JsoncDocument, entry: JsonEntry, places: list[JsonPath]
    ) -> JsonPath | None:
        """Return the entry's exact place, or else one that none of the other entries has.

        The rules for a link to the program and for its target differ only in the path.
        """
        spellings = [place[-1] if entry.key else document.get(place) for place in places]
        own = entry.key or entry.value
        if own in spellings:
            return places[spellings.index(own)]
        taken = [other.key or other.value for other in self.entries if other.path == entry.path]
        for place, spelling in zip(places, spellings, strict=True):
            if spelling not in taken:
                return place
        return None


def _pointer(path: JsonPath) -> str:
    return "/" + "/".join(map(str, path))


def _insert(document: JsoncDocument, entry: JsonEntry, record: UndoRecord) -> JsoncDocument:
    """Add the entry, with any containers on its path that are missing."""
    key = entry.key
    value = entry.value
    if entry.group is not None:
        value = {**entry.group, "hooks": [value]}
    path = entry.path
    while document.get(path, _ABSENT) is _ABSENT:
        value = {key: value} if key else [value]
        key = path[-1]
        path = path[:-1]
    found = document.get(path)
    empty: object = {} if key else []
    if found is None or found == empty or (entry.widens and isinstance(found, str)):
        record.spelled.setdefault(_pointer(path), document.source_at(path))
        if found != empty:
            document = document.replace_value(path, json.dumps(empty))
        if isinstance(found, str):
            document = document.append(path, "*", found)
    elif not isinstance(found, type(empty)):
        expected = "an object" if key else "a list"
        raise UneditableError(f"`{'.'.join(path)}` is not {expected}")
    return document.append(path, key, value)


def _update(document: JsoncDocument, entry: JsonEntry, place: JsonPath) -> JsoncDocument:
    """Point an entry at this installation. What else the person changed in it stays."""
    found = document.get(place)
    if entry.key and place[-1] != entry.key:
        return document.append(entry.path, entry.key, found).delete(place)
    if not entry.key and isinstance(found, str) and found != entry.value:
        return document.replace_value(place, json.dumps(entry.value, ensure_ascii=False))
    if isinstance(found, dict) and isinstance(entry.value, dict):
        for key in ("command", "args"):
            if key in found and key in entry.value and found[key] != entry.value[key]:
                source = json.dumps(entry.value[key], ensure_ascii=False)
                document = document.replace_value((*place, key), source)
        for key in entry.required:
            if key not in found:
                document = document.append(place, key, entry.value[key])
    return document


def _still_needed(document: JsoncDocument, entry: JsonEntry, record: UndoRecord) -> bool:
    """Whether a shared entry was there before, or others have joined a file that setup began."""
    joined = _pointer(()) in record.spelled and len(document.data) > 1
    return entry.shared and (entry.label not in record.shared or joined)


def _delete_all(document: JsoncDocument, entry: JsonEntry, record: UndoRecord) -> JsoncDocument:
    while places := entry.places(document):
        document = _delete(document, places[-1], record)
    return document


def _delete(document: JsoncDocument, place: JsonPath, record: UndoRecord) -> JsoncDocument:
    """Delete an entry, and the containers that only existed to hold it."""
    document = document.delete(place)
    parent = place[:-1]
    remaining = document.get(parent)
    has_comment = _has_comment(document.source_at(parent))
    original_source = record.spelled.get(_pointer(parent))
    if original_source:
        original = json.loads(without_comments(original_source))
        unchanged = remaining == {"*": original} if isinstance(original, str) else not remaining
        if unchanged and (not has_comment or _has_comment(original_source)):
            return document.replace_value(parent, original_source)
    elif parent and not remaining and not has_comment:
        in_group = len(parent) > 1 and isinstance(parent[-2], int)
        if in_group:
            parent = parent[:-1]
        return _delete(document, parent, record)
    return document


def _has_comment(source: str) -> bool:
    return without_comments(source) != source
