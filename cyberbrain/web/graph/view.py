"""The net: chooses which memories and tags are worth drawing."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from starlette.responses import Response

from cyberbrain.domain.memory import Memory
from cyberbrain.recall.answer import ALWAYS_ON
from cyberbrain.recall.closeness import Closeness
from cyberbrain.recall.memory_search import latest_first
from cyberbrain.text.terms import fold
from cyberbrain.web.graph import picture, steps
from cyberbrain.web.pagination import Page
from cyberbrain.web.request import RequestContext

# More than this no longer reads as a picture.
_MAX_MEMORIES = 60
_MEMORIES_A_PAGE = 30
_MAX_NEIGHBOURS = 14
_MAX_TAGS = 40
_MAX_TAGS_AMONG_MEMORIES = 16
# With fewer tags than this, a picture of tags alone says nothing.
_FEW_TAGS = 5


def show(request: RequestContext) -> Response:
    """Draw all of a small brain. Of a large one, draw its top tags or the part asked for."""
    net = _Net(latest_first(request.brain.list().items))
    number = request.number("page", 1)
    query = request.text("q")
    tag = fold(request.text("tag"))
    shown: dict[str, object] = {"view": "whole", "listed": [], "lit": {}, "page": None}
    if query:
        answer = request.brain.recall(query, any_scope=True, track=False)
        matches = (item for item in answer.items if item.why != ALWAYS_ON)
        lit = {item.id: item.why for item in matches if item.id in net.by_id}
        found = [net.by_id[memory_id] for memory_id in lit]
        drawn = net.memories if net.is_small else found + net.neighbours(found)
        shown.update(view="recall", listed=found, lit=lit, drawing=net.draw(drawn))
    elif request.text("memory"):
        [focus] = request.brain.read(request.text("memory"), track=False).items
        neighbours = net.neighbours([focus])
        drawing = net.draw([focus, *neighbours], centre=focus)
        shown.update(view="memory", focus=focus, listed=neighbours, drawing=drawing)
        shown.update(lit={focus.id: ""})
    elif request.text("steps"):
        page = Page(net.all_steps(), number, _MAX_MEMORIES)
        shown.update(view="steps", page=page, drawing=picture.draw_steps(page.items))
    elif tag:
        page = Page([m for m in net.memories if tag in net.tags_of[m.id]], number, _MEMORIES_A_PAGE)
        drawing = net.draw(page.items, without_tag=tag)
        shown.update(view="tag", page=page, listed=page.items, drawing=drawing)
    elif net.is_small:
        shown.update(drawing=net.draw(net.memories))
    elif len(net.counts) < _FEW_TAGS:
        page = Page(net.memories, number, _MEMORIES_A_PAGE)
        shown.update(view="latest", page=page, drawing=net.draw(page.items))
    else:
        top = dict(net.counts.most_common(_MAX_TAGS))
        shown.update(view="tags", drawing=picture.draw_tags(top, net.tags_of.values()))
    return request.page(
        "net.html",
        total=len(net.memories),
        has_steps=any(memory.provides for memory in net.memories),
        counts=net.counts,
        query=query,
        tag=tag,
        **shown,
    )


class _Net:
    def __init__(self, memories: list[Memory]) -> None:
        self.memories = memories
        self.by_id = {memory.id: memory for memory in memories}
        self.tags_of = {memory.id: [fold(tag) for tag in memory.tags] for memory in memories}
        self.counts = Counter(tag for tags in self.tags_of.values() for tag in tags)
        self.is_small = len(memories) <= _MAX_MEMORIES

    def neighbours(self, seeds: Sequence[Memory]) -> list[Memory]:
        """Return the steps on the seeds' paths, then the memories that are closest to them."""
        on_paths = [step for seed in seeds for step in steps.connected(seed.id, self._links)]
        close = [memory.id for memory in self._closeness.neighbours(seeds)]
        seed_ids = {seed.id for seed in seeds}
        others = [name for name in dict.fromkeys(on_paths + close) if name not in seed_ids]
        return [self.by_id[name] for name in others[:_MAX_NEIGHBOURS]]

    def all_steps(self) -> list[Memory]:
        """Return every step, with those of one path together."""
        found: dict[str, Memory] = {}
        for memory in self.memories:
            if (memory.needs or memory.provides) and memory.id not in found:
                path = steps.connected(memory.id, self._links)
                found.update((step, self.by_id[step]) for step in path)
        return list(found.values())

    def draw(
        self, drawn: Sequence[Memory], *, centre: Memory | None = None, without_tag: str = ""
    ) -> picture.Drawing:
        """Draw memories with the tags that join them, each tied to the one most like it."""
        among = Counter(fold(tag) for memory in drawn for tag in memory.tags)
        del among[without_tag]
        fewest = 1 if len(among) <= _MAX_TAGS_AMONG_MEMORIES // 2 else 2
        commonest = among.most_common(_MAX_TAGS_AMONG_MEMORIES)
        tags = {tag: self.counts[tag] for tag, count in commonest if count >= fewest}
        alike = [
            (memory.id, closest.id)
            for memory in drawn
            for closest in self._closeness.neighbours([memory], drawn)[:1]
        ]
        if centre:
            around = self._closeness.neighbours([centre], drawn)
            alike += ((centre.id, other.id) for other in around)
        return picture.draw(drawn, tags, alike)

    @cached_property
    def _closeness(self) -> Closeness:
        return Closeness(self.memories)

    @cached_property
    def _links(self) -> list[steps.StepLink]:
        return steps.step_links(self.memories)
