"""Opens the SQLite file of the local index."""

from __future__ import annotations

import sqlite3
from contextlib import suppress
from pathlib import Path

import Stemmer

from cyberbrain.catalog.rows import GENERATOR
from cyberbrain.errors import StoreError
from cyberbrain.home import private_file

# In the file's name, so that two releases on one machine never fight over one index. Versions
# of the stemmer differ on some words, and a query must be stemmed as the index was.
VERSION = f"2.{GENERATOR}-{Stemmer.version()}"

_OLDEST_SQLITE = (3, 35)  # The first with `ON CONFLICT DO UPDATE` that names no column.
_LOCK_TIMEOUT_SECONDS = 60
_SCHEMA = """
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
-- The latest commits that were indexed, each with the highest `rows.n` that it had.
CREATE TABLE IF NOT EXISTS heads (sha TEXT UNIQUE, last_row INTEGER NOT NULL);
-- Every file of the commit.
CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, blob TEXT NOT NULL) WITHOUT ROWID;
CREATE INDEX IF NOT EXISTS reverts ON files (blob) WHERE path GLOB 'decisions/*-revert.md';
-- `id` differs from `claimed` only where two files claim one id.
CREATE TABLE IF NOT EXISTS rows (
    n INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, id TEXT, claimed TEXT, shard TEXT NOT NULL,
    status TEXT, digest TEXT, origin TEXT, scope TEXT, expires TEXT, terms TEXT, line TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS rows_by_id ON rows (id);
CREATE INDEX IF NOT EXISTS rows_by_shard ON rows (shard);
CREATE INDEX IF NOT EXISTS rows_by_digest ON rows (digest);
CREATE INDEX IF NOT EXISTS rows_by_origin ON rows (origin) WHERE origin IS NOT NULL;
CREATE INDEX IF NOT EXISTS rows_amiss ON rows (path) WHERE id IS NULL OR id != claimed;
-- The tables below cover active memories only.
CREATE VIRTUAL TABLE IF NOT EXISTS search USING fts5 (
    terms, content = '', tokenize = 'ascii', detail = none, columnsize = 0
);
CREATE TABLE IF NOT EXISTS labels (
    kind TEXT, key TEXT, n INTEGER, PRIMARY KEY (kind, key, n)
) WITHOUT ROWID;
-- How many memories have each term or tag. FTS5 can tell only by reading whole posting lists.
CREATE TABLE IF NOT EXISTS counts (
    kind TEXT, key TEXT, count INTEGER NOT NULL, PRIMARY KEY (kind, key)
) WITHOUT ROWID;
-- Shards whose file may not say what `rows` says. The next commit mends them.
CREATE TABLE IF NOT EXISTS touched_shards (shard TEXT PRIMARY KEY) WITHOUT ROWID;
PRAGMA user_version = 1;
COMMIT;
"""


def connect(path: Path | None) -> sqlite3.Connection:
    """Open the index at `path`, or a new one in memory. The caller manages transactions."""
    db = sqlite3.connect(
        private_file(path) if path else ":memory:",
        timeout=_LOCK_TIMEOUT_SECONDS,
        isolation_level=None,
        check_same_thread=False,
    )
    try:
        if not db.execute("PRAGMA user_version").fetchone()[0]:
            _create_tables(db)
        db.executescript("PRAGMA synchronous = NORMAL; PRAGMA temp_store = MEMORY")
    except BaseException:
        db.close()
        raise
    return db


def _create_tables(db: sqlite3.Connection) -> None:
    if sqlite3.sqlite_version_info < _OLDEST_SQLITE:
        raise _unfit_sqlite("is too old")
    db.execute("PRAGMA journal_mode = WAL")
    try:
        db.executescript(_SCHEMA)
    except sqlite3.OperationalError as error:
        if "no such module" in str(error):  # It has no error code of its own.
            raise _unfit_sqlite("was built without FTS5") from error
        raise


def _unfit_sqlite(fault: str) -> StoreError:
    oldest = ".".join(map(str, _OLDEST_SQLITE))
    return StoreError(
        f"This Python's SQLite {sqlite3.sqlite_version} {fault}. The index needs {oldest} or "
        "later, with FTS5. Install CyberBrain under another Python, such as uv's or python.org's."
    )


def copy_to_memory(db: sqlite3.Connection) -> sqlite3.Connection:
    copy = sqlite3.connect(":memory:", isolation_level=None, check_same_thread=False)
    db.backup(copy)
    return copy


def is_damage(error: Exception) -> bool:
    """Whether the file itself is at fault, rather than a lock, the disk or its permissions."""
    name = getattr(error, "sqlite_errorname", "")
    passing = ("BUSY", "LOCKED", "FULL", "READONLY", "CANTOPEN", "IOERR", "PROTOCOL", "PERM")
    return isinstance(error, sqlite3.Error) and not name.removeprefix("SQLITE_").startswith(passing)


def discard(path: Path) -> None:
    for suffix in ("", "-wal", "-shm"):
        with suppress(OSError):
            path.with_name(path.name + suffix).unlink()
