"""When, and by whom, something is done."""

from __future__ import annotations

import os
import time


def now() -> str:
    """The time in UTC, to the microsecond, which keeps the candidates of an import in order."""
    seconds, nanoseconds = divmod(time.time_ns(), 10**9)
    return time.strftime(f"%Y-%m-%dT%H:%M:%S.{nanoseconds // 1000:06}Z", time.gmtime(seconds))


def today() -> str:
    """The local date, which is the one that a person means by `expires`."""
    return time.strftime("%Y-%m-%d")


def person() -> str:
    """The name that records give for whoever is at this machine."""
    import getpass

    try:
        return os.environ.get("CYBERBRAIN_USER") or getpass.getuser()
    except (KeyError, OSError):
        return "unknown"
