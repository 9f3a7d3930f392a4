"""`cyberbrain edit`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from cyberbrain.cli.commands.teach import confirm_and_teach
from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.memory_options import change_options, field_options, memory_arguments
from cyberbrain.cli.options import yes_option
from cyberbrain.cli.prompts import at_terminal
from cyberbrain.cli.proposal_output import print_proposal
from cyberbrain.domain.memory import AUTHORED_KEYS, Fields
from cyberbrain.errors import ConflictError, InputError

if TYPE_CHECKING:
    from cyberbrain.brain import Brain
    from cyberbrain.review.proposal_result import Proposal


@click.command()
@click.argument("update", metavar="ID")
@click.argument("new_summary", required=False, metavar="[SUMMARY]")
@click.option("--summary", metavar="TEXT", help="The new summary.")
@click.option("--restore", is_flag=True, default=None, help="Serve a retired memory again.")
@field_options
@change_options
@yes_option
def edit(new_summary: str | None, as_json: bool, yes: bool, **options: Any) -> None:
    """Change a memory. With no options, in your editor.

    A repeatable option replaces the whole list, and an empty value clears a field.

    \b
    Example: cyberbrain edit use-uv --tag python --tag tooling
    """
    brain = open_brain()
    if new_summary:
        options["summary"] = new_summary
    arguments = memory_arguments(options)
    if arguments.keys() & {"restore", *AUTHORED_KEYS}:
        print_proposal(confirm_and_teach(brain, arguments, yes), as_json)
        return
    if not at_terminal():
        raise InputError("Name a change, such as --summary or --tag. The editor needs a terminal.")
    print_proposal(_teach_in_editor(brain, arguments, yes), as_json)


def _teach_in_editor(brain: Brain, arguments: Fields, yes: bool) -> Proposal:
    from cyberbrain.cli.editor import edit_memory
    from cyberbrain.review.proposal_result import Proposal

    reading = brain.read(arguments["update"], track=False)
    memory = reading.items[0]
    arguments = {"base": memory.version, **arguments}

    def save(changed: Fields) -> Proposal | None:
        if not changed:
            return None
        try:
            return confirm_and_teach(brain, arguments | changed, yes)
        except ConflictError:
            # The person is shown both versions, so saving again goes over the new one.
            arguments["base"] = brain.read(memory.id, track=False).items[0].version
            raise

    return edit_memory(memory, save) or Proposal(
        id=memory.id, status="known", action="update", note="No change.", commit=reading.commit
    )
