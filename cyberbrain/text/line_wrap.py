"""Undoes line wrapping."""

import re

_WIDE = "[\u3001-\u30ff\u3400-\u9fff\uff01-\uff60]"
_WRAP = rf"(?<={_WIDE})[ \t]*\n[ \t]*(?={_WIDE})|(?<=[，。、；：！？])\n[ \t]*"


def unwrapped(text: str) -> str:
    """Chinese has no spaces, so none may take the place of a line break in it."""
    return text if text.isascii() else re.sub(_WRAP, "", text)
