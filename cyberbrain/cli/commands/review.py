"""`review`: at a terminal, by section or one by one; otherwise a list."""

from __future__ import annotations

from collections import deque
from functools import partial

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.candidate_output import candidate_line, print_candidate, print_decided
from cyberbrain.cli.candidate_selection import replace_with_consent
from cyberbrain.cli.current_brain import command_line, open_brain
from cyberbrain.cli.editor import edit_memory
from cyberbrain.cli.options import brain_option, json_option
from cyberbrain.cli.output import note, print_diff, print_json, say, warn
from cyberbrain.cli.prompts import at_terminal
from cyberbrain.cli.section_review import SectionReview
from cyberbrain.errors import ConflictError, InputError, SecretError
from cyberbrain.review.decisions import Decided
from cyberbrain.review.merge import Clash
from cyberbrain.review.pending import Pending, text_diff
from cyberbrain.review.sections import in_sections
from cyberbrain.text.display import plural, visible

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

    At a terminal, imported rules come a section at a time, standing rules first. For the rest it
    shows each diff, and you approve, edit, narrow it to its project, replace a similar memory,
    reject or skip. Otherwise it lists the candidates.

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
    """Ask about each section of imported candidates, then about each other one.

    Every decision is a commit, so quitting loses none.
    """
    sections, singles = in_sections(candidates)
    for number, section in enumerate(sections, 1):
        dialogue = SectionReview(brain, section, is_first=number == 1)
        if not dialogue.run(f"[{number}/{len(sections)}]"):
            return
        if not _one_by_one(brain, dialogue.set_aside):
            return
    _one_by_one(brain, singles)


def _one_by_one(brain: Brain, candidates: list[Pending]) -> bool:
    """Ask about each candidate in turn. Returns False if the person quits."""
    queue = deque(candidates)
    while queue:
        # Read afresh, as the decisions so far may have changed what it resembles or conflicts with.
        fresh = brain.review(queue[0].candidate).candidates
        if not fresh:
            queue.popleft()
            continue
        pending = fresh[0]
        print_candidate(pending, f"[{len(candidates) - len(queue) + 1}/{len(candidates)}] ")
        key = _ask(pending)
        if key == "q":
            return False
        if key == "s":
            queue.popleft()
            continue
        try:
            decided = _decide(brain, key, pending)
        except (ConflictError, InputError, SecretError) as error:
            warn(error.explain("cli"), label="Not saved", colour="red")
            continue
        if decided:
            print_decided(decided, "Rejected" if key in "rw" else "Approved")
            # An edited candidate lands under a new id, so its own is named too.
            done = {pending.candidate, *decided.candidates}
            queue = deque(one for one in queue if one.candidate not in done)
    return True


def _ask(pending: Pending) -> str:
    """Ask what to do with the candidate, and return the key of the choice."""
    choices = _choices(pending)
    menu = visible("  ".join(f"[{key}] {label}" for key, label in choices.items()))
    while True:
        answer: str = click.prompt(menu, "s", show_default=False, prompt_suffix="\n> ", err=True)
        answer = answer.strip().lower()
        key = _KEYS_BY_WORD.get(answer, answer)
        if key in choices:
            return key


def _choices(pending: Pending) -> dict[str, str]:
    """Return the choices that apply to this candidate, by key."""
    first = pending.changes[0]
    choices = {"a": "approve"}
    if first.after and first.action in ("add", "update"):
        choices["e"] = "edit"
    if first.after and first.action == "add" and not first.after.projects and pending.project:
        choices["n"] = f"narrow to {pending.project}"
    if pending.similar and not pending.similar[0].is_candidate:
        choices["x"] = f"replace {pending.similar[0].id}"
    if first.obstacle == "changed":
        choices["o"] = "merge it into the new version"
    elif first.obstacle == "retired":
        choices["o"] = "restore the memory, with this update"
    return choices | {"r": "reject", "w": "reject for now", "s": "skip", "q": "quit"}


def _decide(brain: Brain, key: str, pending: Pending) -> Decided | None:
    cid = pending.candidate
    first = pending.changes[0]
    if key in "rw":
        return brain.reject(cid, for_now=key == "w", via="terminal")
    if key == "n":
        return brain.revise(cid, projects=[pending.project], via="terminal")
    if key == "x":
        closest = pending.similar[0]
        # Pinned to the version that was shown.
        pinned = f"{closest.id}@{closest.version}"
        return replace_with_consent(partial(brain.revise, cid, via="terminal"), [pinned])
    base = first.before.version if first.before else None
    if key == "o":
        keep = [clash.field for clash in first.clashes if not _takes_proposed(clash)]
        restore = first.obstacle == "retired"
        return brain.revise(cid, base=base, keep=keep, restore=restore, via="terminal")
    if key == "e" and first.after:
        return edit_memory(
            first.after, lambda new: brain.revise(cid, **new, base=base, via="terminal")
        )
    return brain.approve(cid, via="terminal")


def _takes_proposed(clash: Clash) -> bool:
    say(f"Both changed the {clash.field}.", fg="yellow", err=True)
    print_diff(text_diff(clash.current, clash.proposed), err=True)
    return click.confirm("Take the candidate's (+)?", default=True, err=True)
