"""Whether a host already reads a rule in one of its own files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cyberbrain.agents.hosts import Host
from cyberbrain.agents.places import locate
from cyberbrain.errors import InputError
from cyberbrain.text.decoding import decode

_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")


class LoadedRules:
    """The rule files that a host loads in a folder. They are read only if asked about.

    The files' text counts, not their names: a rule may since have left its file, the file may be
    on another machine, and one import may stand for the same rule in several hosts' files.
    """

    def __init__(self, host: Host, folder: Path) -> None:
        self._host, self._folder = host, folder

    def state(self, summary: str) -> bool:
        """Whether they say this, apart from markup and a heading put in front of it."""
        forms = (_letters(summary), _letters(summary.partition(": ")[2]))
        return any(len(form) > len(forms[0]) / 3 and form in self._text for form in forms)

    @cached_property
    def _text(self) -> str:
        texts = []
        for path in self._files():
            with suppress(OSError, InputError):
                texts.append(_letters(decode(path.read_bytes())))
        return "\n".join(texts)

    def _files(self) -> Iterator[Path]:
        for entry in self._host.loads:
            for folder in self._project_folders() if entry.startswith("./") else [None]:
                found = (self._matches(pattern, folder) for pattern in entry.split("|"))
                yield from next(filter(None, found), [])

    def _matches(self, pattern: str, folder: Path | None) -> list[Path]:
        base, _, glob = pattern.partition("/**/")
        path = folder / base if folder else locate(self._host, base)
        with suppress(OSError):
            return [found for found in (path.rglob(glob) if glob else [path]) if found.is_file()]
        return []

    def _project_folders(self) -> list[Path]:
        """From the working folder up to its repository's root, if it is in one."""
        chain = [self._folder, *self._folder.parents]
        root = next((i for i, folder in enumerate(chain) if (folder / ".git").exists()), 0)
        return chain[: root + 1]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", _LINK_TARGET.sub("", text)).casefold()
