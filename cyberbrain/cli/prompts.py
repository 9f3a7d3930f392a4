"""Asks the person at the terminal."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING

import click

from cyberbrain.errors import RefusedError
from cyberbrain.text.display import visible

if TYPE_CHECKING:
    from cyberbrain.review.human_gate import Via


def at_terminal() -> bool:
    """Whether a person can see a question and answer it."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def will_ask(yes: bool) -> bool:
    """Whether `confirm` will ask, so that what it asks about is worth showing first."""
    return not yes and at_terminal()


def confirm(question: str, yes: bool, *, default: bool = True) -> Via:
    """Ask the person, and return how they agreed. Raises `RefusedError` if nobody did."""
    if yes:
        return "flag"
    if not at_terminal():
        raise RefusedError(
            "This is a person's decision, and there is no terminal to ask at. If you are that "
            "person, add --yes. An agent should use `cyberbrain propose`, or hand over the command."
        )
    if not click.confirm(visible(question), default=default, err=True):
        raise RefusedError("Nothing was changed.")
    return "terminal"
