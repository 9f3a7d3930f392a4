"""`cyberbrain context`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.routing import print_answer, routing_options
from cyberbrain.recall.request import CONTEXT


@click.command()
@routing_options(CONTEXT)
def context(**options: Any) -> None:
    """Print the memories for a task in full, ready for a prompt.

    \b
    Example: cyberbrain context --task "release the portal" --budget 1500
    """
    print_answer(Brain.context, **options)
