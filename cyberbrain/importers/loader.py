"""Reads the named files and folders. What cannot be read is noted, and the rest goes on."""

from __future__ import annotations

import os
import re
import sys
from collections.abc import Iterable
from contextlib import AbstractContextManager, nullcontext, suppress
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO, NamedTuple

from cyberbrain.domain.codec import likely_slips, read_text
from cyberbrain.domain.identity import digest
from cyberbrain.domain.memory import MAX_MEMORY_BYTES
from cyberbrain.errors import InputError, SecretError
from cyberbrain.importers.discovery import distinct, find_files
from cyberbrain.importers.formats import as_markdown, refuse_other_formats
from cyberbrain.importers.item import ImportItem
from cyberbrain.importers.jsonl import read_lines
from cyberbrain.importers.markdown.parser import read_markdown
from cyberbrain.importers.own_exports import AGENTS_TITLE
from cyberbrain.importers.report import Skipped
from cyberbrain.importers.source_file import STDIN, SourceFile, locate, locate_included
from cyberbrain.reporter import Reporter
from cyberbrain.secrets import mask_secrets
from cyberbrain.text.display import plural
from cyberbrain.text.includes import included_by

MAX_IMPORT_BYTES = 100 * 1024 * 1024
_TOO_LARGE = "over the limit of 100 MB for an import"
_STARTS_AS_JSON = re.compile(rb'(?:\xef\xbb\xbf)?\s*(?:\[\s*)?\{\s*"')


class Batch(NamedTuple):
    source: SourceFile
    items: list[ImportItem]
    text: str = ""  # The Markdown that they were read from.


class Loader:
    """`project`, unless empty, is the scope for every memory that names none."""

    def __init__(self, project: str, reporter: Reporter) -> None:
        self._project = project
        self._reporter = reporter
        self.ignored_keys: dict[str, list[str]] = {}
        self.skipped: list[Skipped] = []

    def read(self, paths: Iterable[Path]) -> list[Batch]:
        """Return a batch for each file. Raises `InputError` if together they are too large."""
        files = self._within_limit(distinct([file for p in paths for file in self._files(p)]))
        sources = self._sources(files)
        batches = []
        for source in self._reporter.track(sources, "Reading", len(sources)):
            try:
                batches.append(self._batch(source))
            except InputError as error:
                self.skipped.append(Skipped.at(source.path, error))
            except OSError as error:
                self.skipped.append(Skipped.at(source.path, f"{error.strerror}; check the path"))
        self._warn_of_strays([b.source for b in batches if b.source.stray and b.items])
        return batches

    def _warn_of_strays(self, strays: list[SourceFile]) -> None:
        if not strays:
            return
        files = mask_secrets(strays[0].origin)
        if len(strays) > 1:
            files += f" and {plural(len(strays) - 1, 'more file')}"
        self._reporter.warn(
            f"No Git project was found for {files}, so those memories apply everywhere. "
            "To limit them, name a project."
        )

    def _sources(self, files: list[Path]) -> list[SourceFile]:
        """Locate these files, then the ones that rule files include."""
        sources = [locate(path, self._project) for path in files]
        seen = set(map(os.path.realpath, files))
        for source in sources:  # The list grows meanwhile.
            for path in _includes(source):
                target = os.path.realpath(path)
                if target not in seen:
                    seen.add(target)
                    sources.append(locate_included(path, source, self._project))
        return sources

    def _files(self, path: Path) -> list[Path]:
        if path == STDIN or not os.path.isdir(path):  # noqa: PTH112 (this one never raises)
            return [path]
        found = find_files(path)
        self.skipped += (Skipped.at(*problem) for problem in found.problems)
        hint = "name a document, or a folder of them, to import it"
        if not found.files and found.passed_over:
            self.skipped.append(Skipped.at(path, f"it holds no agents' files; {hint}"))
        elif not found.files:
            self.skipped.append(Skipped.at(path, "it holds no files that can be imported"))
        elif found.passed_over:
            others = plural(found.passed_over, "other document")
            self._reporter.warn(
                f"Only agents' files are taken from a project, not its {others}; {hint}."
            )
        return found.files

    def _within_limit(self, files: list[Path]) -> list[Path]:
        sizes = {}
        for path in files:
            try:
                size = 0 if path == STDIN else path.stat().st_size
            except OSError as error:
                self.skipped.append(Skipped.at(path, f"{error.strerror}; check the path"))
                continue
            if size > MAX_IMPORT_BYTES:
                self.skipped.append(Skipped.at(path, f"it is {_TOO_LARGE}; split it up"))
            else:
                sizes[path] = size
        if sum(sizes.values()) > MAX_IMPORT_BYTES:
            raise InputError(f"These files together are {_TOO_LARGE}. Import them in parts.")
        return list(sizes)

    def _batch(self, source: SourceFile) -> Batch:
        refuse_other_formats(source.path)
        is_pipe = source.path == STDIN or not source.path.is_file()
        with _opened(source.path) as file:
            # A pipe has no size to check beforehand.
            data = file.read(MAX_IMPORT_BYTES + 1) if is_pipe else file.read()
        if len(data) > MAX_IMPORT_BYTES:
            raise InputError(f"it is {_TOO_LARGE}; split it up")
        if not source.path.suffix and _STARTS_AS_JSON.match(data):
            source = replace(source, format="jsonl")
        elif is_pipe:
            # The next text to come through the pipe is no new version of this one.
            source = replace(source, place=digest(data.decode("latin-1"), 6))
            if data.startswith(AGENTS_TITLE.encode()):
                source = replace(source, format="rules")
        batch = self._parse(source, data)
        for item in batch.items:
            if source.project and not item.restored:
                item.fields.setdefault("projects", [source.project])
            item.seal()
        keys = dict.fromkeys(key for item in batch.items for key in item.ignored_keys)
        if keys:
            self.ignored_keys[Skipped.at(source.path, "").path] = list(map(mask_secrets, keys))
        return batch

    def _parse(self, source: SourceFile, data: bytes) -> Batch:
        def on_bad_line(line: int, error: InputError | SecretError) -> None:
            secret = isinstance(error, SecretError)
            self.skipped.append(Skipped.at(source.path, error, line, secret=secret))

        if not data.strip(b" \t\r\n\0\xef\xbb\xbf\xff\xfe"):
            raise InputError("it is empty")
        if source.format == "jsonl":
            return Batch(source, list(read_lines(data, on_bad_line)))
        text = as_markdown(source.path, read_text(data))
        items = read_markdown(source, text)
        with suppress(InputError):  # Frontmatter that only this file's own format allows.
            for slip in likely_slips(data):
                self._reporter.warn(f"{Skipped.at(source.path, '').path}: {slip}.")
        return Batch(source, items, text)


def _opened(path: Path) -> AbstractContextManager[BinaryIO]:
    if path != STDIN:
        return path.open("rb")
    if sys.stdin is None:
        raise InputError("standard input is closed; name a file")
    return nullcontext(sys.stdin.buffer)


def _includes(source: SourceFile) -> list[Path]:
    with suppress(OSError, InputError):  # Reading it for its rules will say what is wrong.
        if source.format == "rules" and source.path.is_file():
            with source.path.open("rb") as file:
                text = read_text(file.read(MAX_MEMORY_BYTES + 1))
            return list(included_by(source.path, text).values())
    return []
