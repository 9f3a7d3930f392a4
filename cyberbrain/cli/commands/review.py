"""`review`: at a terminal, one candidate after another; otherwise a list."""

from __future__ import annotations

from collections import deque

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.candidate_output import candidate_line, print_candidate, print_decided
from cyberbrain.cli.current_brain import command_line, open_brain
from cyberbrain.cli.editor import edit_memory
from cyberbrain.cli.options import brain_option, json_option
from cyberbrain.cli.output import note, print_json, say, warn
from cyberbrain.cli.prompts import at_terminal
from cyberbrain.errors import ConflictError, InputError, SecretError
from cyberbrain.review.decisions import Decided
from cyberbrain.review.pending import Pending
from cyberbrain.text.display import one_line, plural, visible

_KEYS_BY_WORD = {
    "approve": "a",
    "edit": "e",
    "narrow": "n",
    "replace": "x",
    "reject": "r",
    "skip": "s",
    "quit": "q",
}


@click.command()
@click.option("--list", "only_list", is_flag=True, help="Only list them, even at a terminal.")
@click.option("--yes", "-y", "only_list", is_flag=True, hidden=True)
@brain_option
@json_option
def review(only_list: bool, as_json: bool) -> None:
    """Go through what agents have proposed.

    At a terminal it shows each diff, and you approve, edit, narrow it to its project, replace a
    similar memory, reject or skip. Otherwise it lists the candidates.

    \b
    Example: cyberbrain review
    """
    brain = open_brain()
    found = brain.review()
    if as_json:
        print_json(found)
    elif not found.candidates:
        say("Nothing awaits review.")
    elif only_list or not at_terminal():
        _list(found.candidates)
    else:
        go_through(brain, found.candidates)


def _list(candidates: list[Pending]) -> None:
    for pending in candidates:
        say(candidate_line(pending))
    approve = command_line("approve CID")
    note(f"{plural(len(candidates), 'candidate')}. Decide with `{approve}`, or `reject` likewise.")


def go_through(brain: Brain, candidates: list[Pending]) -> None:
    """Ask about each candidate in turn. Every decision is a commit, so quitting loses none."""
    queue = deque(candidates)
    while queue:
        # Read afresh, as the decisions so far may have changed what it resembles or conflicts with.
        fresh = brain.review(queue[0].candidate).candidates
        if not fresh:
            queue.popleft()
            continue
        pending = fresh[0]
        print_candidate(pending, f"[{len(candidates) - len(queue) + 1}/{len(candidates)}] ")
        siblings = [other for other in queue if pending.file and _file(other) == _file(pending)]
        key = _ask(pending, siblings)
        if key == "q":
            break
        if key == "s":
            queue.popleft()
            continue
        try:
            decided = _decide(brain, key, pending, siblings)
        except (ConflictError, InputError, SecretError) as error:
            warn(error.explain("cli"), label="Not saved", colour="red")
            continue
        if decided:
            print_decided(decided, "Rejected" if key in "rw" else "Approved")
            # An edited candidate lands under a new id, so its own is named too.
            done = {pending.candidate, *decided.candidates}
            queue = deque(one for one in queue if one.candidate not in done)


def _ask(pending: Pending, siblings: list[Pending]) -> str:
    """Ask what to do with the candidate, and return the key of the choice."""
    choices = _choices(pending, siblings)
    menu = visible("  ".join(f"[{key}] {label}" for key, label in choices.items()))
    while True:
        answer: str = click.prompt(menu, "s", show_default=False, prompt_suffix="\n> ", err=True)
        answer = answer.strip().lower()
        key = _KEYS_BY_WORD.get(answer, answer)
        if key in choices:
            return key


def _choices(pending: Pending, siblings: list[Pending]) -> dict[str, str]:
    """Return the choices that apply to this candidate, by key."""
    first = pending.changes[0]
    choices = {"a": "approve"}
    if first.after and first.action in ("add", "update"):
        choices["e"] = "edit"
    if first.after and first.action == "add" and not first.after.projects and pending.project:
        choices["n"] = f"narrow to {pending.project}"
    if pending.similar:
        choices["x"] = f"replace {pending.similar[0].id}"
    if first.conflict and first.before:
        choices["o"] = "apply it over the new version"
    if len(siblings) > 1:
        choices["f"] = f"approve all {len(siblings)} from {_file(pending)}"
    return choices | {"r": "reject", "w": "reject for now", "s": "skip", "q": "quit"}


def _decide(brain: Brain, key: str, pending: Pending, siblings: list[Pending]) -> Decided | None:
    cid = pending.candidate
    first = pending.changes[0]
    if key in "rw":
        return brain.reject(cid, for_now=key == "w", via="terminal")
    if key == "n":
        return brain.revise(cid, projects=[pending.project], via="terminal")
    if key == "x":
        closest = pending.similar[0]
        # Pinned to the version that was shown.
        return brain.revise(cid, replacing=f"{closest.id}@{closest.version}", via="terminal")
    base = first.before.version if first.before else None
    if key == "o":
        return brain.revise(cid, base=base, via="terminal")
    if key == "e" and first.after:
        return edit_memory(
            first.after, lambda new: brain.revise(cid, **new, base=base, via="terminal")
        )
    if key == "f":
        for sibling in siblings:
            say(one_line(f"- {sibling.summary} ({sibling.scope})"), err=True)
        if not click.confirm(f"Approve these {len(siblings)}?", default=True, err=True):
            return None
        return brain.approve([sibling.candidate for sibling in siblings], via="terminal")
    return brain.approve(cid, via="terminal")


def _file(pending: Pending) -> str:
    """Name a candidate's file, with its scope, since every project has an AGENTS.md."""
    memory = pending.changes[0].after
    if memory and memory.is_scoped:
        return f"{pending.file} ({pending.scope})"
    return pending.file
