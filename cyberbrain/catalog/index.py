"""Questions that the local index answers about one commit."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from cyberbrain.catalog.rows import SECRET_NAME_PROBLEM, Row, memory_of
from cyberbrain.domain.memory import Memory

_ANY_OF = "IN (SELECT value FROM json_each(?))"
# A long task has thousands of keys, which `IN` would first sort into a table of their own.
_BY_KEYS = "json_each(?) CROSS JOIN {0} ON kind = ? AND {0}.key = value"
_ENTRY = "n, id, scope, expires, terms, line"
_LAST_CHARACTER = "\U0010ffff"


class Entry(NamedTuple):
    """An active memory as the ranker sees it. Its row is parsed only if that proves worthwhile."""

    n: int
    id: str
    scope: str
    expires: str | None
    terms: str
    line: str

    @property
    def memory(self) -> Memory:
        return memory_of(parse_line(self.line), self.id)


class Index:
    """Queries the local index, inside one transaction. Memories come without their bodies."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.db = db

    def meta(self, key: str) -> Any:
        return self._value("SELECT value FROM meta WHERE key = ?", key)

    def blob(self, path: str) -> str | None:
        blob: str | None = self._value("SELECT blob FROM files WHERE path = ?", path)
        return blob

    def blobs(self, paths: Iterable[str]) -> dict[str, str]:
        """Return the blob SHA of each of the paths that exists."""
        query = f"SELECT path, blob FROM files WHERE path {_ANY_OF}"
        return dict(self.db.execute(query, (_as_json(paths),)))

    def files(self, prefix: str = "", limit: int = -1) -> dict[str, str]:
        query = "SELECT path, blob FROM files WHERE path >= ? AND path < ? LIMIT ?"
        return dict(self.db.execute(query, (prefix, prefix + _LAST_CHARACTER, limit)))

    def reverts(self) -> dict[str, str]:
        """The decision records of reverts."""
        query = "SELECT path, blob FROM files INDEXED BY reverts WHERE path GLOB"
        return dict(self.db.execute(f"{query} 'decisions/*-revert.md'"))

    def get(self, memory_id: str) -> Memory | None:
        return next(self._memories("id = ?", memory_id), None)

    def heir_of(self, memory: Memory) -> Memory | None:
        """The memory itself, or the last fusion that took it in. None if that one is gone."""
        heir: Memory | None = memory
        seen = set()
        while heir and heir.status == "consolidated":
            seen.add(heir.id)
            if heir.merged_into in seen:
                return None
            heir = self.get(heir.merged_into or "")
        return heir

    def at_path(self, path: str) -> Memory | None:
        return next(self._memories("path = ? AND id IS NOT NULL", path), None)

    def row(self, path: str, blob: str) -> Row | None:
        """The row of a file, if the file is at that version."""
        line = self._value("SELECT line FROM rows WHERE path = ?", path)
        if line is None:
            return None
        row = parse_line(line)
        return row if row.get("blob") == blob else None

    def memories(self, status: str | None = "active") -> Iterator[Memory]:
        """Yield the memories of a status, or with None of any, in order of id."""
        if status is None:
            return self._memories("id IS NOT NULL ORDER BY id")
        return self._memories("status = ? ORDER BY id", status)

    def with_digest(self, digest: str) -> list[Memory]:
        """Return the memories with this `content_hash`, the active ones first."""
        return list(self._memories("digest = ? ORDER BY status, path", digest))

    def from_origin(self, prefix: str) -> list[Memory]:
        """Memories of any status whose `origin` starts with `prefix`."""
        return list(self._memories("origin >= ? AND origin < ?", prefix, prefix + _LAST_CHARACTER))

    def problem_rows(self, limit: int = -1) -> list[tuple[str | None, Row]]:
        """Files that cannot be read (no id), or are served under another id than they claim."""
        query = "SELECT id, line FROM rows WHERE id IS NULL OR id != claimed ORDER BY path LIMIT ?"
        return [(found, parse_line(line)) for found, line in self.db.execute(query, (limit,))]

    def size(self) -> tuple[int, int]:
        """The number of active memories, and of terms in them."""
        totals = self.counts("total", ("memories", "terms"))
        return totals.get("memories", 0), totals.get("terms", 0)

    def counts(self, kind: str, keys: Iterable[str]) -> dict[str, int]:
        """How many active memories have each `term` or `tag`. Keys that none has are left out."""
        query = f"SELECT counts.key, count FROM {_BY_KEYS.format('counts')}"
        return dict(self.db.execute(query, (_as_json(keys), kind)))

    def terms_starting(self, prefix: str, limit: int) -> dict[str, int]:
        query = "SELECT key, count FROM counts WHERE kind = 'term' AND key > ? AND key < ? LIMIT ?"
        return dict(self.db.execute(query, (prefix, prefix + _LAST_CHARACTER, limit)))

    def top_tags(self, limit: int) -> dict[str, int]:
        query = "SELECT key, count FROM counts WHERE kind = 'tag' ORDER BY count DESC, key LIMIT ?"
        return dict(self.db.execute(query, (limit,)))

    def languages(self) -> list[str]:
        """The languages of active memories, apart from English and Chinese."""
        query = "SELECT key FROM counts WHERE kind = 'language'"
        return [language for (language,) in self.db.execute(query)]

    def labelled(self, kind: str, keys: Iterable[str] | None = None) -> Iterator[Entry]:
        """Active memories with a label: `always`, `step`, `tag` or `trigger`."""
        if keys is None:
            labels = "labels WHERE kind = ?"
            values = [kind]
        else:
            labels = _BY_KEYS.format("labels")
            values = [_as_json(keys), kind]
        query = f"SELECT {_ENTRY} FROM rows WHERE n IN (SELECT n FROM {labels})"
        return map(Entry._make, self.db.execute(query, values))

    def has_label(self, kind: str) -> bool:
        return bool(self.db.execute("SELECT 1 FROM labels WHERE kind = ?", (kind,)).fetchone())

    def last_row_at(self, commit: str) -> int | None:
        """The highest row number at a commit that was indexed lately, or else None."""
        last_row: int | None = self._value("SELECT last_row FROM heads WHERE sha = ?", commit)
        return last_row

    def postings(self, terms: Iterable[str]) -> dict[str, list[int]]:
        """For each term, the `n` of every active memory that has it."""
        query = (
            "SELECT value, (SELECT json_group_array(rowid) FROM search WHERE search MATCH "
            """'"' || replace(value, '"', '""') || '"') FROM json_each(?)"""
        )
        return {term: json.loads(ns) for term, ns in self.db.execute(query, (_as_json(terms),))}

    def entries(self, ns: Iterable[int]) -> Iterator[Entry]:
        """Return the entries with these numbers, the shortest first."""
        query = f"SELECT {_ENTRY} FROM rows WHERE n {_ANY_OF} ORDER BY length(terms), id"
        return map(Entry._make, self.db.execute(query, (_as_json(ns),)))

    def shard_text(self, shard: str) -> bytes:
        query = "SELECT line FROM rows WHERE shard = ? ORDER BY claimed, path"
        unlisted = f'{{"problem":"{SECRET_NAME_PROBLEM}"'  # Its row would repeat the secret.
        lines = (line for (line,) in self.db.execute(query, (shard,)))
        return "".join(f"{line}\n" for line in lines if not line.startswith(unlisted)).encode()

    def touched_shards(self) -> list[str]:
        return [shard for (shard,) in self.db.execute("SELECT shard FROM touched_shards")]

    def _value(self, query: str, key: str) -> Any:
        """Return the one value that the query selects, or None if there is no such row."""
        found = self.db.execute(query, (key,)).fetchone()
        return found[0] if found else None

    def _memories(self, condition: str, *values: str) -> Iterator[Memory]:
        found = self.db.execute(f"SELECT id, line FROM rows WHERE {condition}", values)
        return (memory_of(parse_line(line), memory_id) for memory_id, line in found)


def parse_line(line: str) -> Row:
    try:
        row: Row = json.loads(line)
    except (TypeError, ValueError):
        raise sqlite3.DatabaseError("a row is damaged") from None
    return row


def _as_json(keys: Iterable[str | int]) -> str:
    return json.dumps(list(keys))
