"""Asks a person whether their memories may go to a model, and tells them what came of it."""

from __future__ import annotations

import click

from cyberbrain.brain import Brain
from cyberbrain.cli.commands.review import go_through
from cyberbrain.cli.current_brain import command_line
from cyberbrain.cli.output import note, say, warn
from cyberbrain.enrich.report import EnrichReport, describe_enrichments
from cyberbrain.hosts.table import HOSTS
from cyberbrain.llm import configured_model, required_model
from cyberbrain.llm.agents import installed_agents, use_agent
from cyberbrain.settings import Settings
from cyberbrain.text.display import one_line, plural

_PITCH = (
    "A model can write triggers for your memories, so that each comes up even when a task is put "
    "in other words. You approve what it writes."
)


def offer_enrich(brain: Brain) -> None:
    """Offer to enrich and then to review, if there is work to do and a model to do it."""
    if not (configured_model(Settings.load(brain.home)) or installed_agents()):
        return
    forecast = brain.enrich(dry_run=True)
    if not forecast.calls:
        return
    say(f"\n{_PITCH}", err=True)
    if not ask_to_enrich(brain, forecast, default=False):
        note(f"To do it later: {command_line('enrich')}")
        return
    report = brain.enrich()
    print_enriched(report)
    pending = [c.candidate for c in report.candidates if c.candidate and c.status == "pending"]
    if pending:
        go_through(brain, brain.review(pending).candidates)


def ask_to_enrich(brain: Brain, forecast: EnrichReport, *, default: bool) -> bool:
    """Return whether the person agrees. With no model set, they agree by choosing an agent."""
    settings = Settings.load(brain.home)
    agents = [] if configured_model(settings) else installed_agents()
    if not agents:
        question = f"{describe_work(forecast)} Send them to {required_model(settings).name}?"
        return click.confirm(one_line(question), default=default, err=True)
    say(describe_work(forecast), err=True)
    say("One of your agents can be the model, on its own account and with no tools:", err=True)
    for number, name in enumerate(agents, 1):
        say(f"{number:>3}. {HOSTS[name].title}", err=True)
    say("It is sent these memories now, and dreams will send it some later.", err=True)
    numbers = [str(number) for number in range(1, len(agents) + 1)]
    answer = click.prompt("Use which?", "none", type=click.Choice([*numbers, "none"]), err=True)
    if answer == "none":
        return False
    with Settings.changing(brain.home) as settings:
        use_agent(settings, agents[int(answer) - 1])
    note("To undo this choice: cyberbrain config model-agent --unset")
    return True


def describe_work(forecast: EnrichReport) -> str:
    memories = plural(len(forecast.memories), "memory")
    calls = plural(forecast.calls, "call")
    languages = " and ".join(forecast.languages)
    return f"Enriching {memories} takes {calls} to the model, for triggers in {languages}."


def print_enriched(report: EnrichReport) -> None:
    for line in describe_enrichments(report.candidates):
        say(line)
    if report.stopped:
        warn(report.stopped, label="Stopped", colour="red")
    if report.unanswered:
        left = plural(len(report.unanswered), "memory")
        say(f"No full answer came for {left}. `{command_line('enrich')}` goes on from there.")
    elif report.calls and not report.candidates:
        say("The model had nothing to add.")
