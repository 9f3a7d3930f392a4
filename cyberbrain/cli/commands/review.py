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
        if not (fresh := brain.review(queue[0].candidate).candidates):
            queue.popleft()
            continue
        pending = fresh[0]
        print_candidate(pending, f"[{len(candidates) - len(queue) + 1}/{len(candidates)}] ")
        siblings = [other for other in queue if pending.file and _file(other) == _file(pending)]
        if (key := _ask(pending, siblings)) == "q":
            break
        try:
            decided = None if key == "s" else _decide(brain, key, pending, siblings)
        except (ConflictError, InputError, SecretError) as error:
            warn(error.explain("cli"), label="Not saved", colour="red")
            continue
        if decided:
            print_decided(decided, "Rejected" if key in "rw" else "Approved")
            queue = deque(one for one in queue if one.candidate not in decided.candidates)
        if (decided or key == "s") and queue and queue[0].candidate == pending.candidate:
            queue.popleft()


def _ask(pending: Pending, siblings: list[Pending]) -> str:
    first = pending.changes[0]
    has_text = first.after is not None and first.action in ("add", "update")
    can_narrow = bool(first.action == "add" and first.after and not first.after.projects)
    rivals = _rivals(pending)
    choices = {
        "a": "approve",
        "e": has_text and "edit",
        "n": can_narrow and pending.project and f"narrow to {pending.project}",
        "x": rivals and f"replace {', '.join(rivals)}",
        "o": first.conflict and first.before and "apply it over the new version",
        "f": len(siblings) > 1 and f"approve all {len(siblings)} from {_file(pending)}",
        "r": "reject",
        "w": "reject for now",
        "s": "skip",
        "q": "quit",
    }
    offered = {key: label for key, label in choices.items() if label}
    menu = visible("  ".join(f"[{key}] {label}" for key, label in offered.items()))
    words = {"approve": "a", "edit": "e", "narrow": "n", "replace": "x", "reject": "r"}
    while True:
        answer = click.prompt(menu, "s", show_default=False, prompt_suffix="\n> ", err=True)
        answer = answer.strip().lower()
        if (key := (words | {"skip": "s", "quit": "q"}).get(answer, answer)) in offered:
            return str(key)


def _decide(brain: Brain, key: str, pending: Pending, siblings: list[Pending]) -> Decided | None:
    cid, first = pending.candidate, pending.changes[0]
    if key in "rw":
        return brain.reject(cid, for_now=key == "w", via="terminal")
    if key == "n":
        return brain.revise(cid, projects=[pending.project], via="terminal")
    if key == "x":
        return brain.revise(cid, replacing=list(_rivals(pending).values()), via="terminal")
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


def _rivals(pending: Pending) -> dict[str, str]:
    """The closest memory that this one could replace, pinned to the version that was shown."""
    return {other.id: f"{other.id}@{other.version}" for other in pending.similar[:1]}


def _file(pending: Pending) -> str:
    """Name a candidate's file, with its scope, since every project has an AGENTS.md."""
    memory = pending.changes[0].after
    if memory and memory.is_scoped:
        return f"{pending.file} ({pending.scope})"
    return pending.file
