"""Asks a program, such as the person's own agent, with the prompt on its standard input."""

from __future__ import annotations

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory, TemporaryFile
from typing import IO

from cyberbrain.errors import InputError
from cyberbrain.llm.failure import MAX_REPLY_BYTES, ModelError, timed_out, too_long
from cyberbrain.text.markers import SENT_BY_US

_ADVICE = "Try it by hand, and correct it with `cyberbrain config model-command`."
# An agent that is wired to this brain must get no memories, and start no dream.
_VARIABLES = {"CYBERBRAIN_AUTO_DREAM": "0", "CYBERBRAIN_HOOKS": "off"}


def split_command(line: str) -> list[str]:
    """Split a command as a shell would, but keep the backslashes of a Windows path."""
    lexer = shlex.shlex(line, posix=True)
    lexer.whitespace_split = True
    lexer.commenters = ""
    if os.name == "nt" or re.search(r"\b[A-Za-z]:\\", line):
        lexer.escape = ""
    try:
        return list(lexer)
    except ValueError:
        raise InputError("The command has an open quote or escape. Close it.") from None


def ask_command(
    command: Sequence[str],
    prompt: str,
    timeout: float,
    variables: Mapping[str, str] | None = None,
    advice: str = _ADVICE,
) -> str:
    """Return the command's output. It runs in an empty folder, so no project can steer it.

    The prompt gets a closing line by which `scan` knows it, as an agent may save a transcript.
    """
    name, *arguments = map(str, command)
    program = shutil.which(os.path.expanduser(name))  # noqa: PTH111
    if not program:
        raise ModelError(f"The model command {name} was not found", advice)
    command = [str(Path(program).absolute()), *arguments]
    environment = {**os.environ, **(variables or {}), **_VARIABLES}
    try:
        status, reply, errors = _run(command, f"{prompt}\n{SENT_BY_US}\n", environment, timeout)
    except OSError as error:
        raise ModelError(f"The model command cannot run: {error.strerror}", advice) from error
    if status:
        last_line = (errors.strip() or reply.strip()).rpartition("\n")[2]
        raise ModelError(f"The model command ended with status {status}", advice, last_line)
    return reply


def _run(
    command: list[str], prompt: str, environment: dict[str, str], timeout: float
) -> tuple[int, str, str]:
    # Files rather than pipes, which any child of the program could hold open for ever.
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        TemporaryFile() as given,
        TemporaryFile() as reply,
        TemporaryFile() as errors,
    ):
        given.write(prompt.encode(errors="replace"))
        given.seek(0)
        process = subprocess.Popen(
            command,
            stdin=given,
            stdout=reply,
            stderr=errors,
            cwd=folder,
            # Some agents take their project from PWD.
            env=environment | {"PWD": folder},
            start_new_session=True,
        )
        try:
            status = _wait(process, (reply, errors), timeout)
        finally:
            _stop(process)
        return status, _text(reply), _text(errors)


def _wait(process: subprocess.Popen[bytes], outputs: Sequence[IO[bytes]], timeout: float) -> int:
    deadline = time.monotonic() + timeout
    while True:
        with suppress(subprocess.TimeoutExpired):
            process.wait(0.05)
        if any(os.fstat(output.fileno()).st_size > MAX_REPLY_BYTES for output in outputs):
            raise too_long()
        if process.returncode is not None:
            return process.returncode
        if time.monotonic() > deadline:
            raise timed_out(timeout)


def _stop(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)
        process.kill()
        process.wait()


def _text(output: IO[bytes]) -> str:
    output.seek(0)
    return output.read().decode("utf-8-sig", errors="replace")
