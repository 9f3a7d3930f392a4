"""`propose`, `teach`, `edit` and `retire`."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

import click

from cyberbrain.cli import common
from cyberbrain.cli.output import note, print_json, say, warn
from cyberbrain.domain.memory import AUTHORED_KEYS, KINDS, Fields, describe_scope
from cyberbrain.errors import ConflictError, InputError
from cyberbrain.text.display import one_line

if TYPE_CHECKING:
    from cyberbrain.brain import Brain
    from cyberbrain.review.proposal_result import Proposal


# How `read` names the version that it printed.
_PIN = r"---\r?\n# version ([0-9a-f]{12}), "
_SET_FOR_YOU = ("source", "origin", "origin_hash", "created", "updated")


def _repeated(flag: str, name: str, metavar: str, text: str) -> Any:
    return click.option(flag, name, multiple=True, metavar=metavar, help=f"{text} Repeatable.")


_field_options = common.options(
    click.option("--kind", type=click.Choice(KINDS, case_sensitive=False), help="[default: fact]"),
    _repeated("--tag", "tags", "TAG", "Links it to other memories."),
    _repeated("--trigger", "triggers", "PHRASE", "Words of a task that call it up."),
    _repeated("--path", "paths", "GLOB", "Files that call it up."),
    _repeated("--project", "projects", "NAME", "Serve it only here; `.` is this project."),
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
_change_options = common.options(
    click.option("--base", metavar="VERSION", help="The version of the memory that you read."),
    click.option("--reason", default="", metavar="TEXT", help="Why, for the record."),
    common.brain_option,
    common.json_option,
)
_proposal_options = common.options(
    click.argument("summary", required=False),
    click.option("--id", metavar="ID", help="[default: made from the summary]"),
    _field_options,
    click.option("--update", metavar="ID", help="Change the named fields of this memory."),
    click.option("--retire", metavar="ID", help="Stop serving this memory."),
    click.option("--agent", metavar="NAME", help="Who is asking. It does not set the scope."),
    _change_options,
)


@click.command()
@_proposal_options
@click.option("--again", is_flag=True, help="Raise it even if it was rejected before.")
def propose(as_json: bool, **options: Any) -> None:
    """Suggest a memory, or a change to one, for a person to review.

    \b
    Example: cyberbrain propose "Granting roles on staging needs the qa-admin account." \\
               --kind pitfall --tag staging --trigger "grant a role" --agent codex
    """
    report(common.open_brain().propose(**_arguments(options)), as_json)


@click.command()
@_proposal_options
@click.option("--again", is_flag=True, hidden=True, expose_value=False)
@common.yes_option
def teach(as_json: bool, yes: bool, **options: Any) -> None:
    """Tell every agent something, in one sentence.

    \b
    Example: cyberbrain teach "Install Python packages with uv, never pip." --kind preference
    """
    report(_teach(common.open_brain(), _arguments(options), yes), as_json)


@click.command()
@click.argument("update", metavar="ID")
@click.argument("new_summary", required=False, metavar="[SUMMARY]")
@click.option("--summary", metavar="TEXT", help="The new summary.")
@click.option("--restore", is_flag=True, default=None, help="Serve a retired memory again.")
@_field_options
@_change_options
@common.yes_option
def edit(new_summary: str | None, as_json: bool, yes: bool, **options: Any) -> None:
    """Change a memory. With no options, in your editor.

    A repeatable option replaces the whole list, and an empty value clears a field.

    \b
    Example: cyberbrain edit use-uv --tag python --tag tooling
    """
    brain = common.open_brain()
    arguments = _arguments(options | ({"summary": new_summary} if new_summary else {}))
    if arguments.keys() & {"restore", *AUTHORED_KEYS}:
        report(_teach(brain, arguments, yes), as_json)
        return
    if not common.at_terminal():
        raise InputError("Name a change, such as --summary or --tag. The editor needs a terminal.")
    report(_teach_in_editor(brain, arguments, yes), as_json)


@click.command()
@click.argument("retire", metavar="ID")
@_change_options
@common.yes_option
def retire(as_json: bool, yes: bool, **options: Any) -> None:
    """Stop serving a memory. It stays readable by its id.

    \b
    Example: cyberbrain retire use-poetry --reason "We moved to uv."
    """
    report(_teach(common.open_brain(), _arguments(options), yes), as_json)


def report(proposal: Proposal, as_json: bool, *, brain: str | None = None) -> None:
    """Say what became of a proposal, with its scope and what it resembles."""
    if as_json:
        print_json(proposal)
        return
    scope = f"Scope: {proposal.scope}."
    if proposal.status == "approved":
        verb = "Retired" if proposal.action == "retire" else "Saved"
        say(f"{verb} {proposal.id} in commit {proposal.commit[:12]}. {scope}", fg="green")
    elif proposal.status == "pending":
        verb = "Proposed" if proposal.changed else "Already proposed"
        what = {"update": "a change to ", "retire": "retiring "}.get(proposal.action, "")
        say(f"{verb} {what}{proposal.id} as candidate {proposal.candidate}. {scope}")
        until = "Nothing changes" if what else "No agent is served it"
        note(f"{until} until a person approves it with `{common.command_line('review', brain)}`.")
    if proposal.note:
        say(proposal.note)
    for other in proposal.similar if proposal.status in ("approved", "pending") else ():
        is_close = other.relation != "related"
        line = one_line(f"{other.relation.capitalize()}: {other.summary} ({other.id})")
        say(line, fg="yellow" if is_close else None, dim=not is_close)
        if is_close and proposal.status == "approved":
            note(f"Both are served now. To keep only the new one: cyberbrain retire {other.id}")


def _arguments(options: dict[str, Any]) -> dict[str, Any]:
    """The options that were given, over the fields of any file."""
    given = {key: value for key, value in options.items() if value not in (None, ())}
    if (path := given.pop("file", None)) is None:
        return given
    from cyberbrain.domain.codec import authored_fields, unused_keys

    is_new = "summary" not in given and "update" not in given
    try:
        fields = authored_fields(text := common.read_text(path), derive_summary=is_new)
    except InputError as error:
        named = str(error).startswith("Cannot read")
        raise InputError(str(error) if named else f"Cannot use {path}: {error}.") from None
    if unused := [key for key in unused_keys(text) if key not in _SET_FOR_YOU]:
        warn(one_line(f"Left out of the frontmatter: {', '.join(unused)}."))
    if "update" in given and (pin := re.match(_PIN, text)):
        fields["base"] = pin[1]
    return fields | given


def _teach_in_editor(brain: Brain, arguments: Fields, yes: bool) -> Proposal:
    from cyberbrain.cli.editor import edit_memory
    from cyberbrain.review.proposal_result import Proposal

    reading = brain.read(arguments["update"], track=False)
    memory = reading.items[0]
    arguments = {"base": memory.version, **arguments}

    def save(changed: Fields) -> Proposal | None:
        try:
            return _teach(brain, arguments | changed, yes) if changed else None
        except ConflictError:
            # The person is shown both versions, so saving again goes over the new one.
            arguments["base"] = brain.read(memory.id, track=False).items[0].version
            raise

    return edit_memory(memory, save) or Proposal(
        id=memory.id, status="known", action="update", note="No change.", commit=reading.commit
    )


def _teach(brain: Brain, arguments: Fields, yes: bool) -> Proposal:
    question = ""
    if common.will_ask(yes):
        if target := arguments.get("update") or arguments.get("retire"):
            memory = brain.read(target, track=False).items[0]
            # The person agrees to a change of the text that they are shown.
            arguments = {"base": memory.version, **arguments}
            verb = "Retire" if "retire" in arguments else "Change"
            question = f'{verb} {memory.id}, which says "{one_line(memory.summary)}"'
            new = arguments.get("summary")
            question += f', to "{one_line(new)}"?' if new else "?"
        else:
            scope = describe_scope(arguments.get("agents", ()), arguments.get("projects", ()))
            question = f"Save this memory (scope: {scope})?"
    return brain.teach(**arguments, via=common.confirm(question, yes))
