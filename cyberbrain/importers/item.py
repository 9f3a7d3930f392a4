"""A memory as read from a file, and the stamp by which a later import recognises it."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import islice, product
from typing import Any, NamedTuple

from cyberbrain.domain.codec import fields_from
from cyberbrain.domain.enrichment import ENRICHED_KEYS
from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.identity import digest
from cyberbrain.domain.memory import AUTHORED_KEYS, DEFAULTS, HEADER_KEYS, Fields, Memory

STATED_KEYS = (*(key for key in AUTHORED_KEYS if key != "id"), "status", "merged_into")
# Each try is a chance for an edited memory to match the stamp's short hash by accident.
_MAX_TRIES = 2000


@dataclass(slots=True)
class ImportItem:
    """`fields` are clean and hold no defaults. An `id` among them is one that the file chose."""

    fields: Fields
    line: int = 0
    # The headings or id that follow `#` in the origin.
    anchor: str = ""
    # Whether its origin alone identifies it, however much its text changes.
    keyed: bool = False
    # An id to try, such as the file's name. It gives way if it is taken.
    name: str = ""
    # The file is in our own memory format, so its author has already shaped it.
    is_memory: bool = False
    # From our own export: stored as it is, with its own source and origin.
    restored: bool = False
    # The hash of what was read, and of `fields` where those have come to differ from it.
    read: str = ""
    written: str = ""
    # The part of the file that it was made from, and the splitter's name for that part.
    text: str = ""
    role: str = ""
    # Fields that we work out rather than read. `read` leaves them out, so that a better guess in
    # a later release is not taken for a change to the file.
    inferred: Fields = field(default_factory=dict)
    stated: Fields = field(default_factory=dict)  # Where there are any: the fields without them.
    ignored_keys: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        self.fields = {
            key: value
            for key, value in self.fields.items()
            if (value != DEFAULTS[key] or key == "source")
            and (self.restored or key not in ("source", "origin", "origin_hash"))
        }

    def seal(self) -> None:
        """Hash what was read, and then add what was inferred."""
        self.read = stated_hash(self.fields)
        if self.inferred:
            self.stated = self.fields
            fields = self.fields | self.inferred
            self.fields = {key: value for key, value in fields.items() if value != DEFAULTS[key]}
            self.written = stated_hash(self.fields)

    @property
    def is_limited(self) -> bool:
        """Whether its file limits it to some paths or to a folder. Inferred cues are no limit."""
        return "paths" in (self.stated or self.fields)

    def differs_only_in_text(self, memory: Memory) -> bool:
        """Whether the memory was read from this same item, when it had the memory's words."""
        text = {"summary": memory.summary, "body": memory.body}
        return stated_hash((self.stated or self.fields) | text) == Stamp.of(memory).read


class Stamp(NamedTuple):
    """The three parts of an `origin_hash`. Stored brains depend on their form.

    `place` tells files of one name apart. `read` changes when the source does, and `written`
    stops matching the memory when a person edits it. Triggers, cues and steps that are only added
    to it, as by `enrich`, are no edit.
    """

    place: str
    read: str
    written: str

    @classmethod
    def of(cls, memory: Memory) -> Stamp:
        parts = (memory.origin_hash or "").split("-")
        if len(parts) != len(cls._fields):
            return cls("", "", "")
        return cls(*parts)

    @classmethod
    def for_item(cls, item: ImportItem, place: str) -> Stamp:
        return cls(place, item.read, (item.written or item.read)[:6])

    def rewritten(self, imported: Memory, fields: Mapping[str, Any]) -> Stamp:
        """Return the stamp for the same source after these fields are set in what was imported."""
        return self._replace(
            written=stated_hash(vars(imported) | dict(fields))[: len(self.written)]
        )

    def __str__(self) -> str:
        return "-".join(self)


def as_imported(memory: Memory) -> Memory | None:
    """Return a whole memory without what was added since its import, or None if it was edited.

    Additions go at the end of a list, so the imported lists are the prefixes that fit the stamp.
    """
    written = Stamp.of(memory).written
    if stated_hash(vars(memory)).startswith(written):
        return memory
    lists = [getattr(memory, key) for key in ENRICHED_KEYS]
    prefixes = [[values[:end] for end in range(len(values) + 1)] for values in lists]
    for choice in islice(product(*prefixes), _MAX_TRIES):
        fields: Fields = dict(zip(ENRICHED_KEYS, choice, strict=True))
        if stated_hash(vars(memory) | fields).startswith(written):
            return replace(memory, **fields)
    return None


def with_additions(fields: Fields, memory: Memory, imported: Memory) -> Fields:
    """Return an update's fields, followed by what was added to the memory since its import."""
    extended = dict(fields)
    for key in fields.keys() & set(ENRICHED_KEYS):
        added = getattr(memory, key)[len(getattr(imported, key)) :]
        extended[key] = clean_field(key, [*fields[key], *added])
    return extended


def unknown_keys(record: Iterable[str], also_used: Iterable[str]) -> tuple[str, ...]:
    """Return the keys of a record in our own format that give no field."""
    used = {*HEADER_KEYS, "description", "title", *also_used}
    # Only the codec knows which other spellings it takes, such as `tag` for `tags`.
    return tuple(key for key in record if key not in used and not _gives_a_field(key))


@lru_cache(maxsize=256)
def _gives_a_field(key: str) -> bool:
    return fields_from({key: "x"}, "") != fields_from({}, "")


def as_distilled(read: str) -> str:
    """Return the `read` hash for the sentences that a model drew from a document."""
    return f"{read}d"


def stated_hash(fields: Mapping[str, Any]) -> str:
    """Hash the fields that a file can state, leaving out those that have their defaults."""
    stated = {k: fields[k] for k in STATED_KEYS if k in fields and fields[k] != DEFAULTS[k]}
    return digest(stated, 10)
