"""`status` and `doctor`."""

from __future__ import annotations

from dataclasses import replace

import click

from cyberbrain.admin.doctor import Finding
from cyberbrain.agents.install.host_status import wiring_status
from cyberbrain.cli import common
from cyberbrain.cli.output import print_json, say
from cyberbrain.text.display import plural

PROBLEMS_FOUND = 7

_MAX_NOTICES = 10


@click.command()
@common.brain_option
@common.json_option
def status(as_json: bool) -> None:
    """Show where things stand.

    \b
    Example: cyberbrain status
    """
    brain = common.open_brain()
    found, hosts = brain.status(), wiring_status(brain.home)
    if as_json:
        print_json(found, agents=hosts)
        return
    waiting = f"{plural(found.pending, 'candidate')}" + "; run `cyberbrain review`" * bool(
        found.pending
    )
    lines = [
        ("Brain", f"{found.location} at {found.commit[:12]}"),
        ("Memories", f"{found.memories:,}"),
        ("Inbox", waiting),
        (
            "Policy",
            f"approval {found.approval}; auto-approve {', '.join(found.auto_approve) or 'off'}",
        ),
        ("Project", found.project or "none here"),
    ]
    for mount in found.mounts:
        state = plural(mount.memories, "memory") if mount.commit else "unavailable"
        limit = f"; only in {', '.join(mount.projects)}" if mount.projects else ""
        lines.append(("Mount", f"{mount.name}: {mount.location} ({state}{limit})"))
    wired = [host for host in hosts if host.wiring != "not wired"]
    for host in wired:
        served = f"; last served {', '.join(host.last_served)}" if host.last_served else ""
        lines.append(("Agent", f"{host.agent}: {host.wiring}{served}"))
    if not wired:
        lines.append(("Agents", "none wired; run `cyberbrain setup`"))
    for label, text in lines:
        say(f"{label:<9}", bold=True, nl=False)
        say(text)


@click.command()
@click.option("--fix", is_flag=True, help="First mend what is generated, in one commit.")
@common.yes_option
@common.brain_option
@common.json_option
def doctor(fix: bool, yes: bool, as_json: bool) -> None:
    """Check the store, every file and the agents' wiring.

    Exits with 7 if something needs attention.

    \b
    Example: cyberbrain doctor --fix
    """
    brain = common.open_brain()
    via = common.confirm("Rewrite the catalog where it is untrue?", yes) if fix else "flag"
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
        _print_findings(health.problems, "Problem", "red")
        _print_findings(health.notices[:_MAX_NOTICES], "Notice", "yellow")
        if (more := len(health.notices) - _MAX_NOTICES) > 0:
            say(f"... and {plural(more, 'more notice')}; --json lists them all.")
        say(f"{plural(len(health.problems), 'problem')}." if health.problems else "All is well.")
    if health.problems:
        click.get_current_context().exit(PROBLEMS_FOUND)


def _print_findings(findings: list[Finding], label: str, colour: str) -> None:
    for finding in findings:
        say(f"{label}: ", fg=colour, bold=True, nl=False)
        say(f"{finding.message}\n  {finding.next_step}".rstrip())
