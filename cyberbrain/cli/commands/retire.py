"""`cyberbrain retire`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.cli.commands.teach import confirm_and_teach
from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.memory_options import change_options, memory_arguments
from cyberbrain.cli.options import yes_option
from cyberbrain.cli.proposal_output import print_proposal


@click.command()
@click.argument("retire", metavar="ID")
@change_options
@yes_option
def retire(as_json: bool, yes: bool, **options: Any) -> None:
    """Stop serving a memory. It stays readable by its id.

    \b
    Example: cyberbrain retire use-poetry --reason "We moved to uv."
    """
    print_proposal(confirm_and_teach(open_brain(), memory_arguments(options), yes), as_json)
