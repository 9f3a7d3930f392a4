"""What each conversation and host has been served, and each turn's commits. Never any text."""

from __future__ import annotations

import json
import re
import threading
import time
from collections.abc import Sequence
from pathlib import Path

from cyberbrain.home import Home, read_state, write_state
from cyberbrain.local_database import LocalDatabase

_KEPT_SECONDS = 30 * 24 * 3600
_SCHEMA = """
CREATE TABLE IF NOT EXISTS served (
    conversation TEXT, key TEXT, time INTEGER, PRIMARY KEY (conversation, key)
) WITHOUT ROWID;
CREATE TABLE IF NOT EXISTS turns (session TEXT PRIMARY KEY, commits TEXT, time INTEGER);
"""


class Conversation:
    """Without an id, or where nothing can be written, it remembers nothing."""

    def __init__(self, home: Home, name: str | None, *, repeats: bool = False) -> None:
        """With `repeats`, everything counts as new, though it is still recorded."""
        self._repeats = repeats
        self._db = _database(home)
        self._name = _as_key(name) if name else None

    def claim(
        self, keys: Sequence[str], *, again_after: float = _KEPT_SECONDS, unsure: bool = True
    ) -> list[bool]:
        """For each key, whether it is new here. Of hooks that race, only one gets a yes.

        A key is new again after `again_after` seconds. `unsure` is the answer if none is recorded.
        """
        now = int(time.time())
        changes = self._db.change(
            "INSERT INTO served VALUES (?1, ?2, ?3) "
            "ON CONFLICT DO UPDATE SET time = ?3 WHERE time < ?3 - ?4",
            [(self._name, key, now, again_after) for key in keys if self._name],
        )
        return [self._repeats or changed > 0 for changed in changes] or [unsure] * len(keys)

    def forget(self) -> None:
        self._db.change("DELETE FROM served WHERE conversation = ?", [(self._name,)])

    def drop_old(self) -> None:
        """Delete the records of all conversations that are long over."""
        for table in ("served", "turns"):
            self._db.change(f"DELETE FROM {table} WHERE time < ?", [(time.time() - _KEPT_SECONDS,)])


def pin_turn(home: Home, session: str, commits: dict[str, str]) -> None:
    """Record the commits for the tool calls of this turn. With none, they are served nothing."""
    if session:
        row = (_as_key(session), json.dumps(commits), int(time.time()))
        _database(home).change("REPLACE INTO turns VALUES (?, ?, ?)", [row])


def can_pin(home: Home) -> bool:
    """Whether `pin_turn` can save anything, which it cannot in a read-only cache."""
    return bool(_database(home).change("DELETE FROM turns WHERE FALSE", [()]))


def pinned_commits(home: Home, session: str) -> dict[str, str] | None:
    """Return what `pin_turn` recorded, or None if no prompt is on record."""
    found = _database(home).select("SELECT commits FROM turns WHERE session = ?", _as_key(session))
    return dict(json.loads(found[0][0])) if found else None


def _database(home: Home) -> LocalDatabase:
    return LocalDatabase(home.cache / "conversations.sqlite", _SCHEMA)


def _as_key(name: str) -> str:
    return ascii(name[:200])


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
