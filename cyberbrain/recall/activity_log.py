"""A bounded log of what the hooks served on this machine. It holds no prompt, command or output."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from cyberbrain.domain import stamps
from cyberbrain.hosts.table import canonical_agent
from cyberbrain.local_database import LocalDatabase
from cyberbrain.recall.answer import Item
from cyberbrain.recall.noise import logged_reason

ServingMoment = Literal["start", "prompt", "command", "file", "address", "error", "interrupt"]

KEPT_SERVINGS = 2000
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS servings (at TEXT, agent TEXT, project TEXT, moment TEXT, items TEXT);
CREATE TRIGGER IF NOT EXISTS bounded AFTER INSERT ON servings BEGIN
    DELETE FROM servings WHERE rowid <= new.rowid - {KEPT_SERVINGS};
END;
"""


class ActivityLog:
    """The log of one brain and its mounts, kept in its `Repository.local_folder`."""

    def __init__(self, folder: Path) -> None:
        self._db = LocalDatabase(folder / "activity.sqlite", _SCHEMA)

    def add(
        self, agent: str, project: str | None, moment: ServingMoment, items: Sequence[Item]
    ) -> None:
        served = [(item.id, logged_reason(item.why), item.relevance) for item in items]
        row = (stamps.now(), canonical_agent(agent), project, moment, json.dumps(served))
        self._db.change("INSERT INTO servings VALUES (?, ?, ?, ?, ?)", [row])

    def rows(self) -> list[tuple[Any, ...]]:
        """Return each serving's time, agent, project, moment and items; the newest first."""
        rows = self._db.select("SELECT * FROM servings ORDER BY rowid DESC")
        return [(*fields, json.loads(items)) for *fields, items in rows]
