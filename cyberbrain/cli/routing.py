"""What `catalog`, `context` and `recall` share. They run on every prompt, so it imports little."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.input_file import read_text
from cyberbrain.cli.options import at_option, brain_option, combine, json_option, scope_options
from cyberbrain.cli.output import note, print_json
from cyberbrain.cli.prompts import at_terminal
from cyberbrain.domain.memory import CUE_KEYS
from cyberbrain.errors import InputError
from cyberbrain.recall.answer import Answer
from cyberbrain.recall.request import LIMIT, Verb
from cyberbrain.text.display import plural


def routing_options(verb: Verb) -> Callable[[Callable[..., None]], Callable[..., None]]:
    no_track = click.option(
        "--no-track", is_flag=True, hidden=not verb.track, help="Do not count this as use."
    )
    return combine(
        click.argument("words", nargs=-1, metavar="[TASK]"),
        click.option("--task", metavar="TEXT", help="The task. `-` reads it from standard input."),
        scope_options,
        click.option(
            "--trigger", "triggers", multiple=True, help="A phrase that calls memories up."
        ),
        click.option("--path", "paths", multiple=True, help="A file that the task touches."),
        click.option("--command", "commands", multiple=True, help="A shell command to be run."),
        click.option("--error", "errors", multiple=True, help="The output of a failed call."),
        click.option("--limit", default=LIMIT, show_default=True, help="Most memories."),
        click.option("--budget", default=verb.budget, show_default=True, help="Most tokens."),
        at_option,
        no_track,
        brain_option,
        json_option,
    )


def print_answer(
    verb: Callable[..., Answer],
    words: tuple[str, ...],
    task: str | None,
    no_track: bool,
    as_json: bool,
    **routing: Any,
) -> None:
    has_cue = any(routing[name] for name in CUE_KEYS)
    if task is None and not (words or has_cue):
        raise InputError('Say what the task is, such as: cyberbrain recall "grant a role".')
    task = " ".join(filter(None, [task, *words]))
    brain = open_brain()
    if task == "-":
        task = read_text("-")
    if no_track:
        routing["track"] = False
    answer = verb(brain, task, **routing)
    if as_json:
        print_json(answer)
        return
    click.echo("".join(map(_styled, answer.text.splitlines(keepends=True))), nl=False)
    if answer.note:
        note(answer.note + _awaiting(brain, answer))
    if routing.get("explain") or routing.get("id"):
        from cyberbrain.cli.explanation_output import print_explanation

        as_hook = routing | {"unasked": True, "explain": False, "id": None}
        print_explanation(answer, verb(brain, task, **as_hook), routing["id"])


def _styled(line: str) -> str:
    if line.startswith("("):
        return click.style(line, dim=True)
    if not line.startswith("- ["):
        return line
    kind, _, rest = line[2:].partition(" ")
    summary, bracket, about = rest.rpartition(" (")
    return f"- {click.style(kind, fg='cyan')} {summary}{click.style(bracket + about, dim=True)}"


def _awaiting(brain: Brain, answer: Answer) -> str:
    # On a remote store this costs requests, which only a person's question is worth.
    if answer.omitted or (brain.is_remote and not at_terminal()):
        return ""
    count = brain.waiting()
    if not count:
        return ""
    return f" {plural(count, 'candidate')} awaiting review: run `cyberbrain review`."
