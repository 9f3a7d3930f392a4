"""Makes a picture of memories and tags: labelled shapes with places, and the lines between them."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from itertools import combinations
from typing import Literal, NamedTuple

from cyberbrain.domain.memory import Memory
from cyberbrain.text.terms import fold
from cyberbrain.web.graph import labels, layout, steps

_FONT = 12.5
_LINE_HEIGHT = 16
_CARD_WIDTH = 184
# Room for the dot of its kind, and for a margin.
_CARD_EMS = (_CARD_WIDTH - 28) / _FONT
# Up to this many cards have room for a third line.
_FEW_CARDS = 20
_TAG_EMS = 12
_TIES_A_TAG = 2


class Node(NamedTuple):
    """The card of a `memory`, or else a tag, whose key starts with `#`. `at` is its centre."""

    key: str
    lines: list[str]
    size: complex
    font: float = _FONT
    memory: Memory | None = None
    at: complex = 0


class Line(NamedTuple):
    """It joins a memory to a tag, two that are alike, or a step to the next. Keys name its ends."""

    kind: Literal["tagged", "alike", "step"]
    source: str
    target: str
    label: str = ""
    start: complex = 0
    end: complex = 0


class Drawing(NamedTuple):
    nodes: list[Node]
    lines: list[Line]
    frame: layout.Frame


def draw(
    memories: Sequence[Memory], tags: Mapping[str, int], alike: Iterable[tuple[str, str]]
) -> Drawing:
    """Place memories among their tags, which come with counts, and near those that are alike."""
    lines = _step_lines(steps.step_links(memories))
    lines += (Line("alike", a, b) for a, b in alike)
    for memory in memories:
        lines += (Line("tagged", memory.id, f"#{t}") for t in map(fold, memory.tags) if t in tags)
    cards = _cards(memories)
    return _by_force([*cards[:1], *_hubs(tags, largest=17), *cards[1:]], lines)


def draw_tags(tags: Mapping[str, int], taggings: Iterable[Sequence[str]]) -> Drawing:
    """Join each tag to the few that it most often shares a memory with."""
    together = Counter(
        pair for own in taggings for pair in combinations(sorted(t for t in own if t in tags), 2)
    )
    lines = []
    tied = Counter[str]()
    for (a, b), _count in together.most_common():
        if min(tied[a], tied[b]) < _TIES_A_TAG:
            lines.append(Line("alike", f"#{a}", f"#{b}"))
            tied.update([a, b])
    return _by_force(_hubs(tags, largest=26), lines)


def draw_steps(memories: Sequence[Memory]) -> Drawing:
    """Draw steps as paths that run down the picture."""
    links = steps.step_links(memories)
    paths = []
    placed: set[str] = set()
    for memory in memories:
        if memory.id not in placed:
            path = steps.connected(memory.id, links)
            placed.update(path)
            paths.append(steps.stages(path, links))
    paths.sort(key=len, reverse=True)
    cards = _cards(memories)
    tallest = max((card.size.imag for card in cards), default=0)
    centres = layout.in_stages(paths, complex(_CARD_WIDTH, tallest))
    return _drawing(cards, _step_lines(links), centres)


def _by_force(nodes: list[Node], lines: list[Line]) -> Drawing:
    lines = _one_a_pair(lines)
    ties = [(line.source, line.target) for line in lines]
    return _drawing(nodes, lines, layout.by_force({n.key: n.size for n in nodes}, ties))


def _drawing(nodes: list[Node], lines: list[Line], centres: Mapping[str, complex]) -> Drawing:
    placed = {node.key: node._replace(at=centres[node.key]) for node in nodes}
    drawn = []
    for line in lines:
        source = placed[line.source]
        target = placed[line.target]
        start = layout.border_towards(source.at, source.size, target.at)
        end = layout.border_towards(target.at, target.size, source.at)
        drawn.append(line._replace(start=start, end=end))
    frame = layout.frame_of([(node.at, node.size) for node in placed.values()])
    return Drawing(list(placed.values()), drawn, frame)


def _one_a_pair(lines: Collection[Line]) -> list[Line]:
    first: dict[frozenset[str], Line] = {}
    for line in lines:
        first.setdefault(frozenset([line.source, line.target]), line)
    return list(first.values())


def _step_lines(links: Iterable[steps.StepLink]) -> list[Line]:
    return [
        Line("step", link.before, link.after, labels.wrap(link.label, _TAG_EMS, 1)[0])
        for link in links
    ]


def _cards(memories: Sequence[Memory]) -> list[Node]:
    most_lines = 3 if len(memories) <= _FEW_CARDS else 2
    cards = []
    for memory in memories:
        lines = labels.wrap(memory.summary, _CARD_EMS, most_lines)
        size = complex(_CARD_WIDTH, _LINE_HEIGHT * len(lines) + 12)
        cards.append(Node(memory.id, lines, size, memory=memory))
    return cards


def _hubs(tags: Mapping[str, int], largest: float) -> list[Node]:
    most = max([*tags.values(), 6])
    hubs = []
    for tag, count in tags.items():
        lines = labels.wrap(tag, _TAG_EMS, 1)
        font = _FONT + (largest - _FONT) * math.sqrt(count / most)
        width = labels.ems(lines[0]) * 1.08 + 0.5 * len(str(count)) + 1.9
        hubs.append(Node(f"#{tag}", lines, complex(width * font, 1.9 * font), font))
    return hubs
