"""`cyberbrain export`."""

from __future__ import annotations

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option
from cyberbrain.cli.output import join_names, print_json, say, warn
from cyberbrain.text.display import plural

if TYPE_CHECKING:
    from cyberbrain.export.exporter import Exported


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
@brain_option
@json_option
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
    brain = open_brain()
    exported = brain.export(format, kind=kind, tags=tags, agent=agent, project=project, at=at)
    if output and str(output) != "-":
        written = [str(path) for path in exported.write_to(output.expanduser(), force=force)]
        stale = [str(path) for path in exported.stale_in(output.expanduser())]
        if stale:
            warn(f"Left from an earlier export, for you to delete: {join_names(stale)}.")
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
        if exported.is_folder:
            text = f"==> {name} <==\n{text}\n"
        if sys.stdout.isatty():
            say(text, nl=False)
        else:
            click.echo(text.encode(), nl=False)
