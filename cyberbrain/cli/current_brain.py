"""The brain that the command line names."""

from __future__ import annotations

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.output import TerminalReporter
from cyberbrain.errors import Entrance


def open_brain(*, required: bool = True, entrance: Entrance = "cli") -> Brain:
    """Open the brain that the command line names. It is closed when the command ends."""
    context = click.get_current_context()
    name = context.find_root().params.get("brain")
    brain = context.with_resource(Brain.open(brain=name, reporter=TerminalReporter(entrance)))
    if required:
        _ = brain.location  # Raises `NoBrainError` now, before any question is asked.
    return brain


def command_line(command: str, brain: str | None = None) -> str:
    """Write out a command to suggest, aimed at the same brain as this one."""
    brain = brain or click.get_current_context().find_root().params.get("brain")
    if brain:
        return f"cyberbrain {command} --brain {brain}"
    return f"cyberbrain {command}"
