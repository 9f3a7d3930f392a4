"""Lets a person change a memory in their own editor."""

from __future__ import annotations

from collections.abc import Callable
from typing import TypeVar

import click

from cyberbrain.cli.output import note, warn
from cyberbrain.domain.codec import authored_fields, unused_keys
from cyberbrain.domain.document import render
from cyberbrain.domain.memory import AUTHORED_KEYS, DEFAULTS, KINDS, Fields, Memory
from cyberbrain.errors import ConflictError, InputError, SecretError
from cyberbrain.text.display import one_line

_T = TypeVar("_T")


def edit_memory(memory: Memory, save: Callable[[Fields], _T]) -> _T | None:
    """Pass the changed fields to `save`. Text that is refused goes back to the editor.

    Returns None if the person left without saving. If they give up, the refusal is raised.
    """
    header = {key: value for key, value in memory.header().items() if key in AUTHORED_KEYS}
    text: str | None = render({**header, "tags": memory.tags}, memory.body)
    while (text := click.edit(text, extension=".md")) is not None:
        try:
            if unused := unused_keys(text):
                raise InputError(
                    f"`{one_line(unused[0])}` cannot be set like that. The keys are "
                    f"{', '.join(k for k in AUTHORED_KEYS if k != 'body')}, "
                    f"and the kinds {', '.join(KINDS)}."
                )
            edited = {**DEFAULTS, "id": memory.id, **authored_fields(text, derive_summary=False)}
            return save({k: edited[k] for k in AUTHORED_KEYS if edited[k] != getattr(memory, k)})
        except (InputError, SecretError, ConflictError) as error:
            warn(error.explain("cli"), label="Not saved", colour="red")
            if not click.confirm("Go back to the editor?", default=True, err=True):
                raise type(error)("Your edit was dropped.") from None
    note("The editor did not save anything.")
    return None
