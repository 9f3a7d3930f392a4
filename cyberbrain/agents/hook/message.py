"""The text that a hook injects. It states facts: hosts distrust context that gives orders."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import accumulate

from cyberbrain.recall.answer import Item
from cyberbrain.recall.sources import OWN
from cyberbrain.text.display import one_line, plural, shorten
from cyberbrain.text.markers import WRAPPER

# With the lines around them, under the lowest cap of any host: 2,500 tokens of about 4 bytes.
_MAX_ITEM_BYTES = 7000
_MAX_NOTICE_LENGTH = 400
_LEAD = "Notes that the user approved earlier. One may be out of date; their request comes first."
_BODIES = "The `read` tool of CyberBrain, or `cyberbrain read ID`, gives a note's body."


def within_cap(items: Sequence[Item]) -> list[Item]:
    """The best items that every host takes whole."""
    sizes = accumulate(len(_inert(item.text).encode(errors="replace")) for item in items)
    return [item for item, size in zip(items, sizes, strict=True) if size <= _MAX_ITEM_BYTES]


def briefing(items: Sequence[Item], notices: Sequence[str] = ()) -> str:
    """Marked text for the model, or nothing. A notice on its own takes one line."""
    lines = []
    for brain in sorted({item.brain for item in items}, key=lambda name: (name != OWN, name)):
        lines.append(_LEAD if brain == OWN else f"Notes from the shared brain {brain}:")
        lines += [item.text.rstrip() for item in items if item.brain == brain]
    if any(item.body_tokens for item in items):
        lines.append(_BODIES)
    lines += [shorten(one_line(notice), _MAX_NOTICE_LENGTH) for notice in notices]
    text, edge = _inert("\n".join(lines)), "\n" if len(lines) > 1 or items else ""
    return f"<{WRAPPER}>{edge}{text}{edge}</{WRAPPER}>" if lines else ""


def waiting_notice(count: int) -> str:
    return (
        f"CyberBrain has {plural(count, 'candidate')} for the user to see in `cyberbrain review`."
    )


def _inert(text: str) -> str:
    return re.sub(rf"(?i)<(?=[\s/]*{WRAPPER})", "&lt;", text)
