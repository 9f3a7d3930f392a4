"""`cyberbrain status`."""

from __future__ import annotations

from pathlib import Path

import click

from cyberbrain.agents.hook.off_switch import places_covering
from cyberbrain.agents.install.host_status import HostStatus, wiring_status
from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option
from cyberbrain.cli.output import join_names, print_json, say
from cyberbrain.home import Home
from cyberbrain.recall.status import Standing
from cyberbrain.settings import Settings
from cyberbrain.text.display import one_line, plural


@click.command()
@brain_option
@json_option
def status(as_json: bool) -> None:
    """Show where things stand.

    \b
    Example: cyberbrain status
    """
    brain = open_brain()
    found = brain.status()
    hosts = wiring_status(brain.home)
    if as_json:
        print_json(found, agents=hosts)
        return
    waiting = plural(found.pending, "candidate")
    if found.pending:
        waiting += "; run `cyberbrain review`"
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
    if found.standing.count:
        lines.append(("Standing", _describe_standing(found.standing)))
    for former in found.former_projects:
        lines.append(("Moved?", one_line(f"{former} See `cyberbrain rescope {former.name}`.")))
    for mount in found.mounts:
        state = plural(mount.memories, "memory") if mount.commit else "unavailable"
        if mount.projects:
            state += f"; only in {', '.join(mount.projects)}"
        if mount.shares:
            state += f"; a standing order shares {', '.join(mount.shares)}"
        lines.append(("Mount", f"{mount.name}: {mount.location} ({state})"))
    lines += _agent_lines(hosts, brain.home)
    for label, text in lines:
        say(f"{label:<9}", bold=True, nl=False)
        say(text)


def _describe_standing(standing: Standing) -> str:
    share = standing.bytes / standing.budget
    text = f"{plural(standing.count, 'always-on rule')}, {share:.0%} of their budget"
    if standing.routed:
        routed = join_names(standing.routed)
        text += f"; {len(standing.routed):,} do not fit, and come only when they match: {routed}"
    return text


def _agent_lines(hosts: list[HostStatus], home: Home) -> list[tuple[str, str]]:
    lines = []
    wired = [host for host in hosts if host.wiring != "not wired"]
    for host in wired:
        state = f"{host.agent}: {host.wiring}"
        if host.last_served:
            state += f"; last served {join_names(list(host.last_served))}"
        lines.append(("Agent", state))
    outdated = " ".join(host.agent for host in wired if host.outdated)
    if outdated:
        lines.append(("Wiring", f"`cyberbrain setup {outdated}` would improve it"))
    off_in = places_covering(Settings.load(home).hooks_off_in, Path.cwd())
    if off_in:
        lines.append(("Hooks", f"off in {', '.join(off_in)}; `cyberbrain on` undoes that"))
    if not wired:
        lines.append(("Agents", "none wired; run `cyberbrain setup`"))
    return lines
