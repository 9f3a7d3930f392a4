"""The files that ship with the package: `BRAIN.md` and `templates/`."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def bundled(name: str) -> Path:
    """The path of a bundled file: inside the package in a wheel, beside it in a checkout."""
    packed = _PACKAGE / "bundled"
    if packed.is_dir():
        return packed / name
    return _PACKAGE.parent / name
