"""Whether a host already reads a rule in one of its own files."""

from __future__ import annotations

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import file_of
from cyberbrain.hosts.places import locate, where_it_is
from cyberbrain.hosts.table import Host
from cyberbrain.recall.answer import Item
from cyberbrain.recall.project import top_folder
from cyberbrain.text.terms import terms

# Two lines that share this much of their terms are taken for versions of one rule.
_SAME_RULE = 0.5
_LINK_TARGET = r"\]\([^)\s]*\)"
_STATEMENT_BREAK = r"\n\s*(?:\d+[.)]|[-*+] \[[ xX]\])?|[.!?:;][*_`]*[ \t]|[。！？：；]"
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
        if memory.is_fragment:
            # An import puts headings in front of a rule, and joins the items of a list.
            statements = _statements(memory.summary)
            return bool(statements) and any(statements <= said for said in self._statements)
        # A module's summary quotes bits of its body, which unrelated files may share.
        quoted = _statements(memory.summary.removesuffix("…").replace(" - ", "; "))
        return bool(quoted) and any(
            all(statement in letters for statement in quoted)
            for path, letters in self._letters.items()
            if _is_origin(path, memory.origin)
        )

    def own_version_of(self, item: Item) -> tuple[str, str] | None:
        """Return the file and the line that look like the same rule as one from another file."""
        if not item.origin or any(_is_origin(path, item.origin) for path in self._texts):
            return None
        ours = set(terms(item.summary))
        best = None
        highest = _SAME_RULE
        for path, line, theirs in self._lines:
            share = len(ours & theirs) / len(ours | theirs)
            if share >= highest:
                best = (path.name, line)
                highest = share
        return best

    @cached_property
    def _lines(self) -> list[tuple[Path, str, set[str]]]:
        found = []
        for path, text in self._texts.items():
            for line in re.sub(_WRAP, " ", text).split("\n"):
                line_terms = set(terms(line))
                if line_terms:
                    found.append((path, line.strip().lstrip("-*+ "), line_terms))
        return found

    @cached_property
    def _statements(self) -> list[set[str]]:
        # A line break may end a rule, or only wrap it.
        texts = self._texts.values()
        return [_statements(text) | _statements(re.sub(_WRAP, " ", text)) for text in texts]

    @cached_property
    def _letters(self) -> dict[Path, str]:
        texts = self._texts.items()
        return {path: _only_letters(re.sub(_LINK_TARGET, "", text)) for path, text in texts}

    @cached_property
    def _texts(self) -> dict[Path, str]:
        from cyberbrain.text.includes import included_by

        found = {}
        waiting = list(self._files())
        while waiting:
            path = waiting.pop()
            if path in found:
                continue
            with suppress(OSError):
                found[path] = path.read_text("utf-8", "replace")
                if self._host.expands_includes:
                    waiting += included_by(path, found[path]).values()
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
        root = top_folder(self._folder)
        chain = (self._folder, *self._folder.parents)
        return [folder for folder in chain if folder.is_relative_to(root)]


def _is_origin(path: Path, origin: str) -> bool:
    """Whether the file, or the one that it links to, has the path that an origin names."""
    named = file_of(origin)
    if named.startswith("~/"):
        return where_it_is(Path.home() / named.removeprefix("~/")) == path
    return any(one.as_posix().endswith(f"/{named}") for one in (path, path.resolve()))


def _only_letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.casefold())


def _statements(text: str) -> set[str]:
    """Return each whole line, sentence or clause as its letters alone.

    A part would not do: "Never use npm" has all the letters of "Use npm".
    """
    text = re.sub(_LINK_TARGET, "", text)
    pieces = re.split(_STATEMENT_BREAK, f"\n{text}")
    return set(map(_only_letters, pieces)) - {""}
