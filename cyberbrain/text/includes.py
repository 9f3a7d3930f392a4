"""The files that a rule file pulls in with `@path`."""

from __future__ import annotations

import os
import re
from pathlib import Path

_MENTION = re.compile(
    r"(?msi)^(```|~~~).*?(?:^\1|\Z)|`[^`\n]*`|(?<!\S)@(?P<name>[^\s`]+\.md)(?![\w/-])"
)


def included_by(path: Path, text: str) -> dict[str, Path]:
    """The Markdown files that exist, by the name that the text gives each.

    A file may come from a stranger's repository, so nothing outside the folder that it speaks
    for is followed: its own, or the one that holds its `.claude`.
    """
    folder = Path(os.path.normpath(path.absolute())).parent
    limit = folder
    if folder.name.startswith("."):
        limit = folder.parent
    names = (found["name"] for found in _MENTION.finditer(text) if found["name"])
    files = {
        name: Path(os.path.normpath(folder / os.path.expanduser(name)))  # noqa: PTH111
        for name in names
        if "\0" not in name
    }
    return {
        name: file
        for name, file in files.items()
        if file.is_relative_to(limit) and os.path.isfile(file)  # noqa: PTH113 (never raises)
    }
