"""`cyberbrain import`."""

from __future__ import annotations

from collections import defaultdict
from typing import TYPE_CHECKING

import click

from cyberbrain.cli.current_brain import command_line, open_brain
from cyberbrain.cli.options import brain_option, json_option, yes_option
from cyberbrain.cli.output import join_names, note, print_json, say, warn
from cyberbrain.cli.prompts import confirm, will_ask
from cyberbrain.text.display import one_line, plural

if TYPE_CHECKING:
    from cyberbrain.importers import ImportReport

_MAX_NOTES = 10


@click.command("import")
@click.argument(
    "paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(readable=False)
)
@click.option("--approve", is_flag=True, help="Skip the inbox: approve them all in one commit.")
@click.option("--again", is_flag=True, help="Also raise what was rejected or retired before.")
@click.option("--project", metavar="NAME", help="Limit the memories to this project.")
@click.option("--distill", is_flag=True, help="Have your model turn documents into sentences.")
@click.option("--reworded", is_flag=True, help="Only update the rules that are worded differently.")
@yes_option
@brain_option
@json_option
def import_(
    paths: tuple[str, ...],
    approve: bool,
    again: bool,
    project: str | None,
    distill: bool,
    reworded: bool,
    yes: bool,
    as_json: bool,
) -> None:
    """Bring in rule files, notes or JSON Lines.

    From a project or home folder it takes the agents' files, such as CLAUDE.md, AGENTS.md and
    Cursor's rules; from any other folder, all Markdown and text. `-` is standard input. It is safe
    to repeat.

    \b
    Examples:
      cyberbrain import ~ .
      cyberbrain import memories.jsonl --approve
    """
    brain = open_brain()
    question = f"Approve everything in {join_names(list(paths))} without review?"
    via = confirm(question, yes or not approve)
    report = brain.import_(
        paths,
        approve=approve,
        again=again,
        distill=distill,
        reworded=reworded,
        project=project,
        via=via,
    )
    if as_json:
        print_json(report)
    else:
        print_outcome(report)
        _print_next_steps(report)
        if report.approved and will_ask(yes):
            from cyberbrain.cli.enrich_dialogue import offer_enrich

            offer_enrich(brain)
        elif report.approved or report.proposed:
            enrich = command_line("enrich")
            note(f"`{enrich}` has a model write triggers for the memories that you approve.")


def print_outcome(report: ImportReport) -> None:
    """Say what was left out, and what became of the rest."""
    from cyberbrain.importers.report import describe_skipped

    for line in describe_skipped(report.skipped):
        warn(line, label="Skipped")
    for path, keys in list(report.ignored_keys.items())[:_MAX_NOTES]:
        warn(one_line(f"{path}: no field takes {join_names(keys)}"), label="Ignored")
    if len(report.ignored_keys) > _MAX_NOTES:
        warn("keys in more files, which --json lists", label="Ignored")
    counts = {
        "approved": report.approved,
        "proposed": report.proposed,
        "already in the inbox": report.waiting,
        "already known": report.known,
        "declined before (--again raises them)": report.rejected,
        "skipped": len(report.skipped),
    }
    outcome = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    say(f"Read {plural(report.files, 'file')}: {outcome or 'nothing to import'}.")
    if report.updated:
        say(f"That includes {plural(report.updated, 'update')} of what was imported before.")
    if report.withdrawn:
        earlier = plural(report.withdrawn, "earlier candidate")
        say(f"Withdrew {earlier}, as the files now read differently.")
    if report.held:
        say(f"Changed both here and in the file, so left for review: {join_names(report.held)}.")
    _print_notes(report.notes)


def _print_next_steps(report: ImportReport) -> None:
    if report.conflicts:
        pairs = [f"{one} and {other}" for one, rest in report.conflicts.items() for other in rest]
        say(f"These contradict each other, so make their sources agree: {join_names(pairs)}.")
    if report.orphaned:
        retire = command_line("retire ID")
        say(
            f"No longer in the files, but kept until you `{retire}`: {join_names(report.orphaned)}."
        )
    if report.approved:
        note(f"Commit {report.commit[:12]}.")
    if report.proposed or report.waiting:
        note(f"Next: {command_line('review')}")


def _print_notes(notes: dict[str, str]) -> None:
    by_note = defaultdict[str, list[str]](list)
    for memory_id, text in notes.items():
        by_note[text].append(memory_id)
    for text in list(by_note)[:_MAX_NOTES]:
        say(f"{join_names(by_note.pop(text))}: {text}")
    if by_note:
        say(f"{sum(map(len, by_note.values())):,} more were held; --json says why.")
