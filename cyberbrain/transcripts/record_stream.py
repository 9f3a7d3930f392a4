"""Streams records out of transcript files: read-only, and in bounded memory."""

from __future__ import annotations

import codecs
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

Record = dict[str, Any]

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
_ENCODED_DATA = re.compile(r"(?<![\w+/])([\w+/]{64})[\w+/]{1000,}", re.ASCII)
_NEXT_TOKEN = re.compile(r"[^\s,:]")
_DECODER = json.JSONDecoder(strict=False)


@dataclass
class Transcript:
    """One file, or one `member` of a zip file. `skipped` counts the records that made no sense."""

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
            wide = raw.peek(2).startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
            encoding = "utf-16" if wide else "utf-8-sig"
            yield stack.enter_context(io.TextIOWrapper(raw, encoding, "replace", newline="\n"))

    def lines(self) -> Iterator[str]:
        """Each line. A huge one loses its embedded images, and if still huge, all its text."""
        with self.text() as stream:
            while line := stream.readline(_CHUNK):
                yield line if len(line) < _CHUNK else _long_line(line, stream)

    def records(self, lines: Iterable[str] | None = None) -> Iterator[Record]:
        """The objects of a JSON Lines file, or of those of its `lines` that are wanted."""
        for line in self.lines() if lines is None else lines:
            if not line.isspace() and (record := self.parse(line)):
                yield record

    def parse(self, text: object) -> Record:
        """A JSON object. Anything else is counted as skipped, and comes back empty."""
        if not (record := parse_object(text)):
            self.skipped += 1
        return record

    def items(self, document: Document) -> Iterator[Record]:
        """The objects in the list that `document` has reached, up to any damage."""
        try:
            for item in document.items():
                if isinstance(item, dict):
                    yield item
                else:
                    self.skipped += 1
        except (ValueError, RecursionError):
            self.skipped += 1

    @contextmanager
    def database(self) -> Iterator[sqlite3.Connection]:
        # Read-only mode would create the write-ahead files; `immutable` would miss their rows.
        path = self.path.resolve()
        live = any(Path(f"{path}-{suffix}").exists() for suffix in ("wal", "journal"))
        address = f"{path.as_uri()}?{'mode=ro' if live else 'immutable=1'}"
        with closing(sqlite3.connect(address, uri=True)) as database:
            database.text_factory = lambda data: data.decode("utf-8", "replace")
            database.execute("PRAGMA temp_store = MEMORY")
            yield database


class Document:
    """One large JSON value, of which a single list is wanted, an item at a time."""

    def __init__(self, stream: IO[str]) -> None:
        self.header: Record = {}
        self._stream = stream
        self._buffer = ""
        self._at = 0

    def find_list(self, *keys: str) -> bool:
        """Move into the list under these nested keys. Members passed on the way go in `header`."""
        try:
            return all(map(self._find_member, keys)) and self._take("[")
        except (ValueError, RecursionError):
            return False

    def items(self) -> Iterator[object]:
        """Raises `ValueError` where the list is damaged or cut off."""
        while not self._take("]"):
            yield self._value()

    def _find_member(self, key: str) -> bool:
        if self._take("{"):
            while not self._take("}"):
                if (name := str(self._value())) == key:
                    return True
                self.header[name] = self._value()
        return False

    def _peek(self) -> str:
        while not (token := _NEXT_TOKEN.search(self._buffer, self._at)):
            self._at = len(self._buffer)
            self._fill()
        self._at = token.start()
        return token.group()

    def _take(self, bracket: str) -> bool:
        found = self._peek() == bracket
        self._at += found
        return found

    def _value(self) -> object:
        self._peek()
        while True:
            try:
                value, self._at = _DECODER.raw_decode(self._buffer, self._at)
            except ValueError:
                self._fill()
            else:
                return value

    def _fill(self) -> None:
        rest = self._buffer[self._at :]
        # Doubling keeps the repeated attempts at a long value linear in all.
        more = self._stream.read(max(_CHUNK, len(rest)))
        if not more or len(rest) > 4 * LONGEST_RECORD:
            raise ValueError("the document is damaged or cut off")
        self._buffer, self._at = rest + more, 0


def _long_line(piece: str, stream: IO[str]) -> str:
    pieces, length = [], 0
    while piece:
        if length <= LONGEST_RECORD:
            is_dense = piece.count(" ") < len(piece) // 100
            pieces.append(_ENCODED_DATA.sub(r"\1", piece) if is_dense else piece)
            length += len(pieces[-1])
        piece = "" if piece.endswith("\n") else stream.readline(_CHUNK)
    return "".join(pieces) if length <= LONGEST_RECORD else ""


def parse_object(text: object) -> Record:
    """A JSON object, or an empty one for anything else."""
    if isinstance(text, bytes):
        text = text.decode("utf-8", "replace")
    try:
        value = _DECODER.decode(text) if isinstance(text, str) else None
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}


def read_beside(path: Path) -> str:
    """A small file that a host keeps next to its transcripts. A missing one is empty."""
    try:
        return path.read_text("utf-8-sig", "replace").strip()
    except OSError:
        return ""


def tables(database: sqlite3.Connection) -> set[str]:
    return {name for (name,) in database.execute("SELECT name FROM sqlite_master")}


def dig(value: object, *keys: str) -> Any:
    """A nested value, or None. No format here is a promised interface, so no shape is trusted."""
    for key in keys:
        if not isinstance(value, dict):
            return None
        value = value.get(key)
    return value


def string(value: object, *keys: str) -> str:
    for key in keys:  # As `dig` does. This runs several times a record, and a call is dear.
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, str) else ""


def objects(value: object, *keys: str) -> list[Record]:
    found = dig(value, *keys)
    return [item for item in found if isinstance(item, dict)] if isinstance(found, list) else []


def texts(content: object) -> list[str]:
    """The text in a message's content: a string, a block, or a list of either."""
    found = []
    for block in content if isinstance(content, list) else [content]:
        text = block.get("text") if isinstance(block, dict) else block
        if text and isinstance(text, str):
            found.append(text)
    return found


def text_of(content: object) -> str:
    return "\n".join(texts(content))
