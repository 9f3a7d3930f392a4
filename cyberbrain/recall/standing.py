"""The budget of standing rules: the always-on memories that open every conversation."""

from __future__ import annotations

from collections.abc import Mapping

from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import headed_summary

# The hosts with the lowest caps take 10,000 characters, or 2,500 tokens of four bytes, from a
# hook. The rest of that is for a prompt's own memories and for notices.
STANDING_BYTES = 7500


def standing_cost(memory: Memory) -> int:
    """Return the most bytes that a hook's line for the memory takes."""
    return len(f"{headed_summary(memory)}{memory.id}".encode(errors="replace")) + 8


def beyond_budget(memories: Mapping[str, Memory]) -> list[str]:
    """Return the ids of the always-on memories that do not fit. The prompt plays no part.

    One's own come before a mount's, those that were not imported before those that were, and
    then the shorter ones, so that the most fit.
    """
    costs = {name: standing_cost(memory) for name, memory in memories.items()}

    def priority(name: str) -> tuple[bool, bool, bool, int, str]:
        memory = memories[name]
        is_imported = memory.source == "document"
        return name != memory.id, is_imported, bool(memory.projects), costs[name], name

    spent = 0
    routed = []
    for name in sorted(memories, key=priority):
        if spent + costs[name] <= STANDING_BYTES:
            spent += costs[name]
        else:
            routed.append(name)
    return routed
