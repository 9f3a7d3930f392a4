"""Makes a picture of memories and tags: shapes with places, and the lines between them."""

from __future__ import annotations

import math
import unicodedata
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from cyberbrain.domain.memory import Memory
from cyberbrain.text.display import one_line, shorten
from cyberbrain.text.terms import fold
from cyberbrain.web.graph.layout import Canvas, spread

_DOT = 22
_LABEL_SIZE = 12
_LABEL_EMS = 14
_MAX_LABELLED = 20
_TIES_A_TAG = 2


class Node(NamedTuple):
    """A tag, or the dot of a `memory`. `at` is its centre, and `size` that of its label."""

    key: str
    label: str
    at: complex
    lit: bool
    width: float = 0
    size: float = _LABEL_SIZE
    memory: Memory | None = None


class Drawing(NamedTuple):
    """`frame` is the left, top, width and height of what is drawn."""

    tags: list[Node]
    memories: list[Node]
    lines: list[tuple[Node, Node]]
    frame: tuple[int, int, int, int]


def draw(
    memories: Sequence[Memory],
    tags: Mapping[str, int],
    taggings: Sequence[Sequence[str]],
    *,
    lit: Collection[str],
    chosen_tag: str,
) -> Drawing:
    """Place each memory among its tags. With no memories, join the tags that go together.

    `tags` have their counts, and `taggings` are the tags of every memory in the brain.
    """
    own = {m.id: [tag for tag in map(fold, m.tags) if tag in tags] for m in memories}
    ties = _tag_pairs(list(own.values()) or taggings, tags)
    lit_tags = {chosen_tag, *(tag for memory_id in lit for tag in own[memory_id])}
    canvas = Canvas()
    most = max(tags.values(), default=1)
    targets = spread(list(tags), ties, crowd=len(tags) + len(memories))
    hubs: dict[str, Node] = {}
    for tag, count in tags.items():
        label = _clipped(tag)
        size = 12 + 6 * math.sqrt(count / max(most, 6))
        width = (_ems(label) + 1.8) * size
        at = canvas.place(targets[tag], width + 10, size * 2 + 10)
        hubs[tag] = Node(tag, label, at, tag in lit_tags, width, size)
    dots = []
    for memory in sorted(memories, key=lambda m: (m.id not in lit, -len(own[m.id]))):
        label = ""
        drop = 0
        if memory.id in lit or len(memories) <= _MAX_LABELLED:
            label = _clipped(memory.summary)
            # A label hangs below its dot, so the dot is above the middle of their box.
            drop = _LABEL_SIZE
        around = [hubs[tag].at for tag in own[memory.id]]
        target = sum(around) / len(around) if around else canvas.outskirts
        width = max(_DOT, _ems(label) * _LABEL_SIZE + 8)
        at = canvas.place(target, width, _DOT + 2 * drop) - drop * 1j
        dots.append(Node(memory.id, label, at, memory.id in lit, memory=memory))
    lines = [(dot, hubs[tag]) for dot in dots for tag in own[dot.key]]
    if not memories:
        lines = [(hubs[a], hubs[b]) for a, b in ties]
    return Drawing(list(hubs.values()), dots, lines, canvas.frame)


def _tag_pairs(taggings: Sequence[Sequence[str]], tags: Collection[str]) -> list[tuple[str, str]]:
    """Pair each tag with the few that it most often shares a memory with."""
    together = Counter(
        pair for own in taggings for pair in combinations(sorted(t for t in own if t in tags), 2)
    )
    ties = []
    tied = Counter[str]()
    for pair, _ in together.most_common():
        if min(tied[tag] for tag in pair) < _TIES_A_TAG:
            ties.append(pair)
            tied.update(pair)
    return ties


def _clipped(text: str) -> str:
    text = one_line(text)
    length = min(len(text), 2 * _LABEL_EMS)
    while _ems(shorten(text, length)) > _LABEL_EMS:
        length -= 1
    return shorten(text, length)


def _ems(text: str) -> float:
    """Estimate the width of text, as only the browser knows its font."""
    return sum(1 if unicodedata.east_asian_width(char) in "WF" else 0.56 for char in text)
