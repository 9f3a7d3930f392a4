"""The options that describe a memory, for `propose`, `teach`, `edit` and `retire`."""

from __future__ import annotations

import re
from typing import Any

import click

from cyberbrain.cli.input_file import read_text
from cyberbrain.cli.options import brain_option, combine, json_option
from cyberbrain.cli.output import warn
from cyberbrain.domain.memory import KINDS
from cyberbrain.errors import InputError
from cyberbrain.text.display import one_line

# How `read` names the version that it printed.
_PIN = r"---\r?\n# version ([0-9a-f]{12}), "
_SET_FOR_YOU = ("source", "origin", "origin_hash", "created", "updated")


def _repeated(flag: str, name: str, metavar: str, text: str) -> Any:
    return click.option(flag, name, multiple=True, metavar=metavar, help=f"{text} Repeatable.")


field_options = combine(
    click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), help="[default: fact]"),
    _repeated("--tag", "tags", "TAG", "Links it to other memories."),
    _repeated("--trigger", "triggers", "PHRASE", "Words of a task that call it up."),
    _repeated("--path", "paths", "GLOB", "Files that call it up."),
    _repeated("--command", "commands", "LINE", "A shell command that calls it up."),
    _repeated("--error", "errors", "TEXT", "Part of a failure's output that calls it up."),
    click.option(
        "--interrupt/--no-interrupt",
        default=None,
        help="Hold a matching command or file's first call, and show this before it runs.",
    ),
    _repeated("--project", "projects", "NAME", "Serve it only here; `.` is this project."),
    _repeated("--folder", "folders", "FOLDER", "Serve it only in this folder of a project."),
    _repeated("--for-agent", "agents", "NAME", "Serve it only to this agent."),
    click.option(
        "--always/--no-always", default=None, help="Serve it for every task in its scope."
    ),
    click.option("--expires", metavar="YYYY-MM-DD", help="The last day to serve it."),
    _repeated("--needs", "needs", "LABEL", "What this step needs."),
    _repeated("--provides", "provides", "LABEL", "What this step gives, for `plan`."),
    click.option("--cost", metavar="NUMBER", help="This step's effort. [default: 1]"),
    click.option("--body", metavar="TEXT", help="Detail in Markdown, read only when needed."),
    click.option("--file", metavar="PATH", help="A Markdown file with any frontmatter, or `-`."),
)
change_options = combine(
    click.option("--base", metavar="VERSION", help="The version of the memory that you read."),
    click.option("--reason", default="", metavar="TEXT", help="Why, for the record."),
    brain_option,
    json_option,
)
proposal_options = combine(
    click.argument("summary", required=False),
    click.option("--id", metavar="ID", help="[default: made from the summary]"),
    field_options,
    click.option("--update", metavar="ID", help="Change the named fields of this memory."),
    click.option("--retire", metavar="ID", help="Stop serving this memory."),
    click.option("--agent", metavar="NAME", help="Who is asking. It does not set the scope."),
    change_options,
)


def memory_arguments(options: dict[str, Any]) -> dict[str, Any]:
    """Return the options that were given, on top of the fields of any `--file`."""
    given = {key: value for key, value in options.items() if value not in (None, ())}
    path = given.pop("file", None)
    if path is None:
        return given
    from cyberbrain.domain.codec import authored_fields, unused_keys

    is_new = "summary" not in given and "update" not in given
    text = read_text(path)
    try:
        fields = authored_fields(text, derive_summary=is_new)
    except InputError as error:
        raise InputError(f"Cannot use {path}: {error.problem}.", error.next_step) from error
    unused = [key for key in unused_keys(text) if key not in _SET_FOR_YOU]
    if unused:
        warn(one_line(f"Left out of the frontmatter: {', '.join(unused)}."))
    pin = re.match(_PIN, text)
    if pin and "update" in given:
        fields["base"] = pin[1]
    return fields | given
