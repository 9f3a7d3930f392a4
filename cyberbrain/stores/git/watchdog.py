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
from pathlib import Path
from typing import IO, NamedTuple

# A shared SSH connection outlives Git and may keep its error pipe open.
_LINGER_SECONDS = 0.5


class GitResult(NamedTuple):
    status: int
    stdout: bytes
    stderr: str


def watch(process: subprocess.Popen[bytes], stdin: bytes, timeout: float) -> GitResult:
    """Finish a detached process. Raises `TimeoutError` after `timeout` seconds of silence."""
    assert process.stdin and process.stdout and process.stderr
    # A caller may give up on the thread that waits here, and exit.
    is_exiting = threading.Event()

    def stop_at_exit() -> None:
        is_exiting.set()
        _stop(process)

    atexit.register(stop_at_exit)
    try:
        stdout = _PipeReader(process.stdout)
        stderr = _PipeReader(process.stderr)
        waiter = threading.Thread(target=_feed_and_wait, args=(process, stdin), daemon=True)
        waiter.start()
        while waiter.is_alive():
            left = max(stdout.last_read, stderr.last_read) + timeout - time.monotonic()
            if left <= 0:
                raise TimeoutError
            waiter.join(left)
    finally:
        atexit.unregister(stop_at_exit)
        _stop(process)
    if is_exiting.is_set():
        raise SystemExit  # Ends this thread, which would otherwise try another Git command.
    message = stderr.collect(_LINGER_SECONDS).decode(errors="replace").strip()
    return GitResult(process.returncode, stdout.collect(timeout), message)


class _PipeReader:
    """Drains a pipe, noting when it last carried something."""

    def __init__(self, pipe: IO[bytes]) -> None:
        self.last_read = time.monotonic()
        self._chunks: list[bytes] = []
        self._thread = threading.Thread(target=self._drain, args=(pipe,), daemon=True)
        self._thread.start()

    def collect(self, timeout: float) -> bytes:
        self._thread.join(timeout)
        return b"".join(self._chunks)

    def _drain(self, pipe: IO[bytes]) -> None:
        with pipe:
            while chunk := os.read(pipe.fileno(), 65536):
                self._chunks.append(chunk)
                self.last_read = time.monotonic()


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
