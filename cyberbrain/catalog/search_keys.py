"""What a row is found by: its search terms and its labels."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

from cyberbrain.catalog.rows import Row
from cyberbrain.text.terms import fold, terms, units, words


def search_terms(row: Row) -> list[str]:
    phrases = [row["summary"], *row.get("tags", ()), *row.get("triggers", ())]
    phrases += row.get("provides", ())
    return [*terms("\n".join(phrases)), *row.get("keywords", "").split()]


def labels(row: Row) -> set[tuple[str, str]]:
    found = {("tag", fold(tag)) for tag in row.get("tags", ())}
    found |= {("trigger", trigger_key(phrase(trigger))) for trigger in row.get("triggers", ())}
    found |= {("path", glob) for glob in row.get("paths", ())}
    if row.get("always"):
        found.add(("always", ""))
    if row.get("provides"):
        found.add(("step", ""))
    return found


def phrase(trigger: str) -> list[str]:
    """What must appear, in order, for the trigger to be found. It may be all stop words."""
    return units(trigger) or words(trigger) or [fold(trigger)]


def trigger_key(start: Sequence[str]) -> str:
    """Triggers are looked up by their first two units, and then checked in full."""
    return " ".join(start[:2])


def trigger_keys_in(sequence: Sequence[str]) -> set[str]:
    """The key of every trigger that could occur in these units."""
    return {*sequence, *map(" ".join, pairwise(sequence))}
