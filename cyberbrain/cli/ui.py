"""`ui`: the brain in a browser."""

from __future__ import annotations

from contextlib import suppress

import click

from cyberbrain.cli import common
from cyberbrain.cli.output import note, print_json, say


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="Listen on this port of 127.0.0.1. [default: any free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@common.yes_option
@common.brain_option
@common.json_option
def ui(port: int, no_browser: bool, yes: bool, as_json: bool) -> None:
    """Review and explore the brain in your browser.

    The page shows the inbox, the memories and their history, what a task would be given, and the
    net of tags. It is served to this machine alone, until you press Ctrl-C. Whoever has its
    address can approve memories, so starting it is a person's decision.

    \b
    Example: cyberbrain ui
    """
    brain = common.open_brain()
    via = common.confirm("Open a page on which memories can be approved and changed?", yes)

    from cyberbrain.web.server import Server

    with Server(brain, via, port) as server, suppress(KeyboardInterrupt):
        if as_json:
            print_json({"url": server.url})
        else:
            say(server.url)
            note("Keep this address to yourself. It works until you press Ctrl-C.")
        if not no_browser:
            server.open_browser()
        server.run()
