"""`read`, `list` and `plan`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.cli import common
from cyberbrain.cli.output import note, print_json, say, warn
from cyberbrain.domain import repo_paths
from cyberbrain.domain.memory import KINDS, SOURCES, STATUSES, Memory
from cyberbrain.domain.origin import headed_summary
from cyberbrain.recall.usage import Use
from cyberbrain.text.display import one_line, plural


@click.command()
@click.argument("ids", nargs=-1, required=True, metavar="ID...")
@common.at_option
@click.option("--no-track", is_flag=True, help="Do not count this as use.")
@common.brain_option
@common.json_option
def read(ids: tuple[str, ...], at: tuple[str, ...], no_track: bool, as_json: bool) -> None:
    """Print whole memories.

    `read BRAIN.md` prints the protocol for agents.

    \b
    Example: cyberbrain read staging-roles-need-admin --at 1a2b3c4d
    """
    from cyberbrain.domain.codec import render_memory

    reading = common.open_brain().read(ids, at=at, track=not no_track)
    if as_json:
        print_json(reading)
        return
    for memory in reading.items:
        commit = reading.commits.get(memory.id.partition(":")[0], reading.commit)
        pin = f"version {memory.version[:12]}, commit {commit[:12]}"
        if memory.path == repo_paths.PROTOCOL:
            say(f"{memory.body.rstrip()}\n\n({pin})")
        else:  # As a comment, so that the output can be edited and given back with --file.
            say(render_memory(memory).replace("\n", f"\n# {pin}\n", 1))


@click.command("list")
@click.option("--kind", type=click.Choice(KINDS, case_sensitive=False))
@click.option("--tag", "tags", multiple=True, help="Only those with this tag.")
@click.option("--source", type=click.Choice(SOURCES, case_sensitive=False))
@click.option(
    "--status", type=click.Choice([*STATUSES, "all"]), default="active", show_default=True
)
@click.option("--agent", metavar="NAME", help="Only those that this agent may be served.")
@click.option("--project", metavar="NAME", help="Only those that apply in this project.")
@click.option("--always", is_flag=True, help="Only the always-on ones.")
@click.option("--limit", type=click.IntRange(min=1), help="Most memories.")
@common.at_option
@common.brain_option
@common.json_option
def list_(as_json: bool, **filters: Any) -> None:
    """Browse memories, whatever their scope.

    \b
    Example: cyberbrain list --kind pitfall --tag staging
    """
    brain = common.open_brain()
    reading = brain.list(**filters)
    if as_json:
        uses = brain.usage()
        items = [vars(memory) | uses.get(memory.id, Use())._asdict() for memory in reading.items]
        print_json(reading, items=items)
        return
    for memory in reading.items:
        label = click.style(f"[{memory.kind}]", fg="cyan")
        about = click.style(one_line(f"({'; '.join([memory.id, *_remarks(memory)])})"), dim=True)
        click.echo(f"- {label} {one_line(headed_summary(memory))} {about}")
    note(f"{plural(len(reading.items), 'memory')} at commit {reading.commit[:12]}.")


@click.command()
@click.argument("goals", nargs=-1, required=True, metavar="GOAL...")
@click.option("--have", multiple=True, metavar="LABEL", help="Something that you already have.")
@common.scope_options
@common.at_option
@common.brain_option
@common.json_option
def plan(goals: tuple[str, ...], as_json: bool, **options: Any) -> None:
    """Find the cheapest steps to some data or access.

    A memory with `provides` is a step. Quote a goal of several words.

    \b
    Example: cyberbrain plan "a paid order" --have test-account
    """
    found = common.open_brain().plan(goals, **options)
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


def _remarks(memory: Memory) -> list[str]:
    remarks = {
        memory.status: memory.status != "active",
        "always on": memory.always,
        memory.scope: bool(memory.agents or memory.projects),
        f"until {memory.expires}": bool(memory.expires),
        " ".join(f"#{tag}" for tag in memory.tags): bool(memory.tags),
    }
    return [remark for remark, applies in remarks.items() if applies]
