"""`cyberbrain log`."""

from __future__ import annotations

import click

from cyberbrain.cli.candidate_output import PAST_TENSE
from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option
from cyberbrain.cli.output import print_json, say
from cyberbrain.domain.decision import VIAS, Decision
from cyberbrain.review.history import LogEntry
from cyberbrain.review.log_changes import ON_CANDIDATES, LoggedChange
from cyberbrain.text.display import one_line, plural

_MAX_SHOWN = 10


@click.command()
@click.argument("memory_id", required=False, metavar="[ID]")
@click.option("--limit", "-n", default=20, show_default=True, help="Most commits.")
@click.option("--via", type=click.Choice(VIAS), help="Only what was decided this way.")
@brain_option
@json_option
def log(memory_id: str | None, limit: int, via: str | None, as_json: bool) -> None:
    """Show who proposed and approved what, when and why.

    \b
    Example: cyberbrain log --via policy
    """
    found = open_brain().log(memory_id, limit=limit, via=via)
    if as_json:
        print_json(found)
        return
    for entry in found.entries:
        when = entry.time.replace("T", " ")[:16]
        headline, *others = _describe_changes(entry)
        click.echo(f"{click.style(entry.commit[:12], fg='yellow')} {when}Z {one_line(headline)}")
        for line in others:
            say(f"    {one_line(line)}")
        lines = list(dict.fromkeys(map(_describe_decision, entry.decisions)))
        for line in lines[:_MAX_SHOWN] or [f"committed by {entry.author}, with no decision record"]:
            say(f"    {one_line(line)}", dim=True)


def _describe_changes(entry: LogEntry) -> list[str]:
    """Return a headline, and for a commit that did several things a line for the first few."""
    lines = list(map(_describe_change, entry.changes))
    more = sum(entry.counts.values()) - len(lines)
    if len(lines) == 1 and not more:
        return lines
    if more:
        lines.append(f"... and {more:,} more.")
    counted = [_describe_count(action, count) for action, count in entry.counts.items()]
    return [". ".join(counted) or entry.subject, *lines]


def _describe_count(action: str, count: int) -> str:
    noun = "candidate" if action in ON_CANDIDATES else "memory"
    return f"{PAST_TENSE.get(action, action)}: {plural(count, noun)}"


def _describe_change(change: LoggedChange) -> str:
    verb = PAST_TENSE.get(change.action, change.action)
    if not change.summary:
        return f"{verb}: {change.id}"
    return f"{verb}: {change.summary} ({change.id})"


def _describe_decision(record: Decision) -> str:
    if record.policy:
        text = f"{record.decision} by the policy `{record.policy}`"
    else:
        text = f"{record.decision} by {record.by} ({record.via})"
    if record.source:
        who = " as ".join(filter(None, [record.proposed_by, record.agent])) or "someone anonymous"
        if record.project:
            who += f" in {record.project}"
        text += f"; proposed by {who} ({record.source})"
    if record.reason:
        text += f": {record.reason}"
    return text
