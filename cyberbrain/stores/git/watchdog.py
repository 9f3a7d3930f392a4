"""Waits for a Git process that talks to a server, and ends it when it falls silent."""

from __future__ import annotations

import atexit
import os
import signal
import subprocess
import sys
import threading
import time
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import IO, NamedTuple

# A shared SSH connection outlives Git and may keep its error pipe open.
_LINGER_SECONDS = 0.5


class Outcome(NamedTuple):
    status: int
    output: bytes
    complaint: str


def watch(process: subprocess.Popen[bytes], stdin: bytes, patience: float) -> Outcome:
    """Finish a detached process. Raises `TimeoutError` after `patience` seconds of silence."""
    assert process.stdin and process.stdout and process.stderr
    # A caller may give up on the thread that waits here, and exit.
    stop = partial(_stop, process)
    atexit.register(stop)
    try:
        output, complaint = _Listener(process.stdout), _Listener(process.stderr)
        waiter = threading.Thread(target=_feed_and_wait, args=(process, stdin), daemon=True)
        waiter.start()
        while waiter.is_alive():
            if (left := max(output.heard, complaint.heard) + patience - time.monotonic()) <= 0:
                raise TimeoutError
            waiter.join(left)
    finally:
        atexit.unregister(stop)
        stop()
    said = complaint.collect(_LINGER_SECONDS).decode(errors="replace").strip()
    return Outcome(process.returncode, output.collect(patience), said)


class _Listener:
    """Drains a pipe, noting when it last carried something."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.heard = time.monotonic()
        self._chunks: list[bytes] = []
        self._thread = threading.Thread(target=self._drain, args=(pipe,), daemon=True)
        self._thread.start()

    def collect(self, patience: float) -> bytes:
        self._thread.join(patience)
        return b"".join(self._chunks)

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 65536):
                self._chunks.append(chunk)
                self.heard = time.monotonic()


def _feed_and_wait(process: subprocess.Popen[bytes], stdin: bytes) -> None:
    assert process.stdin
    with suppress(OSError), process.stdin:
        process.stdin.write(stdin)
    process.wait()


def _stop(process: subprocess.Popen[bytes]) -> None:
    """End Git together with the SSH client or helpers that it started."""
    if process.poll() is not None:
        return
    with suppress(OSError):
        if sys.platform == "win32":
            taskkill = Path(os.environ.get("SYSTEMROOT", "C:/Windows"), "System32", "taskkill.exe")
            command = [str(taskkill), "/F", "/T", "/PID", str(process.pid)]
            subprocess.run(command, capture_output=True, check=False)
        else:
            os.killpg(process.pid, signal.SIGKILL)
    process.kill()
    process.wait()
