"""How steps lead to each other: one provides what the next one needs."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from cyberbrain.domain.memory import Memory
from cyberbrain.plan.labels import label_key


class StepLink(NamedTuple):
    """The memory `before` provides `label`, which the memory `after` needs."""

    before: str
    after: str
    label: str


def step_links(memories: Sequence[Memory]) -> list[StepLink]:
    providers = defaultdict[str, list[str]](list)
    for memory in memories:
        for label in memory.provides:
            providers[label_key(label)].append(memory.id)
    return [
        StepLink(provider, memory.id, label)
        for memory in memories
        for label in memory.needs
        for provider in providers[label_key(label)]
        if provider != memory.id
    ]


def connected(start: str, links: Sequence[StepLink]) -> list[str]:
    """Return a step and all that are linked to it, the nearest first."""
    beside = defaultdict[str, list[str]](list)
    for link in links:
        beside[link.before].append(link.after)
        beside[link.after].append(link.before)
    found = [start]
    for step in found:  # The list grows as it is walked.
        found += [other for other in dict.fromkeys(beside[step]) if other not in found]
    return found


def stages(steps: Sequence[str], links: Sequence[StepLink]) -> list[list[str]]:
    """Group steps so that each comes after all that lead to it. A cycle is cut at its first."""
    waiting = list(steps)
    found = []
    while waiting:
        blocked = {link.after for link in links if link.before in waiting}
        ready = [step for step in waiting if step not in blocked] or waiting[:1]
        found.append(ready)
        waiting = [step for step in waiting if step not in ready]
    return found
