"""`cyberbrain propose`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.memory_options import memory_arguments, proposal_options
from cyberbrain.cli.proposal_output import print_proposal


@click.command()
@proposal_options
@click.option("--again", is_flag=True, help="Raise it even if it was rejected before.")
def propose(as_json: bool, **options: Any) -> None:
    """Suggest a memory, or a change to one, for a person to review.

    \b
    Example: cyberbrain propose "Granting roles on staging needs the qa-admin account." \\
               --kind pitfall --tag staging --trigger "grant a role" --agent codex
    """
    print_proposal(open_brain().propose(**memory_arguments(options)), as_json)
