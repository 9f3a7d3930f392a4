"""How often each memory was used on this machine: ids and numbers, never text.

Nothing here ever fails or holds up a read. A count that cannot be saved at once is dropped.
"""

from __future__ import annotations

import json
import sqlite3
import time
from collections.abc import Iterable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any, NamedTuple

from cyberbrain import log
from cyberbrain.catalog import database
from cyberbrain.home import private_file

_TIMEOUT_SECONDS = 0.1
_SCHEMA = """
PRAGMA synchronous = OFF;
CREATE TABLE IF NOT EXISTS usage (
    id TEXT PRIMARY KEY, count INTEGER NOT NULL, first_used REAL, last_used REAL,
    faded INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
-- Apart from `usage`, which an older release on this machine fills by position.
CREATE TABLE IF NOT EXISTS reads (id TEXT PRIMARY KEY, reads INTEGER NOT NULL) WITHOUT ROWID;
"""


class Use(NamedTuple):
    """How often a memory was served or read (`uses`), and how often read by its id (`reads`).

    Times are seconds since the epoch, and None for a memory that was never used.
    """

    uses: int = 0
    first_used: float | None = None
    last_used: float | None = None
    faded: bool = False
    reads: int = 0


class Usage:
    """The counts of one brain, kept in its `Repository.local_folder`."""

    def __init__(self, folder: Path) -> None:
        self._file = folder / "usage.sqlite"

    def of(self, ids: Iterable[str] | None = None) -> dict[str, Use]:
        """Return the use of these memories, or of all. Those with nothing recorded are left out."""
        if not self._file.exists():
            return {}
        query = "SELECT * FROM usage LEFT JOIN reads USING (id)"
        if ids is None:
            found = self._run(query, [()])
        else:
            query += " WHERE id IN (SELECT value FROM json_each(?))"
            found = self._run(query, [(json.dumps(list(ids)),)])
        return {row[0]: Use(row[1], row[2], row[3], bool(row[4]), row[5] or 0) for row in found}

    def record(self, ids: Iterable[str], *, when: float | None = None) -> None:
        """Count one use of each, which also undoes its fading."""
        self._run(
            "INSERT INTO usage VALUES (?1, 1, ?2, ?2, 0) ON CONFLICT DO UPDATE SET faded = 0, "
            "count = count + 1, first_used = coalesce(first_used, ?2), last_used = ?2",
            [(memory_id, when or time.time()) for memory_id in ids],
        )

    def record_reads(self, ids: Iterable[str]) -> None:
        """Count one deliberate read of each. Only these raise a memory's rank."""
        self._run(
            "INSERT INTO reads VALUES (?, 1) ON CONFLICT DO UPDATE SET reads = reads + 1",
            [(memory_id,) for memory_id in ids],
        )

    def fade(self, ids: Iterable[str]) -> None:
        self._run(
            "INSERT INTO usage VALUES (?, 0, NULL, NULL, 1) ON CONFLICT DO UPDATE SET faded = 1",
            [(memory_id,) for memory_id in ids],
        )

    def inherit(self, heir: str, originals: Sequence[str]) -> None:
        """Give a fused memory the use of its originals. Repeating it changes nothing."""
        self._run(
            "INSERT INTO usage SELECT ?, sum(count), min(first_used), max(last_used), 0 FROM usage "
            "WHERE id IN (SELECT value FROM json_each(?)) GROUP BY NULL "
            "ON CONFLICT DO UPDATE SET count = max(count, excluded.count)",
            [(heir, json.dumps(list(originals)))],
        )
        self._run(
            "INSERT INTO reads SELECT ?, sum(reads) FROM reads "
            "WHERE id IN (SELECT value FROM json_each(?)) GROUP BY NULL "
            "ON CONFLICT DO UPDATE SET reads = max(reads, excluded.reads)",
            [(heir, json.dumps(list(originals)))],
        )

    def copy_to(self, folder: Path) -> None:
        """Take the counts along when the brain moves. Those already there are kept."""
        target = Usage(folder)
        usage = self._run("SELECT * FROM usage", [()])
        target._run("INSERT OR IGNORE INTO usage VALUES (?, ?, ?, ?, ?)", usage)
        reads = self._run("SELECT * FROM reads", [()])
        target._run("INSERT OR IGNORE INTO reads VALUES (?, ?)", reads)

    def _run(self, statement: str, values: list[tuple[Any, ...]]) -> list[Any]:
        if not values:
            return []
        try:
            with closing(self._connect()) as db, db:
                db.executescript(_SCHEMA)
                return [row for value in values for row in db.execute(statement, value)]
        except (OSError, sqlite3.Error) as error:
            log.debug(__name__, "counts of use were not read or saved: %r", error)
            if database.is_damage(error):
                database.discard(self._file)
            return []

    def _connect(self) -> sqlite3.Connection:
        return sqlite3.connect(private_file(self._file), timeout=_TIMEOUT_SECONDS)
