"""Options that several commands share."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any, TypeVar

import click

_F = TypeVar("_F", bound=Callable[..., Any])


def combine(*decorators: Callable[[Any], Any]) -> Callable[[_F], _F]:
    """Combine several options into one decorator."""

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
scope_options = combine(
    click.option("--agent", metavar="NAME", help="Who is asking."),
    click.option("--project", metavar="NAME", help="The project. [default: this Git remote]"),
    click.option("--any-scope", is_flag=True, help="Include other agents' and projects' memories."),
)
access_options = combine(
    click.option("--api-url", metavar="URL", help="The API of a GitHub Enterprise server."),
    click.option(
        "--assume-private", is_flag=True, help="Trust a Git host whose privacy cannot be checked."
    ),
)


def _use_home(_: click.Context, __: click.Parameter, folder: str | None) -> None:
    if folder:
        os.environ["CYBERBRAIN_HOME"] = folder  # Detached runs inherit it.


home_option = click.option(
    "--home",
    metavar="FOLDER",
    expose_value=False,
    callback=_use_home,
    help="CYBERBRAIN_HOME, for a host that does not pass it on.",
)
