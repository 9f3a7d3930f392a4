"""A file as it is on disk and as it is about to be."""

from __future__ import annotations

import codecs
import os
import shutil
from dataclasses import dataclass
from pathlib import Path

from cyberbrain.agents.install.edits.base import UneditableError

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}


@dataclass
class Draft:
    """`before` and `after` are None where there is no file."""

    path: Path  # With links resolved, so that replacing the file keeps them.
    before: str | None
    after: str | None
    mark: bytes = b""

    @classmethod
    def read(cls, path: Path) -> Draft:
        """Raises `UneditableError`. Bytes of a legacy encoding pass through unchanged."""
        try:
            data = path.read_bytes()
        except FileNotFoundError:
            return cls(path, None, None)
        except OSError as error:
            raise UneditableError(f"it cannot be read ({error.strerror})") from None
        mark = next((mark for mark in _MARKS if data.startswith(mark)), b"")
        try:
            text = data[len(mark) :].decode(_MARKS.get(mark, "utf-8"), "surrogateescape")
        except UnicodeError:
            text = "\0"
        if "\0" in text:
            raise UneditableError("it is not text in UTF-8, or in UTF-16 with a byte-order mark")
        return cls(path, text, text, mark)

    def write(self) -> None:
        """Replace the file in one step, keeping its encoding and permissions."""
        if self.after is None:
            self.path.unlink(missing_ok=True)
            return
        self.path.parent.mkdir(parents=True, exist_ok=True)
        new = self.path.with_name(f".{self.path.name}.{os.urandom(6).hex()}")
        try:
            new.touch(mode=0o600)
            with new.open("wb") as file:
                encoding = _MARKS.get(self.mark, "utf-8")
                file.write(self.mark + self.after.encode(encoding, "surrogateescape"))
                file.flush()
                os.fsync(file.fileno())
            if self.before is not None:
                shutil.copymode(self.path, new)
            new.replace(self.path)
        finally:
            new.unlink(missing_ok=True)
