"""What `init` offers a person the first time: wire up agents, import, scan, review and recall."""

from __future__ import annotations

from collections.abc import Callable
from itertools import islice
from pathlib import Path

import click

from cyberbrain.agents.install.host_status import installed_hosts
from cyberbrain.brain import Brain
from cyberbrain.cli.commands.import_ import print_report
from cyberbrain.cli.commands.review import go_through
from cyberbrain.cli.commands.scan import offer_signals
from cyberbrain.cli.commands.setup import run_setup
from cyberbrain.cli.output import say, warn
from cyberbrain.cli.section_review import parse_numbers
from cyberbrain.errors import CyberBrainError
from cyberbrain.importers import find_agent_files
from cyberbrain.recall.project import find_root
from cyberbrain.review.sections import in_sections
from cyberbrain.text.display import one_line, plural
from cyberbrain.text.terms import STOP_WORDS, words
from cyberbrain.transcripts.projects import recent_checkouts

_MAX_LISTED = 10


def welcome(brain: Brain) -> None:
    """Offer each first step that has something to work on. One that fails stops no other."""
    # Looked for first, as wiring makes instruction files of its own.
    folders = list(dict.fromkeys(filter(None, [Path.home(), find_root()])))
    files = [file for folder in folders for file in find_agent_files(folder)]
    hosts = installed_hosts()
    if hosts:
        _attempt(lambda: run_setup(hosts, briefly=True))
    if files:
        say(f"\nFound {plural(len(files), 'file')} of rules that you gave your agents:")
        for file in files[:_MAX_LISTED]:
            say(one_line(f"  {file}"))
        if len(files) > _MAX_LISTED:
            say(f"  ... and {len(files) - _MAX_LISTED:,} more")
        _offer("Bring them into the inbox?", lambda: print_report(brain.import_(files)))
    _attempt(lambda: _offer_other_projects(brain, folders))
    if hosts:
        question = "Look for your corrections in their transcripts? Only what you pick is kept."
        _offer(question, lambda: offer_signals(brain, brain.scan()))
    candidates = brain.review().candidates
    if candidates:
        sections, singles = in_sections(candidates)
        decisions = plural(len(sections) + len(singles), "decision")
        question = f"Review {plural(len(candidates), 'candidate')} now, in {decisions}?"
        _offer(question, lambda: go_through(brain, candidates))
    _show_a_recall(brain)


def _offer_other_projects(brain: Brain, done: list[Path]) -> None:
    """Offer the rule files of the checkouts that agents have lately worked in."""
    others = (checkout for checkout in recent_checkouts() if checkout not in done)
    found = ((checkout, find_agent_files(checkout)) for checkout in others)
    with_rules = list(islice((project for project in found if project[1]), _MAX_LISTED))
    if not with_rules:
        return
    say("\nYour agents have also worked in these projects, which have rules of their own:")
    for number, (checkout, files) in enumerate(with_rules, 1):
        say(one_line(f"{number}. {checkout} ({plural(len(files), 'file')})"))
    while True:
        typed = click.prompt("Bring in which? Numbers, `all` or `none`", "none", err=True)
        answer = typed.strip().lower()
        if answer in ("none", "no", "n"):
            return
        offered = range(1, len(with_rules) + 1)
        numbers = list(offered) if answer in ("all", "yes", "y") else parse_numbers(answer, offered)
        if numbers:
            print_report(brain.import_([file for n in numbers for file in with_rules[n - 1][1]]))
            return


def _offer(question: str, step: Callable[[], object]) -> None:
    if click.confirm(f"\n{question}", default=True, err=True):
        _attempt(step)


def _attempt(step: Callable[[], object]) -> None:
    try:
        step()
    except CyberBrainError as error:
        warn(error.explain("cli"))


def _show_a_recall(brain: Brain) -> None:
    memories = brain.list(limit=50).items
    if not memories:
        return
    # One that applies everywhere, so that the command shown works as it stands.
    memory = min(memories, key=lambda m: (m.is_scoped, m.always, len(m.summary)))
    query = " ".join([word for word in words(memory.summary) if word not in STOP_WORDS][:3])[:30]
    say("\nThis is what your agents can now recall:", bold=True)
    command = f'$ cyberbrain recall "{query}"'
    if memory.is_scoped:
        command += " --any-scope"
    say(one_line(command))
    say(brain.recall(query, any_scope=memory.is_scoped, limit=3, track=False).text, nl=False)
