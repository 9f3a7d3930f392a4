"""`cyberbrain revert`."""

from __future__ import annotations

import click

from cyberbrain.cli.candidate_output import print_decided
from cyberbrain.cli.commands.diff import print_changes
from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option, yes_option
from cyberbrain.cli.output import say
from cyberbrain.cli.prompts import confirm, will_ask
from cyberbrain.review.undo import RevertPreview
from cyberbrain.text.display import one_line, plural

_MAX_LISTED = 20
_EFFECTS = {
    "remove": "Remove",
    "serve_again": "Serve again",
    "retire_again": "Retire again",
    "rewind": "Change back to",
}


@click.command()
@click.argument("commit")
@click.option("--only", multiple=True, metavar="ID", help="Only what it did to this memory.")
@click.option("--reopen", is_flag=True, help="Return its candidates to the inbox.")
@click.option("--reason", default="", metavar="TEXT", help="Why, for the record.")
@yes_option
@brain_option
@json_option
def revert(
    commit: str, only: tuple[str, ...], reopen: bool, reason: str, yes: bool, as_json: bool
) -> None:
    """Undo a commit with a new one.

    What it approved is not raised again, unless you reopen it. That undoes a rejection too.

    \b
    Example: cyberbrain revert 1a2b3c4d --reopen
    """
    brain = open_brain()
    if will_ask(yes):
        preview = brain.preview_revert(commit, only=only)
        if not only and len(preview.steps) <= _MAX_LISTED:
            print_changes(brain.diff(new=commit), err=True)
        _print_preview(preview, reopen)
    via = confirm("Undo these changes?", yes)
    decided = brain.revert(commit, only=only, reopen=reopen, reason=reason, via=via)
    print_decided(decided, "Reverted", as_json)


def _print_preview(preview: RevertPreview, reopen: bool) -> None:
    for step in preview.steps[:_MAX_LISTED]:
        say(one_line(f"{_EFFECTS[step.effect]}: {step.summary} ({step.id})"), err=True)
    if len(preview.steps) > _MAX_LISTED:
        say(f"... {plural(len(preview.steps), 'memory')} in all.", err=True)
    if reopen:
        say(f"Return {plural(len(preview.candidates), 'candidate')} to the inbox.", err=True)
