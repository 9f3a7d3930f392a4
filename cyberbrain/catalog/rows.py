"""A catalog row: what routing needs to know of one memory file, as a line of JSON."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from typing import Any

from cyberbrain.domain.memory import DEFAULTS, HEADER_KEYS, Memory
from cyberbrain.errors import InputError
from cyberbrain.text.terms import is_cjk, terms

# Raise this when a file would now give another row. Older rows are then parsed afresh.
GENERATOR = 2
_SECRET_PROBLEM = "it holds a secret"
SECRET_NAME_PROBLEM = f"{_SECRET_PROBLEM} in its name"

_MAX_KEYWORDS = 32
_ENCODER = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"))
_TYPES: dict[str, type | tuple[type, ...]] = {
    **{key: type(DEFAULTS[key]) for key in HEADER_KEYS},
    **{key: str for key in HEADER_KEYS if DEFAULTS[key] is None},
    **dict.fromkeys(("path", "blob", "digest", "problem", "keywords"), str),
    "cost": (int, float),
    "tokens": int,
    "generator": int,
}

Row = dict[str, Any]


def row_of_file(path: str, blob: str, data: bytes) -> Row:
    """Parse a file that no row describes. One that is unreadable or holds a secret gets no text."""
    from cyberbrain.domain.codec import parse_memory, stored_text
    from cyberbrain.secrets import find_secrets

    try:
        if find_secrets(path):
            raise InputError(SECRET_NAME_PROBLEM)
        found = find_secrets(stored_text(data))
        if found:
            raise InputError(f"{_SECRET_PROBLEM} ({found[0].rule}, line {found[0].line})")
        memory = parse_memory(data, path, blob)
        if b"\\" in data:
            # YAML escapes can hide from a scan of the file what the parsed text then shows.
            found = find_secrets(memory.summary)
        if found:
            raise InputError(f"{_SECRET_PROBLEM} ({found[0].rule}, in its summary)")
    except InputError as error:
        return {"problem": str(error), "path": path, "blob": blob, "generator": GENERATOR}
    return row_of(memory)


def holds_secret(row: Row) -> bool:
    """Whether the row is of a file that is withheld. Its `problem` is part of the stored format."""
    return str(row.get("problem", "")).startswith(_SECRET_PROBLEM)


def row_of(memory: Memory) -> Row:
    from cyberbrain.domain.identity import content_hash

    row = memory.header()
    if memory.body:
        row |= {"tokens": memory.body_tokens, "keywords": _keywords(memory)}
    row |= {"path": memory.path, "blob": memory.version, "digest": content_hash(memory)}
    return row | {"generator": GENERATOR}


def memory_of(row: Row, memory_id: str) -> Memory:
    fields = {key: value for key, value in row.items() if key in DEFAULTS}
    fields["id"] = memory_id
    return Memory(**fields, body_tokens=row.get("tokens", 0), version=row["blob"])


def dump_row(row: Row) -> str:
    return _ENCODER.encode(row)


def load_rows(shard: bytes) -> Iterator[Row]:
    """The rows that this release could have written. It is a cache, so others are dropped."""
    for line in shard.split(b"\n"):
        try:
            row = json.loads(line)
        except (ValueError, RecursionError):
            continue
        if isinstance(row, dict) and row.get("generator") == GENERATOR and _is_sound(row):
            yield row


def is_other_generation(stored: bytes, current: bytes) -> bool:
    """Whether another release wrote a shard, for the very files that the current one lists."""
    try:
        rows = [json.loads(line) for line in stored.splitlines()]
        listed = {(row["path"], row["blob"]) for row in rows if row["generator"] != GENERATOR}
    except (ValueError, LookupError, TypeError, RecursionError):
        return False
    wanted = {(row["path"], row["blob"]) for row in load_rows(current)}
    return len(listed) == len(rows) and listed == wanted


def _is_sound(row: Row) -> bool:
    needed = {"path", "blob"}
    if "problem" not in row:
        needed |= {"id", "summary", "digest"}
    return needed <= row.keys() and all(
        isinstance(value, _TYPES.get(key, ()))
        and (not isinstance(value, list) or all(isinstance(item, str) for item in value))
        for key, value in row.items()
    )


def _keywords(memory: Memory) -> str:
    """The body's most frequent terms that the summary lacks, sorted so that no sentence shows."""
    known = set(terms(memory.summary))
    counts = Counter(
        term for term in terms(memory.body) if 1 < len(term) <= 40 and term not in known
    )
    ranked = sorted(counts, key=lambda term: (-counts[term], -_length_rank(term)))
    return " ".join(sorted(ranked[:_MAX_KEYWORDS]))


def _length_rank(term: str) -> int:
    """Rank a longer word higher, up to five letters, which is what a CJK bigram is worth."""
    if is_cjk(term):
        return 5
    return min(len(term), 5)
