"""Finds the checkouts that agents have worked in, from the start of their transcripts."""

from __future__ import annotations

import json
import re
from contextlib import suppress
from pathlib import Path

from cyberbrain.recall.project import find_root
from cyberbrain.transcripts.locations import default_files

_MAX_TRANSCRIPTS = 500
_START_BYTES = 64 * 1024
_WORKING_FOLDER = re.compile(rb'"cwd": ?("(?:[^"\\]|\\.)+")')


def recent_checkouts() -> list[Path]:
    """Return the checkouts that are still here, the most recently used first."""
    modified = {}
    for path in default_files(None):
        with suppress(OSError):
            modified[path] = path.stat().st_mtime
    newest = sorted(modified, key=lambda path: -modified[path])[:_MAX_TRANSCRIPTS]
    return list(dict.fromkeys(filter(None, map(_checkout_of, newest))))


def _checkout_of(transcript: Path) -> Path | None:
    with suppress(OSError, ValueError), transcript.open("rb") as file:
        found = _WORKING_FOLDER.search(file.read(_START_BYTES))
        if found:
            folder = Path(json.loads(found[1]))
            if folder.is_absolute() and folder.is_dir():
                return find_root(folder)
    return None
