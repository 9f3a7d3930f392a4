"""Starts work that must not delay its caller."""

from __future__ import annotations

import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path


def start_detached(arguments: Sequence[str], variables: Mapping[str, str] | None = None) -> bool:
    """Run `cyberbrain ARGUMENTS` apart from this process. False if it could not be started."""
    import subprocess
    import threading

    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.CREATE_NEW_PROCESS_GROUP
    try:
        process = subprocess.Popen(
            # -P keeps a `cyberbrain` folder in the working directory from being imported.
            [sys.executable, "-P", "-m", "cyberbrain", *arguments],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            cwd=Path(sys.executable).parent,
            env={**os.environ, **_absolute_home(), **(variables or {})},
            start_new_session=True,
            creationflags=flags,
        )
    except OSError:
        return False
    threading.Thread(target=process.wait, daemon=True).start()  # A server must leave no zombies.
    return True


def _absolute_home() -> dict[str, str]:
    folder = os.environ.get("CYBERBRAIN_HOME")
    if not folder:
        return {}
    return {"CYBERBRAIN_HOME": str(Path(folder).expanduser().absolute())}
