"""The brain that the command line names."""

from __future__ import annotations

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.output import TerminalReporter


def open_brain(*, required: bool = True) -> Brain:
    """The brain that the command line names. It is closed when the command ends."""
    context = click.get_current_context()
    name = context.find_root().params.get("brain")
    brain = context.with_resource(Brain.open(brain=name, reporter=TerminalReporter()))
    if required:
        _ = brain.location  # That there is no brain comes before any question.
    return brain


def command_line(command: str, brain: str | None = None) -> str:
    """A command to suggest, aimed at the same brain as this one."""
    brain = brain or click.get_current_context().find_root().params.get("brain")
    return f"cyberbrain {command}" + (f" --brain {brain}" if brain else "")
