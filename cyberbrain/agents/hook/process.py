"""The hook's process. A host blocks the person's prompt on a failure, so it never reports one."""

from __future__ import annotations

import atexit
import os
import sys
import time
from importlib import import_module
from types import ModuleType
from typing import Any, NoReturn

from cyberbrain import log
from cyberbrain.agents.hook.fields import parse_fields
from cyberbrain.agents.hook.quick_check import needs_no_answer
from cyberbrain.deadline import START_SECONDS, OutOfTimeError, run_with_deadline
from cyberbrain.home import Home

# For a host to send its input, and for the quick check. It comes before any setting is read.
_INPUT_SECONDS = 2.4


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
        began = time.monotonic()
        home = Home.find()
        fields = run_with_deadline(began + _INPUT_SECONDS, lambda: _input_to_answer(home))
        reply = _reply_to(fields, agent, event_name, home, began) if fields else ""
        if reply:
            sys.stdout.buffer.write(f"{reply}\n".encode(errors="replace"))
            sys.stdout.flush()
    except OutOfTimeError:
        log.debug(__name__, "out of time")
    except Exception as error:  # noqa: BLE001 - not even a bug may block the prompt
        failure = f"The CyberBrain hook failed ({type(error).__name__})."
        print(f"{failure} Run `cyberbrain doctor`.", file=sys.stderr, flush=True)
    finally:
        # An orderly exit would wait for whatever is still stuck. Git and its files must still go.
        atexit._run_exitfuncs()
        os._exit(0)


def _input_to_answer(home: Home) -> dict[str, Any]:
    """Return the fields on standard input, or none if they are a tool call that needs no answer."""
    fields = parse_fields(sys.stdin.buffer.read())
    return {} if needs_no_answer(fields, home) else fields


def _reply_to(
    fields: dict[str, Any], agent: str, event_name: str | None, home: Home, began: float
) -> str:
    # `dataclasses` imports this, for a tenth of the hook's time, and in Python 3.11 hardly uses it.
    _defer_import("inspect")
    # Imported only now, as most tool calls never get here.
    from cyberbrain.agents.hook.events import read_event
    from cyberbrain.agents.hook.responder import respond
    from cyberbrain.errors import CyberBrainError
    from cyberbrain.hosts.table import host_like
    from cyberbrain.settings import Settings

    try:
        seconds = Settings.load(home).hook_timeout
    except CyberBrainError:
        seconds = Settings().hook_timeout  # Opening the brain reports the damaged file.
    event = read_event(host_like(agent), fields, event_name)
    return respond(event, home, began + seconds - START_SECONDS)


def _defer_import(name: str) -> None:
    """Make `import NAME` give a stand-in that loads the module when it is first used.

    `importlib.util.LazyLoader` does not serve, as an import statement itself makes it load.
    """
    stand_in = ModuleType(name)

    def load(attribute: str) -> object:
        if sys.modules.get(name) is stand_in:
            del sys.modules[name]
        return getattr(import_module(name), attribute)

    vars(stand_in)["__getattr__"] = load
    sys.modules.setdefault(name, stand_in)
