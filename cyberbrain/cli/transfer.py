"""`import` and `export`."""

from __future__ import annotations

import sys
from collections import defaultdict
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cyberbrain.cli import common
from cyberbrain.cli.output import note, print_json, say, warn
from cyberbrain.errors import ConflictError, InputError
from cyberbrain.text.display import plural, shorten

if TYPE_CHECKING:
    from cyberbrain.export.exporter import Exported
    from cyberbrain.importers import ImportReport

_MAX_NAMES = 300
_MAX_NOTES = 10


@click.command("import")
@click.argument(
    "paths", nargs=-1, required=True, metavar="PATH...", type=click.Path(readable=False)
)
@click.option("--approve", is_flag=True, help="Skip the inbox: approve them all in one commit.")
@click.option("--again", is_flag=True, help="Also raise what was rejected or retired before.")
@click.option("--project", metavar="NAME", help="Limit the memories to this project.")
@click.option("--distill", is_flag=True, help="Have your model turn documents into sentences.")
@common.yes_option
@common.brain_option
@common.json_option
def import_(
    paths: tuple[str, ...],
    approve: bool,
    again: bool,
    project: str | None,
    distill: bool,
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
    brain = common.open_brain()
    question = f"Approve everything in {_names(list(paths))} without review?"
    via = common.confirm(question, yes or not approve)
    report = brain.import_(
        paths, approve=approve, again=again, distill=distill, project=project, via=via
    )
    if as_json:
        print_json(report)
    else:
        print_report(report)


def print_report(report: ImportReport) -> None:
    from cyberbrain.importers.report import describe_skipped

    for line in describe_skipped(report.skipped):
        warn(line, label="Skipped")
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
    if report.held:
        say(f"Changed both here and in the file, so left for review: {_names(report.held)}.")
    _print_notes(report.notes)
    if report.conflicts:
        pairs = [f"{one} and {other}" for one, rest in report.conflicts.items() for other in rest]
        say(f"These contradict each other, so make their sources agree: {_names(pairs)}.")
    if report.orphaned:
        retire = common.command_line("retire ID")
        say(f"No longer in the files, but kept until you `{retire}`: {_names(report.orphaned)}.")
    if report.approved:
        note(f"Commit {report.commit[:12]}.")
    if report.proposed or report.waiting:
        note(f"Next: {common.command_line('review')}")


def _print_notes(notes: dict[str, str]) -> None:
    by_note = defaultdict[str, list[str]](list)
    for memory_id, text in notes.items():
        by_note[text].append(memory_id)
    for text in list(by_note)[:_MAX_NOTES]:
        say(f"{_names(by_note.pop(text))}: {text}")
    if by_note:
        say(f"{sum(map(len, by_note.values())):,} more were held; --json says why.")


@click.command()
@click.option(
    "--format",
    type=click.Choice(["jsonl", "markdown", "agents-md", "cursor"], case_sensitive=False),
    default="jsonl",
    show_default=True,
    help="Only jsonl loses nothing.",
)
@click.option(
    "--output",
    "-o",
    type=click.Path(path_type=Path),
    help="A file; for markdown and cursor, a folder. [default: standard output]",
)
@click.option("--force", is_flag=True, help="Replace files that hold something else.")
@click.option("--kind", metavar="KIND", help="Only this kind.")
@click.option("--tag", "tags", multiple=True, metavar="TAG", help="Only with this tag.")
@click.option("--agent", metavar="NAME", help="Only what this agent would be served.")
@click.option("--project", metavar="NAME", help="Only what would be served in this project.")
@click.option("--at", metavar="SHA", help="Read at this commit.")
@common.brain_option
@common.json_option
def export(
    format: str,
    output: Path | None,
    force: bool,
    kind: str | None,
    tags: tuple[str, ...],
    agent: str | None,
    project: str | None,
    at: str | None,
    as_json: bool,
) -> None:
    """Write memories out, as a backup or as another tool's rules.

    \b
    Examples:
      cyberbrain export > memories.jsonl
      cyberbrain export --format cursor --project . --output .cursor/rules
    """
    brain = common.open_brain()
    exported = brain.export(format, kind=kind, tags=tags, agent=agent, project=project, at=at)
    if output and str(output) != "-":
        written = [str(path) for path in _write(exported, output.expanduser(), force)]
        stale = [str(path) for path in exported.stale_in(output.expanduser())]
        if stale:
            warn(f"Left from an earlier export, for you to delete: {_names(stale)}.")
        if as_json:
            print_json(exported, files=written, stale=stale)
        else:
            say(f"Exported {plural(exported.count, 'memory')} to {output}.")
    elif as_json:
        print_json(exported)
    else:
        _print_files(exported)


def _print_files(exported: Exported) -> None:
    for name, text in exported.files.items():
        text = f"==> {name} <==\n{text}\n" if exported.is_folder else text
        if sys.stdout.isatty():
            say(text, nl=False)
        else:
            click.echo(text.encode(), nl=False)


def _write(exported: Exported, output: Path, force: bool) -> list[Path]:
    """Nothing is written unless all of it may be."""
    if exported.is_folder and output.is_file():
        raise InputError(f"This format has a file for each memory, so {output} must be a folder.")
    is_folder = exported.is_folder or output.is_dir()
    files = {
        output / name if is_folder else output: text.encode()
        for name, text in exported.files.items()
    }
    others = [
        str(path)
        for path, data in files.items()
        if not force and path.is_file() and path.read_bytes() not in (data, b"")
    ]
    if others:
        raise ConflictError(
            f"Nothing was written, as it would replace other content in {_names(others)}. "
            "Choose another --output, or add --force."
        )
    for path, data in files.items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
    return list(files)


def _names(names: list[str]) -> str:
    return shorten(", ".join(names), _MAX_NAMES)
