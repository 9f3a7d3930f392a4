"""`cyberbrain setup`: wires agents to the brain, or unwires them."""

from __future__ import annotations

import difflib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from cyberbrain.agents.install.edits.config_file import ConfigFile
from cyberbrain.agents.install.host_status import installed_hosts
from cyberbrain.agents.install.program import Program
from cyberbrain.agents.install.setup import Setup
from cyberbrain.cli.options import json_option, yes_option
from cyberbrain.cli.output import note, print_diff, print_json, say
from cyberbrain.cli.prompts import will_ask
from cyberbrain.errors import InputError, NotFoundError
from cyberbrain.home import Home
from cyberbrain.hosts.table import HOSTS, Host, host_named
from cyberbrain.secrets import mask_secrets
from cyberbrain.text.display import plural, shorten


@click.command()
@click.argument("agents", metavar="[AGENT]...", nargs=-1)
@click.option("--dry-run", is_flag=True, help="Show the changes and stop.")
@click.option("--remove", is_flag=True, help="Take out exactly what setup added.")
@yes_option
@json_option
def setup(agents: tuple[str, ...], dry_run: bool, remove: bool, yes: bool, as_json: bool) -> None:
    """Connect your agents to the brain.

    AGENT is claude-code, codex, gemini, cursor, copilot, opencode, qwen-code, codebuddy or
    kimi-code; with none, all that are found. Each gets the MCP server, hooks, a short block in its
    instruction file, and a rule to ask you before any command that decides.

    \b
    Example: cyberbrain setup claude-code codex
    """
    run_setup(agents, dry_run=dry_run, remove=remove, yes=yes, as_json=as_json)


def run_setup(
    agents: Sequence[str],
    *,
    dry_run: bool = False,
    remove: bool = False,
    yes: bool = False,
    as_json: bool = False,
    briefly: bool = False,
) -> None:
    """Show the changes, ask if at a terminal, and make them.

    `briefly` shows a line for each host, and the changes only on request.
    Raises `InputError` if a file had to be left alone, after all the others have been changed.
    """
    hosts = _choose_hosts(agents, remove)
    home = Home.find()
    program = Program.find()
    plan = Setup(hosts, home, program, remove=remove)
    asks = bool(plan.changes) and not dry_run and will_ask(yes)
    if (asks or not as_json) and not briefly:
        for draft in plan.changes:
            print_diff(_diff(draft), err=as_json)
    if asks:
        question = f"Change {plural(len(plan.changes), 'file')}?"
        if briefly:
            dry_run = not _confirm_briefly(question, plan, hosts)
        else:
            dry_run = not click.confirm(question, default=True, err=True)
        # A running host may have rewritten its files while the person was reading.
        plan = Setup(hosts, home, program, remove=remove)
    if not dry_run:
        plan.apply()
    for path, label in plan.kept:
        note(f"Kept your own `{label}` in {path}.")
    if not as_json:
        say(_summary(plan, hosts, dry_run=dry_run, remove=remove))
    if plan.problems:
        causes = " ".join(f"Left {path} alone: {why}." for path, why in plan.problems.items())
        raise InputError(f"{causes} Correct that, then run this command again.")
    if as_json:
        print_json(_report(plan, hosts, dry_run))


def _confirm_briefly(question: str, plan: Setup, hosts: Sequence[Host]) -> bool:
    say(
        "\nWiring gives each agent the MCP server, hooks, a short note and a rule to ask you first."
    )
    for host in hosts:
        files = [str(file.path).replace(str(Path.home()), "~", 1) for file in plan.changes_of(host)]
        if files:
            say(f"  {host.title}: {', '.join(files)}")
    while True:
        answer = click.prompt(
            f"{question} [Y/n, d for the diff]", "y", show_default=False, err=True
        )
        key = answer.strip().lower()[:1]
        if key in ("y", "n"):
            return bool(key == "y")
        if key == "d":
            for file in plan.changes:
                print_diff(_diff(file))


def _choose_hosts(agents: Sequence[str], remove: bool) -> list[Host]:
    names = [host_named(agent).name for agent in agents] or installed_hosts()
    if not names and not remove:
        raise NotFoundError(
            f"Found no agent on this machine. Name one to set it up anyway: {', '.join(HOSTS)}."
        )
    return [HOSTS[name] for name in dict.fromkeys(names)]


def _diff(draft: ConfigFile) -> str:
    """Render the change as a diff. Neighbouring lines may hold tokens, so those are masked."""
    old = (draft.before or "").splitlines()
    new = (draft.after or "").splitlines()
    old_name = "/dev/null" if draft.before is None else str(draft.path)
    new_name = "/dev/null" if draft.after is None else str(draft.path)
    lines = difflib.unified_diff(old, new, old_name, new_name, n=1, lineterm="")
    return "\n".join(shorten(mask_secrets(line), 400) for line in lines)


def _summary(plan: Setup, hosts: Sequence[Host], *, dry_run: bool, remove: bool) -> str:
    files = plural(len(plan.changes), "file")
    if not plan.changes:
        if plan.problems:
            return "Nothing was changed."
        if remove:
            return "Nothing to remove."
        return f"Already set up: {_titles(hosts)}."
    if dry_run:
        return f"Would change {files}. Nothing was written."
    changed = list(filter(plan.changes_fully, hosts))
    if not changed:
        return f"Changed {files}."
    if remove:
        return f"Changed {files} to disconnect {_titles(changed)}."
    done = f"Changed {files} to connect {_titles(changed)}. Restart any that is open."
    return "\n".join([done, *(host.advice for host in changed if host.advice)])


def _titles(hosts: Sequence[Host]) -> str:
    return ", ".join(host.title for host in hosts)


def _report(plan: Setup, hosts: Sequence[Host], dry_run: bool) -> dict[str, Any]:
    return {
        "agents": [host.name for host in hosts],
        "applied": not dry_run,
        "changes": [{"path": str(d.path), "diff": _diff(d)} for d in plan.changes],
    }
