"""A memory's fields as the text of a form, and back.

The form carries each field twice, as `NAME` and as `was-NAME`. Only those that differ are saved,
so an edit never undoes what someone else has changed in another field.
"""

from __future__ import annotations

from collections.abc import Mapping

from cyberbrain.domain.memory import AUTHORED_KEYS, Fields, Memory

# An item of these may hold a comma, so each has a line of its own.
_BY_LINE = ("triggers", "paths", "needs", "provides")


def as_typed(memory: Memory, name: str) -> str:
    value = getattr(memory, name)
    if isinstance(value, list):
        return ("\n" if name in _BY_LINE else ", ").join(value)
    if isinstance(value, bool):
        return "yes" if value else ""
    return "" if value is None else str(value)


def changed_fields(form: Mapping[str, str]) -> Fields:
    """What the person changed. The library checks and tidies the values."""
    return {
        name: typed.splitlines() if name in _BY_LINE else typed
        for name in AUTHORED_KEYS
        if f"was-{name}" in form and (typed := form.get(name, "")) != form[f"was-{name}"]
    }
