"""`cyberbrain activity`."""

from __future__ import annotations

from datetime import datetime

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import json_option
from cyberbrain.cli.output import note, print_json, say
from cyberbrain.recall.activity import Serving
from cyberbrain.recall.answer import ALWAYS_ON
from cyberbrain.text.display import one_line, plural, shorten

_SUMMARY_LENGTH = 70


@click.command()
@click.option("--agent", metavar="NAME", help="Only what this agent was served.")
@click.option("--project", metavar="NAME", help="Only in this project; `.` is this one.")
@click.option("--limit", type=click.IntRange(min=1), default=20, show_default=True)
@json_option
def activity(agent: str | None, project: str | None, limit: int, as_json: bool) -> None:
    """Show what the hooks served lately on this machine, and why.

    \b
    Example: cyberbrain activity --agent codex
    """
    brain = open_brain()
    found = brain.activity(agent=agent, project=project, limit=limit)
    if as_json:
        print_json(found)
        return
    summaries = {memory.id: memory.summary for memory in brain.list(status="all").items}
    for serving in reversed(found.events):
        _print_serving(serving, summaries)
    if not found.events:
        when = "there" if agent or project else "yet"
        say(
            f"The hooks have served nothing {when}. `cyberbrain status` shows how agents are wired."
        )
    if found.most_served:
        counts = ", ".join(f"{name} ({count})" for name, count in found.most_served.items())
        say(f"\nMost served: {counts}.")
    if found.never_served:
        count = plural(len(found.never_served), "memory")
        say(f"Never served: {count}. `cyberbrain list --unused` shows which.")
    if found.most_served:
        note("If one was of no use, `cyberbrain noise ID` keeps it from coming that way again.")


def _print_serving(serving: Serving, summaries: dict[str, str]) -> None:
    time = datetime.fromisoformat(serving.at).astimezone()
    where = f" in {serving.project}" if serving.project else ""
    say(one_line(f"{time:%Y-%m-%d %H:%M} {serving.agent}{where}, {serving.moment}"), bold=True)
    routed = [item for item in serving.items if item.why != ALWAYS_ON]
    standing = len(serving.items) - len(routed)
    if standing:
        say(f"  {plural(standing, 'standing rule')}")
    for item in routed:
        summary = shorten(summaries.get(item.id, ""), _SUMMARY_LENGTH)
        say("  " + one_line(f"{summary} ({item.id}; {item.why})"))
