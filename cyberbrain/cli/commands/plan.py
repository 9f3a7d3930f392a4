"""`cyberbrain plan`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import at_option, brain_option, json_option, scope_options
from cyberbrain.cli.output import note, print_json, say, warn
from cyberbrain.text.display import one_line


@click.command()
@click.argument("goals", nargs=-1, required=True, metavar="GOAL...")
@click.option("--have", multiple=True, metavar="LABEL", help="Something that you already have.")
@scope_options
@at_option
@brain_option
@json_option
def plan(goals: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find the cheapest steps to some data or access.

    A memory with `provides` is a step. Quote a goal of several words.

    \b
    Example: cyberbrain plan "a paid order" --have test-account
    """
    found = open_brain().plan(goals, **options)
    if as_json:
        print_json(found)
        return
    for goal, label in found.goals.items():
        if goal != label:
            note(f"Taking {goal!r} to mean {label}.")
    if found.missing:
        say(f"There is no known way. Missing: {', '.join(found.missing)}.")
        note("Pass what you have with --have, or teach a step with --provides.")
    elif not found.steps:
        say("You already have all of that.")
    for number, step in enumerate(found.steps, 1):
        say(one_line(f"{number}. {step.summary} ({step.id}; gives {', '.join(step.provides)})"))
    say(f"(cost {found.cost:g}, commit {found.commit[:12]})", dim=True)
    if not found.optimal:
        warn("The search stopped early, so a cheaper plan may exist.")
