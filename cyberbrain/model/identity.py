"""Ids and hashes. Stored brains depend on every one of them, so none may change."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Iterator
from itertools import count

from cyberbrain.model.memory import MAX_ID_LENGTH, Memory
from cyberbrain.text.terms import fold, normalise

_SLUG_LENGTH = 40
_SUFFIX_LENGTH = 6


def digest(value: object, length: int = 24) -> str:
    """The SHA-256 of a value's canonical JSON, cut to `length` hex digits."""
    canonical = json.dumps(value, sort_keys=True, separators=(",", ":"))
    return hashlib.sha256(canonical.encode()).hexdigest()[:length]


def statement_hash(memory: Memory) -> str:
    """The same for two memories with the same normalised summary and scope."""
    scope = [sorted(map(fold, names)) for names in (memory.agents, memory.projects)]
    return digest(["memory", normalise(memory.summary), *scope])


def content_hash(memory: Memory) -> str:
    """The same for exact duplicates: one statement, one body, and one step if it is a step."""
    step = [sorted(memory.needs), sorted(memory.provides)]
    return digest([statement_hash(memory), memory.body, *step], 16)


def id_from_summary(summary: str) -> str:
    return _slug(summary, _SLUG_LENGTH)


def id_from_name(name: str) -> str:
    """From a file name without its extension, or from an `id` that is not in the right form."""
    return _slug(name, MAX_ID_LENGTH)


def alternative_ids(taken: str, seed: str) -> Iterator[str]:
    """Ids to try after a collision."""
    return (_with_suffix(taken, [seed, attempt]) for attempt in count())


def _slug(text: str, length: int) -> str:
    folded = fold(text).replace("'", "")
    slug = "-".join(re.findall(r"[a-z0-9]+", folded))
    if len(slug) > length:
        slug = slug[: length + 1].rpartition("-")[0] or slug[:length]
    if slug and (folded.isascii() or not any(c.isalnum() and not c.isascii() for c in folded)):
        return slug
    return _with_suffix(slug or "m", folded)


def _with_suffix(slug: str, seed: object) -> str:
    stem = slug[: MAX_ID_LENGTH - _SUFFIX_LENGTH - 1].rstrip("-")
    return f"{stem}-{digest(seed, _SUFFIX_LENGTH)}"
