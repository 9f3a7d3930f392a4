"""`ui`: the brain in a browser."""

from __future__ import annotations

from contextlib import suppress

import click

from cyberbrain.cli.current_brain import open_brain
from cyberbrain.cli.options import brain_option, json_option, yes_option
from cyberbrain.cli.output import note, print_json, say
from cyberbrain.cli.prompts import confirm


@click.command()
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=0,
    metavar="N",
    help="Listen on this port of 127.0.0.1. [default: any free one]",
)
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@yes_option
@brain_option
@json_option
def ui(port: int, no_browser: bool, yes: bool, as_json: bool) -> None:
    """Review and explore the brain in your browser.

    The page shows the inbox, the memories and their history, what a task would be given, what
    was served, and the net, in English or Chinese. It is served to this machine alone, until you
    press Ctrl-C. Whoever has its address can approve memories, so starting it is a person's
    decision.

    \b
    Example: cyberbrain ui
    """
    brain = open_brain(entrance="web")
    via = confirm("Open a page on which memories can be approved and changed?", yes)

    from cyberbrain.web.server import WebServer

    with WebServer(brain, via, port) as server, suppress(KeyboardInterrupt):
        if as_json:
            print_json({"url": server.url})
        else:
            say(server.url)
            note("Keep this address to yourself. It works until you press Ctrl-C.")
        if not no_browser:
            server.open_browser()
        server.run()
