"""Streams records out of transcript files: read-only, and in bounded memory."""

from __future__ import annotations

import io
import json
import re
import sqlite3
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

import zstandard

from cyberbrain import log
from cyberbrain.transcripts import json_stream
from cyberbrain.transcripts.json_values import Record, parse_object

# What a damaged, locked or forbidden file raises.
UNREADABLE = (
    OSError,
    EOFError,
    UnicodeError,
    zlib.error,
    sqlite3.Error,
    zipfile.BadZipFile,
    NotImplementedError,  # From zipfile, for a feature that a header asks for.
    zstandard.ZstdError,
)
# In characters, each of which can take four bytes in the text and four more once parsed.
LONGEST_RECORD = 10_000_000

_CHUNK = 1 << 20
_START_LENGTH = 65_536
_ENCODED_DATA = re.compile(r"(?<![\w+/])([\w+/]{64})[\w+/]{1000,}", re.ASCII)


@dataclass
class Transcript:
    """One file, or one `member` of a zip file.

    `skipped` counts records that are damaged, cut off or too large. A whole record of an unknown
    type is not counted: hosts add bookkeeping records with every release.
    """

    path: Path
    member: str | None = None
    skipped: int = 0

    @property
    def name(self) -> str:
        return self.path.name.partition(".")[0]

    @contextmanager
    def text(self) -> Iterator[IO[str]]:
        """Open the text, whether it is plain, zipped or compressed with zstd."""
        with ExitStack() as stack:
            raw: Any = stack.enter_context(self.path.open("rb"))
            if self.member:
                archive = stack.enter_context(zipfile.ZipFile(raw))
                raw = stack.enter_context(archive.open(self.member))
            elif raw.peek(4).startswith(zstandard.FRAME_HEADER):
                frames = zstandard.ZstdDecompressor().stream_reader(raw, read_across_frames=True)
                raw = io.BufferedReader(frames)
            encoding = json.detect_encoding(raw.peek(4))
            yield stack.enter_context(io.TextIOWrapper(raw, encoding, "replace", newline="\n"))

    def lines(self) -> Iterator[str]:
        """Yield each line. A huge one loses its embedded images, and if still huge, is empty."""
        with self.text() as stream:
            while line := stream.readline(_CHUNK):
                if len(line) < _CHUNK:
                    yield line
                else:
                    yield _finish_long_line(line, stream)

    def records(self, lines: Iterable[str] | None = None) -> Iterator[Record]:
        """Yield the objects of a JSON Lines file, or of just these `lines` of it."""
        if lines is None:
            lines = self.lines()
        for line in lines:
            if line.isspace():
                continue
            record = self.parse(line)
            if record:
                yield record

    def parse(self, text: object) -> Record:
        """Parse a JSON object. Anything else is counted as skipped, and comes back empty."""
        record = parse_object(text)
        if not record:
            self.skipped += 1
        return record

    def start(self) -> str:
        """Return enough of the text to tell its format."""
        with self.text() as stream:
            return stream.read(_START_LENGTH)

    def items(self, *keys: str, first_line_only: bool = False) -> Iterator[Record]:
        """Yield the objects in the JSON list under these nested keys, up to any damage."""
        with self.text() as stream:
            try:
                for item in json_stream.list_items(stream, *keys, first_line_only=first_line_only):
                    if isinstance(item, dict):
                        yield item
                    else:
                        self.skipped += 1
            except json_stream.DAMAGED as error:
                log.debug(__name__, "a JSON document is damaged: %s", type(error).__name__)
                self.skipped += 1

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        """Open the file as a SQLite database, without changing it or its folder."""
        # Read-only mode would create the write-ahead files; `immutable` would miss their rows.
        path = self.path.resolve()
        live = any(Path(f"{path}-{suffix}").exists() for suffix in ("wal", "journal"))
        mode = "mode=ro" if live else "immutable=1"
        address = f"{path.as_uri()}?{mode}"
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.text_factory = lambda data: data.decode("utf-8", "replace")
            database.execute("PRAGMA temp_store = MEMORY")
            yield database


def _finish_long_line(piece: str, stream: IO[str]) -> str:
    """Read the rest of a line, dropping base64 data. Return "" if it is still too long."""
    pieces = []
    length = 0
    while piece:
        ends_line = piece.endswith("\n")
        if length <= LONGEST_RECORD:
            has_few_spaces = piece.count(" ") < len(piece) // 100
            if has_few_spaces:
                piece = _ENCODED_DATA.sub(r"\1", piece)
            pieces.append(piece)
            length += len(piece)
        if ends_line:
            break
        piece = stream.readline(_CHUNK)
    if length > LONGEST_RECORD:
        return ""
    return "".join(pieces)


def read_sidecar(path: Path) -> str:
    """Read a small file that a host keeps next to its transcripts. A missing one is empty."""
    try:
        return path.read_text("utf-8-sig", "replace").strip()
    except OSError:
        return ""


def tables(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
