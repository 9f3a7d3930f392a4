"""A small SQLite file of this machine's own notes. It never fails or holds up its caller."""

from __future__ import annotations

import sqlite3
from collections.abc import Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

from cyberbrain import log
from cyberbrain.home import private_file

_TIMEOUT_SECONDS = 0.2


class LocalDatabase:
    """`schema` is run on each connection, so it must make only what does not exist."""

    def __init__(self, file: Path, schema: str) -> None:
        self.file = file
        self._schema = f"PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; {schema}"

    def select(self, query: str, *values: object) -> list[Any]:
        """Return the rows; none if the file is missing, locked or damaged."""
        if not self.file.exists():
            return []
        return [row for _, rows in self._run(query, [values]) for row in rows]

    def change(self, statement: str, rows: Sequence[Sequence[object]]) -> list[int]:
        """Run a statement for each row of values, in one transaction.

        Return how many rows each changed, or nothing if it could not be saved at once.
        """
        if not rows:
            return []
        return [changed for changed, _ in self._run(statement, rows)]

    def _run(self, statement: str, rows: Sequence[Sequence[object]]) -> list[tuple[int, list[Any]]]:
        try:
            with closing(sqlite3.connect(private_file(self.file), timeout=_TIMEOUT_SECONDS)) as db:
                db.executescript(self._schema)
                with db:
                    cursors = (db.execute(statement, row) for row in rows)
                    return [(cursor.rowcount, cursor.fetchall()) for cursor in cursors]
        except (OSError, sqlite3.OperationalError) as error:
            log.debug(__name__, "passed over %s: %r", self.file.name, error)
        except sqlite3.DatabaseError as error:
            log.debug(__name__, "deleting the damaged %s: %r", self.file.name, error)
            with suppress(OSError):
                self.file.unlink()
        return []
