"""A host's file, as it is on disk and as it is about to be."""

from __future__ import annotations

import stat
from dataclasses import dataclass
from pathlib import Path

from cyberbrain.agents.install.edits.base import UneditableError
from cyberbrain.home import write_atomically

_BOM = "\ufeff"


@dataclass
class ConfigFile:
    """`before` and `after` are None where there is no file."""

    path: Path  # With links resolved, so that replacing the file keeps them.
    before: str | None
    after: str | None
    has_bom: bool = False

    @classmethod
    def read(cls, path: Path) -> ConfigFile:
        """Read the file as UTF-8, as hosts do. Raises `UneditableError`.

        Bytes that are not UTF-8 are written back unchanged.
        """
        try:
            text = path.read_bytes().decode("utf-8", "surrogateescape")
        except FileNotFoundError:
            return cls(path, None, None)
        except OSError as error:
            raise UneditableError(f"it cannot be read ({error.strerror})") from error
        if "\0" in text:
            raise UneditableError("it is UTF-16 or binary, and must be saved as UTF-8")
        content = text.removeprefix(_BOM)
        return cls(path, content, content, has_bom=content != text)

    def write(self) -> None:
        """Replace or delete the file, keeping its byte-order mark and permissions."""
        if self.after is None:
            self.path.unlink(missing_ok=True)
            return
        text = _BOM + self.after if self.has_bom else self.after
        data = text.encode("utf-8", "surrogateescape")
        if self.before is None:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_atomically(self.path, data)
        else:
            write_atomically(self.path, data, mode=stat.S_IMODE(self.path.stat().st_mode))
