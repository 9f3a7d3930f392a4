"""`cyberbrain hook`. A host blocks the person's prompt on a failure, so this never reports one."""

from __future__ import annotations

import click

from cyberbrain.agents.hook.hook_run import refresh
from cyberbrain.agents.hook.process import run_hook
from cyberbrain.cli.options import home_option
from cyberbrain.cli.output import warn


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
@click.option("--refresh", "late_brain", metavar="BRAIN", hidden=True)
@home_option
def hook(agent: str | None, event: str | None, late_brain: str | None) -> None:
    """Answer an agent's hook with the memories for its prompt.

    It reads the host's JSON on standard input, gives up within `hook-timeout` seconds, and always
    exits with 0. `cyberbrain setup` installs it.

    \b
    Example: echo '{"prompt": "add a package"}' | cyberbrain hook claude-code
    """
    if late_brain:
        refresh(late_brain)
    elif agent:
        run_hook(agent, event)
    else:
        warn("Name the agent, as in `cyberbrain hook claude-code`.")
