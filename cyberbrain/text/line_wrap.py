"""Undoes line wrapping."""

import re

_WIDE = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]"
_WRAP = rf"(?<={_WIDE})[ \t]*\n[ \t]*(?={_WIDE})|(?<=[，。、；：！？])\n[ \t]*"


def unwrapped(text: str) -> str:
    """Remove the line breaks within Chinese or Japanese, which must not become spaces."""
    if text.isascii():
        return text
    return re.sub(_WRAP, "", text)
