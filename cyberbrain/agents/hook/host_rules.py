"""Whether a host already reads a rule in one of its own files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import file_of
from cyberbrain.hosts.places import locate
from cyberbrain.hosts.table import Host
from cyberbrain.recall.project import find_root

_LINK_TARGET = r"\]\([^)\s]*\)"
_STATEMENT_BREAK = r"\n\s*(?:\d+[.)]|[-*+] \[[ x]\])?|[.!?:;][*_`]*[ \t]|[。！？：；]"
_WRAP = r"(?<=\S)[ \t\r]*\n[ \t>]*(?![-*+|] |\d+[.)] |#|\s)"


class LoadedRules:
    """The rule files that a host loads in a folder. They are read only if asked about.

    An origin alone proves nothing: a rule may since have left its file, the file may be on
    another machine, and one import may stand for the same rule in several hosts' files.
    """

    def __init__(self, host: Host, folder: Path) -> None:
        self._host = host
        self._folder = folder

    def already_says(self, memory: Memory) -> bool:
        """Whether one of the files has this imported memory's statements, apart from markup."""
        if memory.origin is None:
            return False
        # An import puts headings in front of a rule, and joins the items of a list.
        statements = _statements(memory.summary)
        name = Path(file_of(memory.origin)).name
        return bool(statements) and any(
            statements <= said
            for path, said in self._statements_by_file.items()
            # A module's summary may be a mere heading, which unrelated files share.
            if memory.is_fragment or name in (path.name, path.resolve().name)
        )

    @cached_property
    def _statements_by_file(self) -> dict[Path, set[str]]:
        from cyberbrain.text.includes import included_by

        found = {}
        waiting = list(self._files())
        while waiting:
            path = waiting.pop()
            if path in found:
                continue
            with suppress(OSError):
                text = path.read_text("utf-8", "replace")
                # A line break may end a rule, or only wrap it.
                found[path] = _statements(text) | _statements(re.sub(_WRAP, " ", text))
                if self._host.expands_includes:
                    waiting += included_by(path, text).values()
        return found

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
        """Return the folders from the working one up to its repository's root, if it is in one."""
        root = find_root(self._folder) or self._folder
        chain = (self._folder, *self._folder.parents)
        return [folder for folder in chain if folder.is_relative_to(root)]


def _statements(text: str) -> set[str]:
    """Return each whole line, sentence or clause as its letters alone.

    A part would not do: "Never use npm" has all the letters of "Use npm".
    """
    text = re.sub(_LINK_TARGET, "", text).casefold()
    pieces = re.split(_STATEMENT_BREAK, f"\n{text}")
    return {re.sub(r"[\W_]+", "", piece) for piece in pieces} - {""}
