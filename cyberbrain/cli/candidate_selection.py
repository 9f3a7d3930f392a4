"""How `approve` and `reject` choose candidates, and ask about them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import click

from cyberbrain.cli.candidate_output import candidate_line, print_candidate
from cyberbrain.cli.options import combine
from cyberbrain.cli.output import say, warn
from cyberbrain.cli.prompts import confirm, will_ask
from cyberbrain.errors import ConflictError, InputError
from cyberbrain.review.replacement import NarrowingError
from cyberbrain.text.display import plural

if TYPE_CHECKING:
    from cyberbrain.brain import Brain
    from cyberbrain.review.decisions import Decided
    from cyberbrain.review.human_gate import Via


_MAX_LISTED = 20

selection_options = combine(
    click.argument("candidates", nargs=-1, metavar="[CID]..."),
    click.option("--all", "everything", is_flag=True, help="Every pending candidate."),
)


def confirm_decision(verb: str, chosen: list[str], yes: bool) -> Via:
    if will_ask(yes) and not chosen:
        return "terminal"
    return confirm(
        f"{verb} {plural(len(chosen), 'candidate')}?", yes, default=len(chosen) <= _MAX_LISTED
    )


def replace_with_consent(revise: Callable[..., Decided], replacing: Sequence[str]) -> Decided:
    """Call `revise`, and ask first if it would retire a memory that applies more widely."""
    try:
        return revise(replacing=replacing, allow_narrowing=False)
    except NarrowingError as error:
        warn(error.problem)
        if not click.confirm("Retire it all the same?", default=False, err=True):
            raise ConflictError("Nothing was changed.", error.next_step) from None
    return revise(replacing=replacing)


def choose_candidates(
    brain: Brain, named: tuple[str, ...], everything: bool, yes: bool
) -> list[str]:
    """Return the candidates to decide, and show them if the person will be asked.

    For a person, `--all` means those that are shown, and never one that arrives meanwhile.
    """
    if bool(named) == everything:
        raise InputError("Name the candidates, or give --all. `cyberbrain review` lists them.")
    if not will_ask(yes):
        return list(named)
    shown = brain.review(named or None).candidates
    for pending in shown:
        if len(shown) <= _MAX_LISTED:
            print_candidate(pending)
        else:
            say(candidate_line(pending), err=True)
    return list(named) or [pending.candidate for pending in shown]
