"""Lets a person change a memory in their own editor."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import click

from cyberbrain.cli.output import note, warn
from cyberbrain.domain.codec import authored_fields, unused_keys
from cyberbrain.domain.document import render
from cyberbrain.domain.memory import AUTHORED_KEYS, DEFAULTS, KINDS, Fields, Memory
from cyberbrain.errors import ConflictError, CyberBrainError, InputError, SecretError
from cyberbrain.text.display import one_line

_T = TypeVar("_T")


def edit_memory(memory: Memory, save: Callable[[Fields], _T]) -> _T | None:
    """Pass the changed fields to `save`. Text that is refused goes back to the editor.

    Returns None if the person left without saving. If they give up, the refusal is raised.
    """
    header = {key: value for key, value in memory.header().items() if key in AUTHORED_KEYS}
    text = render({**header, "tags": memory.tags}, memory.body)
    while True:
        edited = click.edit(text, extension=".md")
        if edited is None:
            note("The editor did not save anything.")
            return None
        text = edited
        try:
            return save(_changed_fields(memory, text))
        except (InputError, SecretError, ConflictError) as error:
            warn(error.explain("cli"), label="Not saved", colour="red")
            if not click.confirm("Go back to the editor?", default=True, err=True):
                raise _dropped(error) from error


def _changed_fields(memory: Memory, text: str) -> Fields:
    unused = unused_keys(text)
    if unused:
        keys = ", ".join(key for key in AUTHORED_KEYS if key != "body")
        raise InputError(
            f"`{one_line(unused[0])}` cannot be set like that. The keys are {keys}, "
            f"and the kinds {', '.join(KINDS)}."
        )
    edited = {**DEFAULTS, "id": memory.id, **authored_fields(text, derive_summary=False)}
    return {key: edited[key] for key in AUTHORED_KEYS if edited[key] != getattr(memory, key)}


def _dropped(refusal: CyberBrainError) -> CyberBrainError:
    """Make an error with the refusal's exit code and kind, and without repeating its text."""
    error = CyberBrainError("Your edit was dropped.")
    error.exit_code = refusal.exit_code
    error.kind = refusal.kind
    return error
