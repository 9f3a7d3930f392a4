"""A memory's `needs` and `provides` as the solver sees them."""

from __future__ import annotations

from cyberbrain.domain.memory import Memory
from cyberbrain.plan.solver import Step
from cyberbrain.text.terms import fold, words


def label_key(label: str) -> str:
    """`Paid order`, `paid-order` and `paid_order` are one label."""
    return " ".join(words(label)) or fold(label)


def step_of(memory_id: str, memory: Memory) -> Step:
    needs = frozenset(map(label_key, memory.needs))
    provides = frozenset(map(label_key, memory.provides))
    return Step(memory_id, needs, provides, memory.cost)
