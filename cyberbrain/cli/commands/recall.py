"""`cyberbrain recall`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.routing import print_answer, routing_options
from cyberbrain.recall.request import RECALL


@click.command()
@routing_options(RECALL)
def recall(**options: Any) -> None:
    """Search the brain for clues.

    Weaker matches count, and tags bring in related memories. `search` is another name for it.

    \b
    Example: cyberbrain recall "how do I grant a role"
    """
    print_answer(Brain.recall, **options)
