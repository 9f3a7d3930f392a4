"""Regroups a message's sentences, so that each rule keeps the words that it depends on."""

from __future__ import annotations

import re
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from cyberbrain.corrections.prose import Line
from cyberbrain.corrections.summary import depends_on_last, lesson, points_back, stands_alone, tells

_NEXT_TASK = re.compile(r"(?i)(?:now|then|next|anyway)\b(?!\.)|现在|然后|接下来")
_POINTS_DOWN = re.compile(r"(?i)\b(?:these|following|below)\b|[以如]下|下面|这些")


class Statement(NamedTuple):
    """A sentence with its exceptions, or an item of a list with the lines that introduce that."""

    sentences: list[str]
    lead_ins: list[str]


def statements(lines: Sequence[Line]) -> list[Statement]:
    found: list[Statement] = []
    above: list[tuple[str, int]] = []  # Each lead-in, and the depth of its items.
    for line, following in zip_longest(lines, lines[1:]):
        opens = following and _introduces(line, following)
        # In a list with no bullets, only the next lead-in or task ends the last one's reach.
        moves_on = opens or _NEXT_TASK.match(line.sentences[0])
        while above and (line.depth < above[-1][1] or (moves_on and not above[-1][1])):
            above.pop()
        lead_ins = [text for text, _ in above]
        for number, sentence in enumerate(line.sentences):
            is_attached = depends_on_last(sentence) or (number and line.depth)
            if is_attached and found and found[-1].lead_ins == lead_ins:
                found[-1].sentences.append(sentence)
            else:
                found.append(Statement([sentence], lead_ins))
        if following and opens and following.depth >= line.depth:
            above.append((" ".join(found.pop().sentences), following.depth))
    return found


def whole_lesson(said: Sequence[Statement], number: int) -> str:
    """Return one statement's text. One that is only a scolding borrows from a neighbour."""
    own = said[number]
    text = lesson(*own)
    if stands_alone(text):
        return text
    later = (lesson(*one) for one in said[number + 1 :])
    follower = next(filter(stands_alone, later), None)
    is_empty = not tells(text)
    if number and (points_back(text) or (is_empty and not follower)):
        previous = said[number - 1]
        if stands_alone(lesson(*previous)):
            return lesson(previous.sentences + own.sentences, previous.lead_ins)
    return follower if follower and is_empty else text


def _introduces(line: Line, following: Line) -> bool:
    last = line.sentences[-1]
    has_bullets = following.depth > line.depth
    if last.endswith((":", "：")):
        # After "like this:" came code, which is not among the lines.
        return has_bullets or not (points_back(last) or _NEXT_TASK.match(following.sentences[0]))
    return has_bullets and bool(_POINTS_DOWN.search(last))
