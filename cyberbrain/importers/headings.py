"""What headings and labels mean for the rules below them."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cyberbrain.text.terms import words

_FORBIDS = (
    r"\b(?:never|not|don['’]?ts?|avoid|forbidden|prohibited|banned|deprecated|bad|wrong"
    r"|anti-?patterns?|mistakes)\b|不要|禁止|避免|严禁|不得|❌|🚫"
)
_FORBIDDING = re.compile(_FORBIDS, re.IGNORECASE)
_GOVERNING = re.compile(rf"{_FORBIDS}|\b(?:when|if|unless|before|after)\b", re.IGNORECASE)
_BOTH_WAYS = re.compile(r"(?i)\bdo['’]?s?\s*(?:and|&|/)\s*do")
# Words that say whose file it is, or what sort of file, and nothing of its subject.
_ABOUT_THE_FILE = re.compile(
    r"(?i)\b(?:about|me|my|our|the|for|and|personal|global|general|user|project|repo(?:sitory)?"
    r"|ai|agents?|assistant|claude(?: code)?|codex|gemini|cursor|github|copilot|qwen|md|added"
    r"|rules?|instructions?|guide(?:lines)?|guidance|preferences|notes|memory|memories|context"
    r"|config(?:uration)?|settings)\b|关于|我的?|个人|全局|通用|项目|规则|说明|指南|偏好"
)
_DECORATION = re.compile(r"^(?:\d+(?:\.\d+)*[.)、]\s*|[^\w.`(\[\"']+)|[^\w+#`)\]\"'）]+$")


def governs(label: str) -> bool:
    """Whether the items below these words would mean something else without them."""
    return bool(_GOVERNING.search(label)) and not _BOTH_WAYS.search(label)


def governing(headings: Sequence[str]) -> str:
    """The headings from the first that governs, so that `Never: Instead` is not cut to `Never`."""
    for depth, heading in enumerate(headings):
        # A title such as "Read before you start" sets no condition for all its sections.
        is_title = depth == 0 and len(headings) > 1
        if governs(heading) and (not is_title or _FORBIDDING.search(heading)):
            return ": ".join(below.rstrip(":： ") for below in headings[depth:] if below)
    return ""


def is_mere_title(heading: str, project: str) -> bool:
    """Whether it says no more than "My rules" or the project's name."""
    return set(words(_ABOUT_THE_FILE.sub(" ", heading).lower())) <= set(words(project.lower()))


def as_tag(label: str) -> str:
    return _DECORATION.sub("", label[:200]).lower()
