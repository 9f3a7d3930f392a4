"""`cyberbrain mcp`."""

from __future__ import annotations

import click

from cyberbrain.cli.options import home_option
from cyberbrain.cli.output import TerminalReporter


@click.command()
@click.option("--agent", metavar="NAME", help="Who is calling. [default: the client's name]")
@home_option
def mcp(agent: str | None) -> None:
    """Serve the brain to an MCP client, over standard input and output.

    Its tools read and propose; none decides. `cyberbrain setup` installs it.

    \b
    Example: cyberbrain mcp --agent claude-code
    """
    # Imported here, so that `cyberbrain --help` does not pay for it.
    from cyberbrain.agents.install.program import drop_unset_variables
    from cyberbrain.mcp.server import serve

    drop_unset_variables()
    serve(agent, TerminalReporter("mcp"))
