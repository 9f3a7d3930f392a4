"""Whether a host already reads a rule in one of its own files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import file_of
from cyberbrain.errors import InputError
from cyberbrain.hosts.places import locate
from cyberbrain.hosts.table import Host
from cyberbrain.recall.project import find_root
from cyberbrain.text.charset import decode
from cyberbrain.text.includes import included_by

_LINK_TARGET = re.compile(r"\]\([^)\s]*\)")


class LoadedRules:
    """The rule files that a host loads in a folder. They are read only if asked about.

    An origin alone proves nothing: a rule may since have left its file, the file may be on
    another machine, and one import may stand for the same rule in several hosts' files.
    """

    def __init__(self, host: Host, folder: Path) -> None:
        self._host, self._folder = host, folder

    def state(self, memory: Memory) -> bool:
        """Whether one of them says what this imported memory does, apart from markup."""
        if memory.origin is None:
            return False
        # An import puts headings in front of a rule, and joins the items of a list.
        pieces = [_letters(piece) for piece in re.split("[:;] ", memory.summary)]
        name = Path(file_of(memory.origin)).name
        return any(pieces) and any(
            all(piece in text for piece in pieces)
            for path, text in self._texts.items()
            # A module's summary may be a mere heading, which unrelated files share.
            if memory.is_fragment or name in (path.name, path.resolve().name)
        )

    @cached_property
    def _texts(self) -> dict[Path, str]:
        texts, waiting = {}, list(self._files())
        while waiting:
            if (path := waiting.pop()) in texts:
                continue
            with suppress(OSError, InputError):
                text = decode(path.read_bytes())
                texts[path] = _letters(text)
                if self._host.expands_includes:
                    waiting += included_by(path, text).values()
        return texts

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
        root = find_root(self._folder) or self._folder
        chain = (self._folder, *self._folder.parents)
        return [folder for folder in chain if folder.is_relative_to(root)]


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", _LINK_TARGET.sub("", text)).casefold()
