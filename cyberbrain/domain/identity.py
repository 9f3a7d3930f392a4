"""Ids and hashes. Stored brains depend on every one of them, so none may change."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import count

from cyberbrain.domain.memory import MAX_ID_LENGTH, Memory
from cyberbrain.text.terms import fold, normalise

_SLUG_LENGTH = 44
_SUFFIX_LENGTH = 6
_canonical = json.JSONEncoder(sort_keys=True, separators=(",", ":")).encode


def digest(value: object, length: int = 24) -> str:
    """The SHA-256 of a value's canonical JSON, cut to `length` hex digits."""
    return hashlib.sha256(_canonical(value).encode()).hexdigest()[:length]


def statement_hash(memory: Memory) -> str:
    """A hash of the memory's normalised summary and its scope."""
    scope = [tuple(memory.agents), tuple(memory.projects)]
    if memory.folders:  # Only then, so that every other hash stays as it was stored.
        scope.append(tuple(memory.folders))
    return _statement_hash(memory.summary, *scope)


def content_hash(memory: Memory) -> str:
    """A hash that exact duplicates share: of the statement, body, `needs` and `provides`."""
    step = [sorted(memory.needs), sorted(memory.provides)]
    return digest([statement_hash(memory), memory.body, *step], 16)


@lru_cache(maxsize=8)  # One write asks for the same hash several times.
def _statement_hash(summary: str, *scope: tuple[str, ...]) -> str:
    return digest(["memory", normalise(summary), *(sorted(map(fold, names)) for names in scope)])


def id_from_summary(summary: str) -> str:
    return _slug(summary, _SLUG_LENGTH)


def id_from_name(name: str) -> str:
    """An id made from a file name without its extension, or from a malformed `id`."""
    return _slug(name, MAX_ID_LENGTH)


def alternative_ids(taken: str, seed: str) -> Iterator[str]:
    """Ids to try after a collision."""
    return (_with_suffix(taken, [seed, attempt]) for attempt in count())


def _slug(text: str, length: int) -> str:
    folded = fold(text).replace("'", "")
    slug = "-".join(re.findall(r"[a-z0-9]+", folded))
    is_whole = folded.isascii() or not any(c.isalnum() and not c.isascii() for c in folded)
    if slug and is_whole and len(slug) <= length:
        return slug
    if len(slug) > length:
        slug = slug[: length - _SUFFIX_LENGTH].rpartition("-")[0] or slug[:length]
    return _with_suffix(slug or "m", folded)


def _with_suffix(slug: str, seed: object) -> str:
    stem = slug[: MAX_ID_LENGTH - _SUFFIX_LENGTH - 1].rstrip("-")
    return f"{stem}-{digest(seed, _SUFFIX_LENGTH)}"
