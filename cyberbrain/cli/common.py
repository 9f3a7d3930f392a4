"""What commands share: options, opening the brain, and asking the person."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, TypeVar

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.output import TerminalReporter
from cyberbrain.errors import InputError, RefusedError
from cyberbrain.text.display import visible

if TYPE_CHECKING:
    from cyberbrain.review.human_gate import Via

_F = TypeVar("_F", bound=Callable[..., Any])


def options(*decorators: Callable[[Any], Any]) -> Callable[[_F], _F]:
    """Several options as one decorator."""

    def decorate(function: _F) -> _F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def _remember_brain(context: click.Context, _: click.Parameter, name: str | None) -> None:
    if name:
        context.find_root().params["brain"] = name


json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object.")
yes_option = click.option("--yes", "-y", is_flag=True, help="Do not ask.")
brain_option = click.option(
    "--brain",
    metavar="NAME",
    expose_value=False,
    callback=_remember_brain,
    help="Act on this mounted brain alone.",
)
at_option = click.option(
    "--at", metavar="SHA", multiple=True, help="Read at this commit. NAME=SHA pins a mount."
)
scope_options = options(
    click.option("--agent", metavar="NAME", help="Who is asking."),
    click.option("--project", metavar="NAME", help="The project. [default: this Git remote]"),
    click.option("--any-scope", is_flag=True, help="Include other agents' and projects' memories."),
)
access_options = options(
    click.option("--api-url", metavar="URL", help="The API of a GitHub Enterprise server."),
    click.option(
        "--assume-private", is_flag=True, help="Trust a Git host whose privacy cannot be checked."
    ),
)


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


def at_terminal() -> bool:
    """Whether a person can see a question and answer it."""
    return bool(sys.stdin and sys.stdin.isatty() and sys.stderr.isatty())


def will_ask(yes: bool) -> bool:
    """Whether `confirm` will ask, so that what it asks about is worth showing first."""
    return not yes and at_terminal()


def confirm(question: str, yes: bool, *, default: bool = True) -> Via:
    """The human gate: how the person agreed. Raises `RefusedError` if nobody did."""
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


def read_text(path: str) -> str:
    """A file's text in whatever encoding it was saved, or for `-` standard input."""
    from cyberbrain.text.charset import decode

    try:
        with click.open_file(path, "rb") as file:
            return decode(file.read())
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}. Check the path.") from None
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}.") from None
