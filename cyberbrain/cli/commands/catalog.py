"""`cyberbrain catalog`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.routing import print_answer, routing_options
from cyberbrain.recall.request import CATALOG


@click.command()
@routing_options(CATALOG)
@click.option("--unasked", is_flag=True, help="Be as strict as a hook.")
@click.option("--explain", is_flag=True, help="Also show the near misses, and why each missed.")
@click.option("--id", metavar="ID", help="Explain what happened to this memory.")
def catalog(**options: Any) -> None:
    """List the few memories that matter to a task.

    Prints summaries only, and nothing if none applies.

    \b
    Example: cyberbrain catalog --task "grant a role on staging" --agent codex
    """
    print_answer(Brain.catalog, **options)
