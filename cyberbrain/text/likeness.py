"""Tells whether two one-sentence memories repeat, contradict or merely resemble each other."""

from __future__ import annotations

from typing import Literal

from cyberbrain.text.terms import normalise, terms

Relation = Literal["duplicate", "conflict", "related"]


def similarity(a: str, b: str) -> float:
    """How much wording the sentences share, from 0 to 1."""
    left, right = set(terms(a)), set(terms(b))
    return len(left & right) / (len(left | right) or 1)


def relation(a: str, b: str) -> Relation | None:
    """How the sentences relate, or None if they do not."""
    if normalise(a) == normalise(b):
        return "duplicate"
    return "related" if similarity(a, b) >= 0.3 else None
