"""Reads text files in the encodings that people really save them in."""

from __future__ import annotations

import codecs
import re
from contextlib import suppress

from cyberbrain.errors import InputError

# UTF-32 comes first, as its little-endian mark starts with UTF-16's.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_TWO_ACCENTS = re.compile(rb"(?<=[a-z])[\xc0-\xff]{2}(?=[a-z])")
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")


def decode(data: bytes) -> str:
    """Decode UTF-8, UTF-16, UTF-32, GBK or Windows-1252, dropping any byte-order mark.

    Raises `InputError` for anything else, rather than return garbled text.
    """
    return _decode(data)[0].lstrip("\ufeff")


def encode_like(text: str, original: bytes) -> bytes:
    """Encode as `original` was, mark included; as UTF-8 if that would not read back the same."""
    before, encoding = _decode(original)
    mark = "\ufeff" if before.startswith("\ufeff") else ""
    with suppress(UnicodeEncodeError, InputError):
        if decode(data := (mark + text).encode(encoding)) == text:
            return data
    return text.encode()


def _decode(data: bytes) -> tuple[str, str]:
    for encoding in _likely_encodings(data):
        with suppress(UnicodeDecodeError):
            if "\0" not in (text := data.decode(encoding)):
                return text, encoding
    raise InputError("it is not text in UTF-8, UTF-16, GBK or Windows-1252; save it as UTF-8")


def _likely_encodings(data: bytes) -> list[str]:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return [encoding]
    if b"\0" in data:
        even, odd = data[::2].count(0), data[1::2].count(0)
        # One stray NUL does not make a file UTF-16; its spaces and line ends would give many.
        if max(even, odd) > max(4 * min(even, odd), len(data) / 20, 1):
            return ["utf-16-be" if even > odd else "utf-16-le"]
        return []
    try:
        data.decode("utf-8")
    except UnicodeDecodeError:
        return _legacy_encodings(data[:1_000_000])
    return ["utf-8"]


def _legacy_encodings(data: bytes) -> list[str]:
    wide = [char for char in data.decode("utf-8", "replace") if not char.isascii()]
    if wide.count("\ufffd") * 3 < len(wide):
        return []  # Damaged UTF-8, which any other encoding would garble.
    # Accents come in ones and twos among ASCII letters; Chinese takes two high bytes a character.
    runs = [len(run) for run in _HIGH_RUN.findall(data)]
    accents = runs.count(1) + 2 * len(_TWO_ACCENTS.findall(data))
    if sum(runs) <= 3 * accents:
        return ["cp1252"]
    return ["gb18030"] if max(runs) > 3 else ["gb2312", "cp1252"]
