"""`cyberbrain teach`."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.memory_options import memory_arguments, proposal_options
from cyberbrain.cli.options import yes_option
from cyberbrain.cli.prompts import confirm, will_ask
from cyberbrain.cli.proposal_output import print_proposal
from cyberbrain.domain.memory import Fields, describe_scope
from cyberbrain.text.display import one_line

if TYPE_CHECKING:
    from cyberbrain.brain import Brain
    from cyberbrain.review.proposal_result import Proposal


@click.command()
@proposal_options
@click.option("--again", is_flag=True, hidden=True, expose_value=False)
@yes_option
def teach(as_json: bool, yes: bool, **options: Any) -> None:
    """Tell every agent something, in one sentence.

    \b
    Example: cyberbrain teach "Install Python packages with uv, never pip." --kind preference
    """
    print_proposal(confirm_and_teach(open_brain(), memory_arguments(options), yes), as_json)


def confirm_and_teach(brain: Brain, arguments: Fields, yes: bool) -> Proposal:
    """Ask the person about a new memory or a change, and save it."""
    question = ""
    if will_ask(yes):
        target = arguments.get("update") or arguments.get("retire")
        if target:
            memory = brain.read(target, track=False).items[0]
            # The person agrees to a change of the text that they are shown.
            arguments = {"base": memory.version, **arguments}
            verb = "Retire" if "retire" in arguments else "Change"
            question = f'{verb} {memory.id}, which says "{one_line(memory.summary)}"'
            new = arguments.get("summary")
            if new:
                question += f', to "{one_line(new)}"'
            question += "?"
        else:
            scope = describe_scope(
                arguments.get("agents", ()),
                arguments.get("projects", ()),
                arguments.get("folders", ()),
            )
            question = f"Save this memory (scope: {scope})?"
    return brain.teach(**arguments, via=confirm(question, yes))
