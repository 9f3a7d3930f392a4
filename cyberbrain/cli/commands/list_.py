"""`cyberbrain list`."""

from __future__ import annotations

from typing import Any

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import at_option, brain_option, json_option
from cyberbrain.cli.output import note, print_json
from cyberbrain.domain.memory import KINDS, SOURCES, STATUSES, Memory
from cyberbrain.domain.origin import headed_summary
from cyberbrain.recall.usage import Use
from cyberbrain.text.display import one_line, plural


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
@click.option("--unused", is_flag=True, help="Only those never served or read on this machine.")
@click.option("--limit", type=click.IntRange(min=1), help="Most memories.")
@at_option
@brain_option
@json_option
def list_(as_json: bool, **filters: Any) -> None:
    """Browse memories, whatever their scope.

    \b
    Example: cyberbrain list --kind pitfall --tag staging
    """
    brain = open_brain()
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


def _remarks(memory: Memory) -> list[str]:
    remarks: list[str] = []
    if memory.status != "active":
        remarks.append(memory.status)
    if memory.always:
        remarks.append("always on")
    if memory.is_scoped:
        remarks.append(memory.scope)
    if memory.expires:
        remarks.append(f"until {memory.expires}")
    if memory.tags:
        remarks.append(" ".join(f"#{tag}" for tag in memory.tags))
    return remarks
