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


def inherit_usage(contents: BrainContents, folder: Path) -> None:
    """Give each fusion its originals' counts, which one approved on another machine lacks."""
    usage = Usage(folder)
    counts = {memory_id: use.uses for memory_id, use in usage.of().items()}
    for heir, originals in contents.lineages():
        total = sum(counts.get(original, 0) for original in originals)
        if total > counts.get(heir, 0):
            usage.inherit(heir, originals)
            counts[heir] = total


def fade(contents: BrainContents, folder: Path, *, dry_run: bool) -> list[str]:
    """Return the ids that fade now. None do until usage has been counted for the whole period."""
    usage = Usage(folder)
    uses = usage.of()
    now = time.time()
    long_ago = now - UNUSED_DAYS * 86400
    last_day = datetime.fromtimestamp(long_ago).date().isoformat()
    # A file written by hand may have no date, so its age counts from the first dream to see it.
    file = folder / "undated.json"
    noted = read_state(file)
    undated = [memory.id for memory in contents.active if not (memory.updated or memory.created)]
    first_seen = {memory_id: _time_or(noted.get(memory_id), now) for memory_id in undated}
    has_history = any((use.first_used or now) < long_ago for use in uses.values())

    def is_old(memory: Memory) -> bool:
        if memory.id in first_seen:
            return first_seen[memory.id] < long_ago
        return max(memory.updated or "", memory.created or "") < last_day

    def is_unused(memory: Memory) -> bool:
        use = uses.get(memory.id, Use())
        if memory.always or use.faded:
            return False
        return is_old(memory) and (use.last_used or 0) < long_ago

    fading = [memory.id for memory in contents.active if has_history and is_unused(memory)]
    if not dry_run:
        usage.fade(fading)
        if first_seen != noted:
            write_state(file, first_seen)
    return fading


def _time_or(stored: object, default: float) -> float:
    if isinstance(stored, int | float):
        return stored
    return default
