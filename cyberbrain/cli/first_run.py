"""What `init` offers a person the first time: wire up agents, import, scan, review and enrich."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from itertools import islice
from pathlib import Path

import click

from cyberbrain.agents.install.host_status import installed_hosts
from cyberbrain.brain import Brain
from cyberbrain.cli.commands.import_ import print_outcome
from cyberbrain.cli.commands.review import go_through
from cyberbrain.cli.commands.scan import offer_signals
from cyberbrain.cli.commands.setup import run_setup
from cyberbrain.cli.enrich_dialogue import offer_enrich
from cyberbrain.cli.output import say, warn
from cyberbrain.cli.section_review import parse_numbers
from cyberbrain.errors import CyberBrainError
from cyberbrain.importers import find_agent_files
from cyberbrain.recall.project import find_project, find_root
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
    chosen = _choose_files(files) + _choose_other_projects(folders)
    if chosen:
        _attempt(lambda: print_outcome(brain.import_(chosen)))
    if hosts:
        question = "Look for your corrections in their transcripts? Only what you pick is kept."
        _offer(question, lambda: offer_signals(brain, brain.scan()))
    candidates = brain.review().candidates
    if candidates:
        sections, singles = in_sections(candidates)
        decisions = plural(len(sections) + len(singles), "decision")
        question = f"Review {plural(len(candidates), 'candidate')} now, in {decisions}?"
        _offer(question, lambda: go_through(brain, candidates))
    _attempt(lambda: offer_enrich(brain))
    _show_what_agents_get(brain)


def _choose_files(files: list[Path]) -> list[Path]:
    """Offer the global rule files and this project's, and return them if they are wanted."""
    if not files:
        return []
    say(f"\nFound {plural(len(files), 'file')} of rules that you gave your agents:")
    for file in files[:_MAX_LISTED]:
        say(f"  {_shown(file)}")
    if len(files) > _MAX_LISTED:
        say(f"  ... and {len(files) - _MAX_LISTED:,} more")
    if click.confirm("Bring them into the inbox? They stay as they are.", default=True, err=True):
        return files
    return []


def _choose_other_projects(done: list[Path]) -> list[Path]:
    """Offer the projects that agents have lately worked in, and return the chosen ones' files."""
    projects = list(islice(_other_projects(done), _MAX_LISTED))
    if not projects:
        return []
    say("\nYour agents have also worked in these projects, which have rules of their own:")
    for number, (checkout, files) in enumerate(projects, 1):
        say(f"{number:>3}. {_shown(checkout)} ({plural(len(files), 'file')})")
    offered = range(1, len(projects) + 1)
    while True:
        typed = click.prompt("Bring in which? Numbers, `all` or `none`", "none", err=True)
        answer = typed.strip().lower()
        if answer in ("none", "no", "n"):
            return []
        numbers = parse_numbers(answer, offered)
        if answer in ("all", "a", "yes", "y"):
            numbers = list(offered)
        if numbers:
            return [file for number in numbers for file in projects[number - 1][1]]


def _other_projects(done: list[Path]) -> Iterator[tuple[Path, list[Path]]]:
    """Yield a checkout and its rule files for each project, however many worktrees it has."""
    seen = {find_project(folder) or folder for folder in done}
    for checkout in recent_checkouts():
        project = find_project(checkout) or checkout
        if project not in seen:
            files = find_agent_files(checkout)
            if files:
                seen.add(project)
                yield checkout, files


def _shown(path: Path) -> str:
    if path.is_relative_to(Path.home()):
        path = "~" / path.relative_to(Path.home())
    return one_line(str(path))


def _offer(question: str, step: Callable[[], object]) -> None:
    if click.confirm(f"\n{question}", default=True, err=True):
        _attempt(step)


def _attempt(step: Callable[[], object]) -> None:
    try:
        step()
    except CyberBrainError as error:
        warn(error.explain("cli"))


def _show_what_agents_get(brain: Brain) -> None:
    """Say how many rules stand, and show one recall that works as it is typed."""
    memories = brain.list(limit=50).items
    if not memories:
        return
    standing = brain.status().standing
    if standing.count:
        rules = plural(standing.count - len(standing.routed), "standing rule")
        say(f"\nEach agent now starts a conversation here with {rules}.", bold=True, nl=False)
    memory = min(memories, key=lambda m: (m.is_scoped, m.always, len(m.summary)))
    query = " ".join([word for word in words(memory.summary) if word not in STOP_WORDS][:3])[:30]
    say("\nA memory comes by itself when a task calls for it. You can ask too:")
    command = f'$ cyberbrain recall "{query}"'
    if memory.is_scoped:
        command += " --any-scope"
    say(one_line(command))
    answer = brain.recall(query, any_scope=memory.is_scoped, limit=1, track=False)
    say(answer.text.partition("\n")[0])
