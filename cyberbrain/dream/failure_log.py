"""The log of dreams that failed. Nobody sees a detached dream, and this holds no memory's text."""

from __future__ import annotations

import traceback
from contextlib import suppress
from pathlib import Path

from cyberbrain.domain import stamps
from cyberbrain.errors import CyberBrainError
from cyberbrain.home import write_private
from cyberbrain.llm import ModelError

_KEPT_LINES = 100


def log_failure(folder: Path, error: Exception) -> None:
    file, lines = folder / "dream.log", []
    with suppress(OSError):
        lines = file.read_text(encoding="utf-8", errors="replace").splitlines()
    lines.append(f"{stamps.now()} {_describe(error)}. Run `cyberbrain dream` to see more.")
    with suppress(OSError):
        write_private(file, "\n".join(lines[-_KEPT_LINES:]))


def _describe(error: Exception) -> str:
    if isinstance(error, ModelError):
        return error.cause
    if isinstance(error, CyberBrainError):
        return f"The dream stopped with an error of the kind `{error.kind}`"
    place = traceback.extract_tb(error.__traceback__)[-1]
    return f"{type(error).__name__} in {Path(place.filename).name}, line {place.lineno}"
