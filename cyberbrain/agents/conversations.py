"""What each conversation and host has been served: ids and hashes, never text."""

from __future__ import annotations

import hashlib
import json
import sqlite3
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from cyberbrain.settings import Home, private_file, read_state, write_state

_KEPT_SECONDS = 30 * 24 * 3600
_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA journal_mode = MEMORY;
CREATE TABLE IF NOT EXISTS served (
    conversation BLOB, text BLOB, time INTEGER, PRIMARY KEY (conversation, text)
) WITHOUT ROWID;
"""


class Conversation:
    """Without an id, or where nothing can be written, it remembers nothing."""

    def __init__(self, home: Home, name: str | None) -> None:
        self._file = home.cache / "conversations.sqlite"
        self._key = _digest(name) if name else None

    def has(self, text: str) -> bool:
        return _digest(text) in self._served

    def claim(self, texts: Sequence[str]) -> list[bool]:
        """For each text, whether it is new here. Of hooks that race, only one gets a yes."""
        rows = [(self._key, _digest(text), int(time.time())) for text in texts]
        results = self._execute("INSERT OR IGNORE INTO served VALUES (?, ?, ?)", rows)
        return [changed > 0 for changed, _ in results] or [True] * len(texts)

    def forget(self) -> None:
        self._execute("DELETE FROM served WHERE conversation = ?", [(self._key,)])

    def drop_old(self) -> None:
        """Let go of all conversations that are long over."""
        self._execute("DELETE FROM served WHERE time < ?", [(time.time() - _KEPT_SECONDS,)])

    @cached_property
    def _served(self) -> set[bytes]:
        results = self._execute("SELECT text FROM served WHERE conversation = ?", [(self._key,)])
        return {text for _, rows in results for (text,) in rows}

    def _execute(
        self, statement: str, values: Sequence[tuple[object, ...]]
    ) -> list[tuple[int, list[Any]]]:
        """For each set of values, how many rows it changed and which it found."""
        if self._key is None or not values:
            return []
        try:
            with closing(sqlite3.connect(private_file(self._file), timeout=0.2)) as database:
                database.executescript(_SCHEMA)
                with database:
                    cursors = (database.execute(statement, row) for row in values)
                    return [(cursor.rowcount, cursor.fetchall()) for cursor in cursors]
        except (OSError, sqlite3.OperationalError):
            pass
        except sqlite3.DatabaseError:
            with suppress(OSError):
                self._file.unlink()  # Damaged: the next hook starts a new one.
        return []


def note_served(home: Home, agent: str, ids: Sequence[str]) -> None:
    if ids and tuple(ids) != last_served(home, agent):
        write_state(_served_file(home, agent), {"ids": list(ids)})


def last_served(home: Home, agent: str) -> tuple[str, ...]:
    return tuple(map(str, read_state(_served_file(home, agent)).get("ids") or ()))


def _served_file(home: Home, agent: str) -> Path:
    return home.cache / "served" / f"{_digest(agent).hex()}.json"


def _digest(text: str) -> bytes:
    return hashlib.blake2b(json.dumps(text).encode(), digest_size=12).digest()
