"""The words and marks that show a text to be a procedure."""

from __future__ import annotations

import re
from collections.abc import Iterable

_STEP = re.compile(r"(?i)\W*(?:(?:step|phase|stage|步骤)\s*[\d一二三四五六七八九]|第.{1,3}步)")
_IN_SEQUENCE = re.compile(
    r"(?i:first(?:ly)?|second(?:ly)?|then|next(?-i:(?! [A-Z0-9]))|finally|after that|lastly)"
    r"\b(?![.-]\w)"
    r"|首先|其次|然后|接着|最后"
)
_PROCEDURE = re.compile(
    r"(?i)\b(?:steps?|procedure|runbook|playbook|how to|in (?:this )?order)\b|步骤|流程|依次"
)


def names_procedure(text: str) -> bool:
    return _PROCEDURE.search(text) is not None


def is_numbered_step(text: str) -> bool:
    return _STEP.match(text) is not None


def is_step(text: str) -> bool:
    """Whether it starts like "Step 2" or "Then"."""
    return is_numbered_step(text) or _IN_SEQUENCE.match(text) is not None


def are_steps(texts: Iterable[str]) -> bool:
    return sum(map(is_step, texts)) > 1
