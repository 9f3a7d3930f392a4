"""The files that ship with the package: `BRAIN.md` and `templates/`."""

from __future__ import annotations

from pathlib import Path

_PACKAGE = Path(__file__).parent.parent


def bundled(name: str) -> Path:
    """A wheel has them inside the package; a checkout has them beside it."""
    packed = _PACKAGE / "bundled"
    return (packed if packed.is_dir() else _PACKAGE.parent) / name
