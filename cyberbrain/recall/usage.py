"""How each memory was used on this machine: ids, numbers and cues, never a prompt's text."""

import json
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from cyberbrain.errors import StoreError
from cyberbrain.local_database import LocalDatabase

_SCHEMA = """
CREATE TABLE IF NOT EXISTS usage (
    id TEXT PRIMARY KEY, count INTEGER NOT NULL, first_used REAL, last_used REAL,
    faded INTEGER NOT NULL DEFAULT 0
) WITHOUT ROWID;
-- Apart from `usage`, which an older release on this machine fills by position.
CREATE TABLE IF NOT EXISTS reads (id TEXT PRIMARY KEY, reads INTEGER NOT NULL) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS noise (id TEXT, why TEXT, relevance REAL, UNIQUE (id, why, relevance));
"""
_AMONG = "id IN (SELECT value FROM json_each(?))"


class Use(NamedTuple):
    """How often a memory was served or read.

    Times are seconds since the epoch, and None for a memory that was never used.
    """

    # Programs unpack this tuple, so it cannot gain a field.
    uses: int = 0
    first_used: float | None = None
    last_used: float | None = None
    faded: bool = False


class NoiseMark(NamedTuple):
    """A serving that the person called noise: why it came, and with what relevance."""

    id: str
    why: str
    relevance: float


class Usage:
    """The counts of one brain, kept in its `Repository.local_folder`."""

    def __init__(self, folder: Path) -> None:
        self._db = LocalDatabase(folder / "usage.sqlite", _SCHEMA)

    def of(self, ids: Iterable[str] | None = None) -> dict[str, Use]:
        """Return the use of these memories, or of all. Those with nothing recorded are left out."""
        query = "SELECT * FROM usage"
        if ids is None:
            found = self._db.select(query)
        else:
            found = self._db.select(f"{query} WHERE {_AMONG}", json.dumps(list(ids)))
        return {row[0]: Use(row[1], row[2], row[3], bool(row[4])) for row in found}

    def reads_of(self, ids: Iterable[str]) -> dict[str, int]:
        """Return how often each was read by its id. Those never read are left out."""
        found = self._db.select(f"SELECT * FROM reads WHERE {_AMONG}", json.dumps(list(ids)))
        return dict(found)

    def record(self, ids: Iterable[str], *, when: float | None = None) -> None:
        """Count one use of each, which also undoes its fading."""
        self._db.change(
            "INSERT INTO usage VALUES (?1, 1, ?2, ?2, 0) ON CONFLICT DO UPDATE SET faded = 0, "
            "count = count + 1, first_used = coalesce(first_used, ?2), last_used = ?2",
            [(memory_id, when or time.time()) for memory_id in ids],
        )

    def record_reads(self, ids: Iterable[str]) -> None:
        """Count one deliberate read of each. Only these raise a memory's rank."""
        self._db.change(
            "INSERT INTO reads VALUES (?, 1) ON CONFLICT DO UPDATE SET reads = reads + 1",
            [(memory_id,) for memory_id in ids],
        )

    def fade(self, ids: Iterable[str]) -> None:
        self._db.change(
            "INSERT INTO usage VALUES (?, 0, NULL, NULL, 1) ON CONFLICT DO UPDATE SET faded = 1",
            [(memory_id,) for memory_id in ids],
        )

    def noise_marks(self, ids: Iterable[str] | None = None) -> list[NoiseMark]:
        """Return the marks of these memories, or of all."""
        if ids is None:
            found = self._db.select("SELECT * FROM noise")
        else:
            found = self._db.select(f"SELECT * FROM noise WHERE {_AMONG}", json.dumps(list(ids)))
        return [NoiseMark(*row) for row in found]

    def mark_noise(self, mark: NoiseMark) -> None:
        """Save the mark. Unlike a count, a person's decision must not be lost unnoticed."""
        if not self._db.change("INSERT OR IGNORE INTO noise VALUES (?, ?, ?)", [mark]):
            raise StoreError(f"Cannot write {self._db.file}. Check its permissions, and try again.")

    def clear_noise(self, memory_id: str) -> bool:
        """Remove the memory's marks, and return whether it had any."""
        return any(self._db.change("DELETE FROM noise WHERE id = ?", [(memory_id,)]))

    def inherit(self, heir: str, originals: Sequence[str]) -> None:
        """Give a fused memory the use of its originals. Repeating it changes nothing."""
        values = [(heir, json.dumps(list(originals)))]
        self._db.change(
            "INSERT INTO usage SELECT ?, sum(count), min(first_used), max(last_used), 0 FROM usage "
            f"WHERE {_AMONG} GROUP BY NULL "
            "ON CONFLICT DO UPDATE SET count = max(count, excluded.count)",
            values,
        )
        self._db.change(
            f"INSERT INTO reads SELECT ?, sum(reads) FROM reads WHERE {_AMONG} GROUP BY NULL "
            "ON CONFLICT DO UPDATE SET reads = max(reads, excluded.reads)",
            values,
        )

    def copy_to(self, folder: Path) -> None:
        """Take the counts along when the brain moves. Those already there are kept."""
        for table, columns in (("usage", 5), ("reads", 2), ("noise", 3)):
            rows = self._db.select(f"SELECT * FROM {table}")
            places = ", ".join("?" * columns)
            Usage(folder)._db.change(f"INSERT OR IGNORE INTO {table} VALUES ({places})", rows)
