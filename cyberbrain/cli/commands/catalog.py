"""`cyberbrain catalog`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.routing import print_answer, routing_options
from cyberbrain.recall import router


@click.command()
@routing_options(router.CATALOG)
def catalog(**options: Any) -> None:
    """List the few memories that matter to a task.

    Prints summaries only, and nothing if none applies.

    \b
    Example: cyberbrain catalog --task "grant a role on staging" --agent codex
    """
    print_answer(Brain.catalog, **options)
