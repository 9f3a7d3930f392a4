"""What each conversation and host has been served: ids and versions, never text."""

from __future__ import annotations

import re
import sqlite3
import threading
import time
from collections.abc import Sequence
from contextlib import closing, suppress
from functools import cached_property
from pathlib import Path
from typing import Any

from cyberbrain.home import Home, private_file, read_state, write_state

_KEPT_SECONDS = 30 * 24 * 3600
_SCHEMA = """
PRAGMA synchronous = OFF;
PRAGMA journal_mode = MEMORY;
CREATE TABLE IF NOT EXISTS served (
    conversation TEXT, key TEXT, time INTEGER, PRIMARY KEY (conversation, key)
) WITHOUT ROWID;
"""


class Conversation:
    """Without an id, or where nothing can be written, it remembers nothing."""

    def __init__(self, home: Home, name: str | None, *, repeats: bool = False) -> None:
        """With `repeats`, everything counts as new, though it is still recorded."""
        self._repeats = repeats
        self._file = home.cache / "conversations.sqlite"
        self._name = ascii(name[:200]) if name else None

    def claim(self, keys: Sequence[str]) -> list[bool]:
        """For each key, whether it is new here. Of hooks that race, only one gets a yes."""
        rows = [(self._name, key, int(time.time())) for key in keys]
        results = self._execute("INSERT OR IGNORE INTO served VALUES (?, ?, ?)", rows)
        return [self._repeats or changed > 0 for changed, _ in results] or [True] * len(keys)

    def forget(self) -> None:
        self._execute("DELETE FROM served WHERE conversation = ?", [(self._name,)])

    def drop_old(self) -> None:
        """Let go of all conversations that are long over."""
        self._execute("DELETE FROM served WHERE time < ?", [(time.time() - _KEPT_SECONDS,)])

    @cached_property
    def _served(self) -> set[str]:
        results = self._execute("SELECT key FROM served WHERE conversation = ?", [(self._name,)])
        return {key for _, rows in results for (key,) in rows}

    def _execute(
        self, statement: str, values: Sequence[tuple[object, ...]]
    ) -> list[tuple[int, list[Any]]]:
        """For each set of values, how many rows it changed and which it found."""
        if self._name is None or not values:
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


class ServedNotes:
    """`note_served` for a server: a moment later, so that no reply waits for the disk."""

    def __init__(self) -> None:
        self._latest: dict[tuple[Home, str], Sequence[str]] = {}
        self._lock = threading.Lock()

    def add(self, home: Home, agent: str, ids: Sequence[str]) -> None:
        with self._lock:
            if ids and not self._latest:
                threading.Timer(0.2, self._write).start()
            if ids:
                self._latest[home, agent] = ids

    def _write(self) -> None:
        with self._lock:
            latest, self._latest = self._latest, {}
        for (home, agent), ids in latest.items():
            note_served(home, agent, ids)


def note_served(home: Home, agent: str, ids: Sequence[str]) -> None:
    if ids and tuple(ids) != last_served(home, agent):
        write_state(_served_file(home, agent), {"ids": list(ids)})


def last_served(home: Home, agent: str) -> tuple[str, ...]:
    return tuple(map(str, read_state(_served_file(home, agent)).get("ids") or ()))


def _served_file(home: Home, agent: str) -> Path:
    return home.cache / "served" / (re.sub(r"[^a-z0-9]+", "-", agent.lower())[:64] + ".json")
