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
_WIDE_WORD = re.compile(r"([^\0-\x7f])(?!\1)[^\0-\x7f]{2}")
# The first wins a tie, if it has this many characters to go by: Korean always reads as everyday
# GBK and EUC-JP as Big5, but the reverse holds only for a few words.
_EAST_ASIAN = {"euc-kr": 16, "gb18030": 1, "euc-jp": 10, "cp950": 1, "cp932": 1}
# Each standard keeps its frequent characters in one range of codes.
_EVERYDAY = {
    "gb2312": (b"\xb0\xa1", b"\xd7\xf9"),
    "cp950": (b"\xa4\x40", b"\xc6\x7e"),
    "cp932": (b"\x81\x40", b"\x98\x72"),
    "euc-jp": (b"\xa1\xa1", b"\xcf\xd3"),
    "euc-kr": (b"\xb0\xa1", b"\xc8\xfe"),
}
_SURE, _LIKELY = 0.9, 0.6
_FEW = 8  # Fewer characters than this may all be rare ones.


def decode(data: bytes) -> str:
    """Decode Unicode, Windows-1252 or an East Asian encoding, dropping any byte-order mark.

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
    raise InputError("it is not text, or its encoding cannot be told; save it as UTF-8")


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
    is_western = sum(runs) <= 3 * accents
    readings = {encoding: _wide_characters(data, encoding) for encoding in _EAST_ASIAN}
    best = max(readings, key=lambda encoding: _plausibility(readings[encoding], encoding))
    share = _plausibility(readings[best], best)
    if is_western or max(runs) <= 3:
        # In Big5 and Shift-JIS a character's second byte may be ASCII, which also gives short runs.
        if share >= _SURE and _WIDE_WORD.search(data.decode(best, "ignore")):
            return [best]
        return ["cp1252"] if is_western else ["gb2312", "cp1252"]
    return [best] if share >= _LIKELY or len(readings[best]) < _FEW else []


def _wide_characters(data: bytes, encoding: str) -> set[str]:
    """Empty if it is not in this encoding. The data may end in the middle of a character."""
    with suppress(UnicodeDecodeError):
        text = codecs.getincrementaldecoder(encoding)().decode(data)
        return {char for char in set(text) if not char.isascii()}
    return set()


def _plausibility(characters: set[str], encoding: str) -> float:
    """The share that are in everyday use. The same bytes often decode in several encodings."""
    if len(characters) < _EAST_ASIAN[encoding]:
        return 0
    return sum(_is_everyday(char, encoding) for char in characters) / len(characters)


def _is_everyday(char: str, encoding: str) -> bool:
    if not char.isalpha():
        return char.isprintable()
    # GBK also has the traditional characters.
    for table in ("gb2312", "cp950") if encoding == "gb18030" else (encoding,):
        low, high = _EVERYDAY[table]
        if low <= char.encode(table, "ignore") <= high:
            return True
    return False
