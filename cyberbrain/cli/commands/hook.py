"""`cyberbrain hook`. A host blocks the person's prompt on a failure, so this never reports one."""

from __future__ import annotations

import os
import sys
import time
from typing import NoReturn

import click

from cyberbrain.agents.hook.deadline import OutOfTimeError, finish_by
from cyberbrain.agents.hook.events import read_event
from cyberbrain.agents.hook.responder import refresh, respond
from cyberbrain.cli.options import home_option
from cyberbrain.cli.output import warn
from cyberbrain.hosts.table import host_like
from cyberbrain.settings import Home

# Of the 3 s that are promised, the rest is for Python to start on a busy machine.
_SECONDS = 2.4
# Git's own watchdog must fire first, or a Git that hangs would outlive this process.
_GIT_SECONDS = "1.8"


class _Forgiving(click.Command):
    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, args)
        except click.UsageError as error:
            warn(f"{error.format_message()} See `cyberbrain hook --help`.")
            ctx.exit(0)


@click.command(cls=_Forgiving)
@click.argument("agent", required=False)
@click.option("--event", metavar="NAME", help="The event, for a host whose input does not name it.")
@click.option("--refresh", "refreshing", is_flag=True, hidden=True)
@home_option
def hook(agent: str | None, event: str | None, refreshing: bool) -> None:
    """Answer an agent's hook with the memories for its prompt.

    It reads the host's JSON on standard input, gives up within 3 seconds, and always exits with 0.
    `cyberbrain setup` installs it.

    \b
    Example: echo '{"prompt": "add a package"}' | cyberbrain hook claude-code
    """
    if refreshing:
        refresh(Home.find())
    elif agent:
        _answer(agent, event)
    else:
        warn("Name the agent, as in `cyberbrain hook claude-code`.")


def _answer(agent: str, event_name: str | None) -> NoReturn:
    deadline = time.monotonic() + _SECONDS
    os.environ["CYBERBRAIN_GIT_TIMEOUT"] = _GIT_SECONDS
    try:
        event = read_event(host_like(agent), finish_by(deadline, sys.stdin.buffer.read), event_name)
        if event.moment == "stop":
            del os.environ["CYBERBRAIN_GIT_TIMEOUT"]  # A dream is in no hurry.
        if reply := respond(event, Home.find(), deadline):
            click.echo(reply)
    except OutOfTimeError:
        pass
    except Exception as error:  # noqa: BLE001 - not even a bug may block the prompt
        warn(f"The CyberBrain hook failed ({type(error).__name__}). Run `cyberbrain doctor`.")
    finally:
        os._exit(0)  # An orderly exit would wait for whatever is still stuck.
