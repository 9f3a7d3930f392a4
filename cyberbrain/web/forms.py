"""A memory's fields as the text of a form, and back.

The form carries each field twice, as `NAME` and as `was-NAME`. Only those that differ are saved,
so an edit never undoes what someone else has changed in another field.
"""

from __future__ import annotations

from collections.abc import Mapping

from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.memory import AUTHORED_KEYS, Fields, Memory
from cyberbrain.errors import CyberBrainError
from cyberbrain.secrets import refuse_secrets

# An item of these may hold a comma, so each has a line of its own.
_BY_LINE = ("triggers", "paths", "commands", "errors", "needs", "provides")


def as_typed(memory: Memory, name: str) -> str:
    """Return a memory's field as the text of a form."""
    value = getattr(memory, name)
    if isinstance(value, list):
        separator = "\n" if name in _BY_LINE else ", "
        return separator.join(value)
    if value is True:
        return "yes"
    if value is None or value is False:
        return ""
    return str(value)


def changed_fields(form: Mapping[str, str]) -> Fields:
    """Return the fields that the person changed. The library checks and tidies the values."""
    changed: Fields = {}
    for name, typed in _changed_text(form).items():
        changed[name] = _items(name, typed, form[f"was-{name}"]) if name in _BY_LINE else typed
    return changed


def _changed_text(form: Mapping[str, str]) -> dict[str, str]:
    offered = {name: form.get(name, "") for name in AUTHORED_KEYS if f"was-{name}" in form}
    return {name: typed for name, typed in offered.items() if typed != form[f"was-{name}"]}


def _items(name: str, typed: str, original: str) -> list[str]:
    """Split new lines as the field's text is split anywhere. Stored items keep their commas."""
    stored = original.splitlines()
    items: list[str] = []
    for line in typed.splitlines():
        items += [line] if line in stored else clean_field(name, line)
    return items


def field_faults(form: Mapping[str, str]) -> dict[str, CyberBrainError | None]:
    """Map each field that the person changed to what is wrong with it, or to None."""
    faults: dict[str, CyberBrainError | None] = {}
    for name, typed in _changed_text(form).items():
        try:
            clean_field(name, typed)
            refuse_secrets(typed, f"the {name}")
            faults[name] = None
        except CyberBrainError as error:
            faults[name] = error
    return faults


def typed_text(form: Mapping[str, str]) -> dict[str, str]:
    """Return what the person typed, by field, for a page that can no longer show the form."""
    return {name: form[name] for name in (*_changed_text(form), "reason") if form.get(name)}
