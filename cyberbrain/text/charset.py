"""Turns a file's bytes into text, and back."""

from __future__ import annotations

from contextlib import suppress

from cyberbrain import log
from cyberbrain.errors import InputError

# What editors save in. Offered every encoding, chardet takes short texts for DOS or Mac ones.
_ENCODINGS = (
    *("ascii", "utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1250", "cp1251", "cp1252", "cp1254"),
    *("gb18030", "big5", "cp932", "euc-jp", "cp949"),
)
# Even one word that chardet reads rightly scores above this; damaged Chinese UTF-8, mostly below.
_MIN_CONFIDENCE = 0.005


def detect_encoding(data: bytes) -> str:
    """The name of the codec that chardet finds for a person's file."""
    import chardet

    sample = data
    if b"\0" not in data:  # UTF-16 has them, and cannot be split into lines as bytes.
        # ASCII lines read alike in all the others, and would outvote a few words of Chinese.
        sample = b"\n".join(line for line in data.splitlines() if not line.isascii())
    found = chardet.detect(
        sample,
        max_bytes=len(sample) + 1,
        include_encodings=_ENCODINGS,
        no_match_encoding="utf-8",
        compat_names=False,
    )
    if found["confidence"] < _MIN_CONFIDENCE:
        raise _not_text()
    # chardet names no encoding for a text with colour codes, or one that starts like a picture.
    return found["encoding"] or "utf-8"


def decode(data: bytes) -> str:
    """The text of a person's file, with no byte-order mark. Raises `InputError` if it has none."""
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
        return text.encode("utf-8-sig" if original.startswith(b"\xef\xbb\xbf") else "utf-8")
    with suppress(UnicodeError, InputError):
        data = text.encode(detect_encoding(original))
        if decode_expecting_utf8(data) == text:
            return data
    log.debug(__name__, "a stored file is rewritten as UTF-8")
    return text.encode()


def _is_utf8(data: bytes) -> bool:
    try:
        return "\0" not in data.decode()
    except UnicodeError:
        return False


def _not_text() -> InputError:
    return InputError("it is not text, or its encoding cannot be told; save it as UTF-8")
