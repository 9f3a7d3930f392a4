"""`cyberbrain doctor`."""

from __future__ import annotations

from dataclasses import replace

import click

from cyberbrain.admin.doctor import Finding
from cyberbrain.agents.install.host_status import wiring_status
from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option, yes_option
from cyberbrain.cli.output import print_json, say
from cyberbrain.cli.prompts import confirm
from cyberbrain.text.display import plural

PROBLEMS_FOUND = 7

_MAX_NOTICES = 10


@click.command()
@click.option("--fix", is_flag=True, help="First mend what is generated, in one commit.")
@yes_option
@brain_option
@json_option
def doctor(fix: bool, yes: bool, as_json: bool) -> None:
    """Check the store, every file and the agents' wiring.

    Exits with 7 if something needs attention.

    \b
    Example: cyberbrain doctor --fix
    """
    brain = open_brain()
    via = confirm("Rewrite the catalog where it is untrue?", yes or not fix)
    health = brain.doctor(fix=fix, via=via)
    wiring = [
        Finding("wiring", problem, "")
        for host in wiring_status(brain.home)
        for problem in host.problems
    ]
    health = replace(health, problems=health.problems + wiring)
    if as_json:
        print_json(health)
    else:
        if health.fixed:
            say(f"Mended the catalog in commit {(health.commit or '')[:12]}.", fg="green")
        for link in health.links:
            say(f"The brain {link.brain} answers in {link.seconds:.2f} s.", dim=True)
        _print_findings(health.problems, "Problem", "red")
        _print_findings(health.notices[:_MAX_NOTICES], "Notice", "yellow")
        more = len(health.notices) - _MAX_NOTICES
        if more > 0:
            say(f"... and {plural(more, 'more notice')}; --json lists them all.")
        if health.problems:
            say(f"{plural(len(health.problems), 'problem')}.")
        else:
            say("All is well.")
    if health.problems:
        click.get_current_context().exit(PROBLEMS_FOUND)


def _print_findings(findings: list[Finding], label: str, colour: str) -> None:
    for finding in findings:
        say(f"{label}: ", fg=colour, bold=True, nl=False)
        say(f"{finding.message}\n  {finding.next_step}".rstrip())
