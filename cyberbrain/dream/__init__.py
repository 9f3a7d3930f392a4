"""Dreams fade, fuse and flag memories; `learn` draws new ones from a run's report.

Hooks import `schedule` from this package, so the rest loads only when it is asked for.
"""

from __future__ import annotations

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cyberbrain.dream.report import DreamReport
    from cyberbrain.dream.run import dream
    from cyberbrain.dream.run_reports import learn

__all__ = ["DreamReport", "dream", "learn"]

_MODULES = {"DreamReport": "report", "dream": "run", "learn": "run_reports"}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
