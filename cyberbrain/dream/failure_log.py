"""Logs failed dreams, without any memory's text, as nobody sees a detached dream's output."""

from __future__ import annotations

import traceback
from pathlib import Path

from cyberbrain import log
from cyberbrain.domain import stamps
from cyberbrain.errors import CyberBrainError
from cyberbrain.home import private_file, write_private
from cyberbrain.llm import ModelError

_KEPT_LINES = 100


def log_failure(folder: Path, error: Exception) -> None:
    file = folder / "dream.log"
    line = f"{stamps.now()} {_describe(error)}. Run `cyberbrain dream` to see more."
    try:
        earlier = private_file(file).read_text(encoding="utf-8", errors="replace")
        lines = [*earlier.splitlines(), line]
        write_private(file, "\n".join(lines[-_KEPT_LINES:]))
    except OSError as failure:
        log.debug(__name__, "cannot write the dream log: %s", failure.strerror)


def _describe(error: Exception) -> str:
    if isinstance(error, ModelError):
        return error.cause
    if isinstance(error, CyberBrainError):
        return f"The dream stopped with an error of the kind `{error.kind}`"
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
