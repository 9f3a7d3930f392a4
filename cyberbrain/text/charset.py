"""Turns a file's bytes into text, and back."""

from __future__ import annotations

import re
from codecs import BOM_UTF8
from contextlib import suppress

from cyberbrain import log
from cyberbrain.errors import InputError

# What editors save in. Offered every encoding, chardet takes short texts for DOS or Mac ones.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1254"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
)
# Accents come within Latin words, while other scripts give runs of high bytes. In Big5 and
# Shift-JIS every second byte of a run may be ASCII.
_HIGH_BYTE_RUN = rb"(?<![a-z])[\x80-\xff]{2}|(?:[\x80-\xff]\S){3}"


def detect_encoding(data: bytes) -> str:
    """The name of the codec that chardet finds for a person's file."""
    import chardet

    sample = _sample_of(data)
    found = chardet.detect(
        sample,
        max_bytes=len(sample) + 1,
        include_encodings=_ENCODINGS,
        no_match_encoding="utf-8",
        compat_names=False,
    )
    # chardet names no encoding for a text with colour codes, or one that starts like a picture.
    return found["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    """The text of a person's file, with no byte-order mark. Raises `InputError` if it has none."""
    if _is_damaged_utf8(data):
        raise _not_text()
    try:
        text = data.decode(detect_encoding(data))
    except UnicodeError:
        raise _not_text() from None  # The cause holds the file's bytes.
    if "\0" in text:
        raise _not_text()
    return text.lstrip("\ufeff")


def decode_utf8(data: bytes) -> str:
    """The text of a file that only CyberBrain writes."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeError:
        raise _not_text() from None


def decode_expecting_utf8(data: bytes) -> str:
    """The text of a file that we wrote and a person may have saved since, such as a memory.

    chardet is loaded only if it is no longer UTF-8, which keeps it off the warm path.
    """
    if _is_utf8(data):
        return data.decode().lstrip("\ufeff")
    log.debug(__name__, "a stored file is not UTF-8")
    return decode(data)


def guessed_encoding(data: bytes) -> str | None:
    """The encoding of a file that is not Unicode, and so can be misread. Otherwise None."""
    if _is_utf8(data):
        return None
    encoding = detect_encoding(data)
    if encoding.startswith("utf"):
        return None
    return encoding


def encode_like(text: str, original: bytes) -> bytes:
    """Encode as the stored file `original` was; as UTF-8 if that would not read back the same."""
    if _is_utf8(original):
        mark = BOM_UTF8 if original.startswith(BOM_UTF8) else b""
        return mark + text.encode()
    with suppress(UnicodeError, InputError):
        data = text.encode(detect_encoding(original))
        if decode_expecting_utf8(data) == text:
            return data
    log.debug(__name__, "a stored file is rewritten as UTF-8")
    return text.encode()


def _sample_of(data: bytes) -> bytes:
    """Leave out the English, which reads alike in every code page and would outvote the rest."""
    if b"\0" in data:
        return data  # UTF-16 cannot be split as bytes.
    # An accent is judged by the words around it, but a few Chinese words are best judged alone.
    pieces = data.split() if re.search(_HIGH_BYTE_RUN, data) else data.splitlines()
    return b" ".join(piece for piece in pieces if not piece.isascii())


def _is_utf8(data: bytes) -> bool:
    try:
        return "\0" not in data.decode()
    except UnicodeError:
        return False


def _is_damaged_utf8(data: bytes) -> bool:
    """Whether it is UTF-8 but for a stray byte or two. chardet would read it as a code page."""
    if _is_utf8(data) or b"\0" in data:
        return False
    non_ascii = [char for char in data.decode(errors="replace") if not char.isascii()]
    return non_ascii.count("\ufffd") < len(non_ascii) / 3


def _not_text() -> InputError:
    return InputError("it is not text, or its encoding cannot be told; save it as UTF-8")
