"""`cyberbrain learn`."""

from __future__ import annotations

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.input_file import read_text
from cyberbrain.cli.options import brain_option, json_option
from cyberbrain.cli.output import print_json, say
from cyberbrain.cli.prompts import at_terminal
from cyberbrain.cli.proposal_output import print_proposal
from cyberbrain.errors import InputError


@click.command()
@click.argument("file", metavar="FILE")
@click.option("--agent", metavar="NAME", help="Whose run it was. It does not set the scope.")
@click.option("--project", metavar="NAME", help="Where it ran. It does not set the scope.")
@brain_option
@json_option
def learn(file: str, agent: str | None, project: str | None, as_json: bool) -> None:
    """Have your model draw lessons from a run's report, and propose them.

    It sees the memories near the report, and may propose to update or retire one.
    FILE is text, or `-` for standard input. `cyberbrain config` sets the model.

    \b
    Example: cyberbrain learn run-report.md --agent codex
    """

    brain = open_brain()
    if file == "-" and at_terminal():
        raise InputError("Nothing is piped in. Name a file, or use `... | cyberbrain learn -`.")
    proposals = brain.learn(read_text(file), agent=agent, project=project)
    if as_json:
        print_json({"candidates": proposals})
        return
    for proposal in proposals:
        print_proposal(proposal, as_json=False)
    if not proposals:
        say("The model gave no lesson that the report bears out.")
