"""Lowers the weight, on this machine only, of memories that have long gone unused."""

from __future__ import annotations

import time
from datetime import datetime
from pathlib import Path

from cyberbrain.domain.memory import Memory
from cyberbrain.dream.statements import BrainContents
from cyberbrain.home import read_state, write_state
from cyberbrain.recall.usage import Usage, Use

UNUSED_DAYS = 90


def hand_down_usage(contents: BrainContents, folder: Path) -> None:
    """A fusion that was approved on another machine has not had this one's counts yet."""
    usage = Usage(folder)
    counts = {memory_id: use.uses for memory_id, use in usage.of().items()}
    for heir, originals in contents.lineages():
        if (total := sum(counts.get(original, 0) for original in originals)) > counts.get(heir, 0):
            usage.inherit(heir, originals)
            counts[heir] = total


def fade(contents: BrainContents, folder: Path, *, dry_run: bool) -> list[str]:
    """The ids that fade now. None do until this machine has kept counts for the whole period."""
    usage, now = Usage(folder), time.time()
    uses, long_ago = usage.of(), now - UNUSED_DAYS * 86400
    # A file written by hand may have no date, so its age counts from the first dream to see it.
    noted = read_state(file := folder / "undated.json")
    first_seen = {
        memory.id: seen if isinstance(seen := noted.get(memory.id), int | float) else now
        for memory in contents.active
        if not (memory.updated or memory.created)
    }
    has_history = any((use.first_used or now) < long_ago for use in uses.values())
    last_day = datetime.fromtimestamp(long_ago).date().isoformat()

    def is_unused(memory: Memory) -> bool:
        use, written = uses.get(memory.id, Use()), max(memory.updated or "", memory.created or "")
        is_old = written < last_day if written else first_seen[memory.id] < long_ago
        return is_old and not (memory.always or use.faded) and (use.last_used or 0) < long_ago

    fading = [memory.id for memory in contents.active if has_history and is_unused(memory)]
    if not dry_run:
        usage.fade(fading)
        if first_seen != noted:
            write_state(file, first_seen)
    return fading
