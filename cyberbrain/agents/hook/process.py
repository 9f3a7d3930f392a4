"""The hook's process. A host blocks the person's prompt on a failure, so it never reports one."""

from __future__ import annotations

import os
import sys
import time
from typing import NoReturn

from cyberbrain import log
from cyberbrain.agents.hook.events import read_event
from cyberbrain.agents.hook.responder import respond
from cyberbrain.deadline import OutOfTimeError, run_with_deadline
from cyberbrain.errors import CyberBrainError
from cyberbrain.home import Home
from cyberbrain.hosts.table import host_like
from cyberbrain.settings import Settings

# The part of `hook-timeout` that is kept for Python to start on a busy machine.
_START_SECONDS = 0.6


def run_if_plain(arguments: list[str]) -> None:
    """Run the hook if the arguments are as `setup` writes them: `AGENT [--OPTION VALUE]...`.

    Anything else is left to the command line's parser, which is slow to load.
    """
    if len(arguments) % 2 == 0 or arguments[0].startswith("-"):
        return
    options = dict(zip(arguments[1::2], arguments[2::2], strict=True))
    if options.keys() <= {"--event", "--home"}:
        if options.get("--home"):
            os.environ["CYBERBRAIN_HOME"] = options["--home"]  # Detached runs inherit it.
        run_hook(arguments[0], options.get("--event"))


def run_hook(agent: str, event_name: str | None) -> NoReturn:
    """Answer the event on standard input in time, and exit with 0."""
    try:
        home = Home.find()
        deadline = time.monotonic() + _time_limit(home) - _START_SECONDS
        data = run_with_deadline(deadline, sys.stdin.buffer.read)
        reply = respond(read_event(host_like(agent), data, event_name), home, deadline)
        if reply:
            sys.stdout.buffer.write(f"{reply}\n".encode(errors="replace"))
            sys.stdout.flush()
    except OutOfTimeError:
        log.debug(__name__, "out of time")
    except Exception as error:  # noqa: BLE001 - not even a bug may block the prompt
        failure = f"The CyberBrain hook failed ({type(error).__name__})."
        print(f"{failure} Run `cyberbrain doctor`.", file=sys.stderr, flush=True)
    finally:
        os._exit(0)  # An orderly exit would wait for whatever is still stuck.


def _time_limit(home: Home) -> float:
    try:
        return Settings.load(home).hook_timeout
    except CyberBrainError:
        return Settings().hook_timeout  # Opening the brain reports the damaged file.
