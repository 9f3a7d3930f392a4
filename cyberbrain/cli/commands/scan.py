"""`scan`: list the corrections in local transcripts, and at a terminal pick some to propose."""

from __future__ import annotations

import re
from datetime import date, timedelta
from typing import TYPE_CHECKING, Any

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import json_option, yes_option
from cyberbrain.cli.output import note, print_json, say, warn
from cyberbrain.cli.prompts import will_ask
from cyberbrain.cli.proposal_output import print_proposal
from cyberbrain.errors import InputError, NoBrainError, SecretError
from cyberbrain.text.display import one_line, plural

if TYPE_CHECKING:
    from cyberbrain.brain import Brain
    from cyberbrain.review.proposal_result import Proposal
    from cyberbrain.transcripts import ScanReport, Signal

_LISTED = 20
_SPAN = re.compile(r"(\d{1,4}) ?([dw])(?:ays?|eeks?)?")
_DAYS_IN = {"d": 1, "w": 7}
_RANGE = re.compile(r"(\d{1,6})(?:-(\d{1,6}))?")


def _parse_since(_: click.Context, __: click.Parameter, text: str | None) -> date | None:
    if text is None:
        return None
    span = _SPAN.fullmatch(text.lower())
    if span:
        return date.today() - timedelta(days=int(span[1]) * _DAYS_IN[span[2]])
    try:
        return date.fromisoformat(text.partition("T")[0])
    except ValueError:
        raise click.BadParameter("Give a date such as 2026-08-01, or a span such as 14d.") from None


@click.command()
@click.argument("paths", nargs=-1, metavar="[PATH]...")
@click.option("--agent", metavar="NAME", help="Only this agent's transcripts.")
@click.option("--since", metavar="WHEN", callback=_parse_since, help="A date, or a span like 14d.")
@click.option("--all", "list_all", is_flag=True, help=f"List more than the first {_LISTED}.")
@click.option("--propose", is_flag=True, help="Propose every lasting correction.")
@click.option("--distill", is_flag=True, help="Have your model judge and reword them.")
@yes_option
@json_option
def scan(list_all: bool, yes: bool, as_json: bool, **options: Any) -> None:
    """Find where you corrected your agents, in their transcripts.

    It reads the transcripts of every agent that `setup` knows, in their usual places, or the
    files and folders given, such as a ChatGPT export. Nothing is written unless you propose it.

    \b
    Example: cyberbrain scan --since 14d
    """
    brain = open_brain(required=False)
    report = brain.scan(**options)
    if as_json:
        print_json(report)
    elif options["propose"]:
        _show(report, list_all=list_all)
        _summarise(report)
    elif will_ask(yes):
        offer_signals(brain, report, list_all=list_all)
    elif _show(report, list_all=list_all):
        note("Nothing was saved. Add --propose to propose the lasting ones, or pick at a terminal.")


def offer_signals(brain: Brain, report: ScanReport, *, list_all: bool = False) -> list[Proposal]:
    """List a scan's signals, and let the person at the terminal pick and reword some."""
    listed = _show(report, list_all=list_all)
    if not listed:
        return []
    try:
        _ = brain.location
    except NoBrainError:
        note("To keep any of these, run `cyberbrain init` and scan again.")
        return []
    offered = [_offer(brain, signal) for signal in _pick(listed)]
    return [proposal for proposal in offered if proposal]


def _show(report: ScanReport, *, list_all: bool) -> list[Signal]:
    """Print the report, and return the signals that were listed."""
    if not report.files:
        say("Found no transcripts. If they are elsewhere, give their file or folder.")
        return []
    say(f"Read {plural(report.messages, 'message')} in {plural(report.files, 'transcript')}.")
    if report.skipped_records:
        note(f"Skipped {plural(report.skipped_records, 'damaged or cut-off record')}.")
    if not report.signals:
        say("Found no corrections.")
        return []
    say()
    listed = report.signals if list_all else report.signals[:_LISTED]
    for number, signal in enumerate(listed, 1):
        label = f"{number}. "
        say(label + one_line(signal.text), bold=signal.lasting)
        for line in _details(signal):
            say(" " * len(label) + one_line(line), dim=True)
    more = len(report.signals) - len(listed)
    if more:
        note(f"And {more:,} more, which `cyberbrain scan --all` lists.")
    return listed


def _details(signal: Signal) -> list[str]:
    about = [signal.telling, "lasting" if signal.lasting else "one-off"]
    lines = [" · ".join([*about, signal.project or "everywhere"])]
    if signal.memory:
        lines.append(f"Your brain already says: {signal.memory_summary} ({signal.memory})")
    if signal.trigger:
        lines.append(f'Proposing it adds the trigger "{signal.trigger}" to that memory.')
    if signal.secret:
        lines.append("It held a secret, so it can be proposed only in other words.")
    elif signal.incomplete and signal.lasting:
        lines.append("It does not stand on its own, so it can be proposed only in other words.")
    return lines


def _pick(listed: list[Signal]) -> list[Signal]:
    def chosen(answer: str) -> list[Signal]:
        answer = answer.strip().lower()
        if answer in ("a", "all"):
            return [signal for signal in listed if signal.lasting]
        if answer in ("n", "no", "none", "q", "quit"):
            return []
        parts = re.findall(r"[^\s,，]+", answer)
        numbers = dict.fromkeys(n for part in parts for n in _numbers(part, len(listed)))
        return [listed[number - 1] for number in numbers]

    question = "\nPropose which? Numbers such as 1 3-5, `all` for the lasting ones, Enter for none"
    picked: list[Signal] = click.prompt(
        question, "", show_default=False, value_proc=chosen, err=True
    )
    return picked


def _numbers(part: str, highest: int) -> range:
    found = _RANGE.fullmatch(part)
    if found:
        first = int(found[1])
        last = int(found[2] or found[1])
        if 1 <= first <= last <= highest:
            return range(first, last + 1)
    raise click.UsageError(f"Give numbers from 1 to {highest}.")


def _offer(brain: Brain, signal: Signal) -> Proposal | None:
    say(f"\n{one_line(signal.text)}", bold=True, err=True)
    question = "Enter keeps it, `-` skips it, or type it in other words"
    while True:
        text = click.prompt(question, "", show_default=False, err=True).strip()
        if text == "-":
            return None
        try:
            proposal = brain.propose_signal(signal, text=text or None)
        except (InputError, SecretError) as error:
            warn(error.explain("cli"), label="Not proposed", colour="red")
        else:
            print_proposal(proposal, as_json=False)
            return proposal


def _summarise(report: ScanReport) -> None:
    if not report.signals:
        return
    new = sum(proposal.changed for proposal in report.proposed)
    say(f"\nProposed {plural(new, 'candidate')}.")
    for proposal in report.proposed:
        if proposal.note:
            note(proposal.note)
    held = sum(signal.lasting and signal.secret for signal in report.signals)
    if held:
        note(f"Held back {held:,} with a secret.")
    held = sum(s.lasting and s.incomplete and not s.secret for s in report.signals)
    if held:
        note(f"Held back {held:,} to be reworded: run `cyberbrain scan` at a terminal.")
    waiting = sum(proposal.status == "pending" for proposal in report.proposed)
    if waiting:
        note(f"{plural(waiting, 'candidate')} awaiting review: run `cyberbrain review`.")
