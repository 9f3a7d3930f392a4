"""`log`, `diff` and `revert`."""

from __future__ import annotations

import click

from cyberbrain.cli import common
from cyberbrain.cli.deciding import report
from cyberbrain.cli.output import note, print_diff, print_json, say
from cyberbrain.domain.decision import VIAS, Decision
from cyberbrain.errors import InputError
from cyberbrain.review.history import Diff
from cyberbrain.text.display import one_line

_MAX_SHOWN = 10


@click.command()
@click.argument("memory_id", required=False, metavar="[ID]")
@click.option("--limit", "-n", default=20, show_default=True, help="Most commits.")
@click.option("--via", type=click.Choice(VIAS), help="Only what was decided this way.")
@common.brain_option
@common.json_option
def log(memory_id: str | None, limit: int, via: str | None, as_json: bool) -> None:
    """Show who proposed and approved what, when and why.

    \b
    Example: cyberbrain log --via policy
    """
    found = common.open_brain().log(memory_id, limit=limit, via=via)
    if as_json:
        print_json(found)
        return
    for entry in found.entries:
        when = entry.time.replace("T", " ")[:16]
        click.echo(
            f"{click.style(entry.commit[:12], fg='yellow')} {when}Z {one_line(entry.subject)}"
        )
        lines = list(dict.fromkeys(map(_told, entry.decisions)))
        for line in lines[:_MAX_SHOWN] or [f"committed by {entry.author}, with no decision record"]:
            say(f"    {one_line(line)}", dim=True)


@click.command()
@click.argument("names", nargs=-1, metavar="[ID] [OLD [NEW]]")
@click.option(
    "--id", "memory_id", metavar="ID", help="Only this memory, if its id looks like a SHA."
)
@common.brain_option
@common.json_option
def diff(names: tuple[str, ...], memory_id: str | None, as_json: bool) -> None:
    """Show what changed between commits or versions.

    With no NEW it compares with now, and with neither it shows the last change.

    \b
    Example: cyberbrain diff use-uv 1a2b3c4d
    """
    shas = [part for name in names for part in (name.split("..") if "/" not in name else [name])]
    if shas and not memory_id and (len(shas[0]) < 4 or shas[0].lower().strip("0123456789abcdef")):
        memory_id = shas.pop(0)
    if len(shas) > 2:
        raise InputError("Give at most two commits or versions.")
    found = common.open_brain().diff(*shas, memory_id=memory_id)
    if as_json:
        print_json(found)
        return
    _show(found)
    if not found.changes:
        note("No memory differs.")


@click.command()
@click.argument("commit")
@click.option("--reason", default="", metavar="TEXT", help="Why, for the record.")
@common.yes_option
@common.brain_option
@common.json_option
def revert(commit: str, reason: str, yes: bool, as_json: bool) -> None:
    """Undo a commit with a new one.

    \b
    Example: cyberbrain revert 1a2b3c4d
    """
    brain = common.open_brain()
    if common.will_ask(yes):
        _show(brain.diff(new=commit), err=True)
    via = common.confirm("Undo these changes?", yes)
    report(brain.revert(commit, reason=reason, via=via), "Reverted", as_json)


def _show(found: Diff, *, err: bool = False) -> None:
    for change in found.changes:
        say(one_line(change.path or f"{found.old} -> {found.new}"), bold=True, err=err)
        print_diff(change.diff, err=err)


def _told(record: Decision) -> str:
    decider = f"the policy `{record.policy}`" if record.policy else f"{record.by} ({record.via})"
    parts = [f"{record.decision} by {decider}"]
    if record.source:
        who = " as ".join(filter(None, [record.proposed_by, record.agent])) or "someone anonymous"
        where = f" in {record.project}" if record.project else ""
        parts.append(f"proposed by {who}{where} ({record.source})")
    return "; ".join(parts) + (f": {record.reason}" if record.reason else "")
