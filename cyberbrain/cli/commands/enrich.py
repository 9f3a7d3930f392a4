"""`cyberbrain enrich`."""

from __future__ import annotations

import click

from cyberbrain.cli.current_brain import command_line, open_brain
from cyberbrain.cli.enrich_dialogue import ask_to_enrich, describe_work, print_enriched
from cyberbrain.cli.options import brain_option, json_option, yes_option
from cyberbrain.cli.output import note, print_json, say
from cyberbrain.cli.prompts import will_ask
from cyberbrain.errors import RefusedError, StoreError
from cyberbrain.text.display import plural


@click.command()
@click.argument("ids", nargs=-1, metavar="[ID]...")
@click.option("--dry-run", is_flag=True, help="Count the memories and calls, and send nothing.")
@click.option(
    "--language",
    "languages",
    multiple=True,
    metavar="NAME",
    help="A language that you write prompts in. Repeatable.",
)
@click.option("--again", is_flag=True, help="Also ask about what the model has answered before.")
@yes_option
@brain_option
@json_option
def enrich(
    ids: tuple[str, ...],
    dry_run: bool,
    languages: tuple[str, ...],
    again: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Have your model propose triggers, cues and steps.

    With them a memory comes up for a task in other words or another language. No sentence, body or
    scope changes, and all awaits review. With no model set, it offers the agents that you have.

    \b
    Example: cyberbrain enrich --language English --language Chinese
    """
    brain = open_brain()
    report = brain.enrich(ids, languages=languages, again=again, dry_run=True)
    if report.calls and not dry_run:
        if not will_ask(yes):
            note(describe_work(report))
        elif not ask_to_enrich(brain, report, default=True):
            raise RefusedError("Nothing was sent.")
        report = brain.enrich(ids, languages=languages, again=again)
    if as_json:
        print_json(report)
    elif not report.calls:
        say("There is nothing to ask the model.")
    elif dry_run:
        say(describe_work(report))
    else:
        print_enriched(report)
        if any(each.status == "pending" for each in report.candidates):
            note(f"Nothing changes until you approve them: {command_line('review')}")
    if report.waiting and not as_json:
        waiting = plural(len(report.waiting), "memory")
        note(f"Left out {waiting} with a change in the inbox. Run this again after your review.")
    if report.stopped:
        raise click.exceptions.Exit(StoreError.exit_code)
