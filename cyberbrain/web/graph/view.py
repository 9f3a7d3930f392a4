"""The net: chooses which memories and tags are worth drawing."""

from __future__ import annotations

from collections import Counter

from starlette.responses import Response

from cyberbrain.domain.memory import Memory
from cyberbrain.recall.memory_search import neighbours
from cyberbrain.text.terms import fold
from cyberbrain.web.graph.picture import draw
from cyberbrain.web.request import RequestContext

# More than this no longer reads as a picture.
_MAX_MEMORIES = 120
_MAX_OF_A_TAG = 48
_MAX_NEIGHBOURS = 18
_MAX_TAGS = 40


def show(request: RequestContext) -> Response:
    """Draw all of a small brain. Of a large one, draw its top tags or the part asked for."""
    everything = request.brain.list().items
    tags_of = {memory.id: [fold(tag) for tag in memory.tags] for memory in everything}
    counts = Counter(tag for tags in tags_of.values() for tag in tags)
    query = request.text("q")
    tag = fold(request.text("tag"))
    focus = None
    small = len(everything) <= _MAX_MEMORIES
    lit: dict[str, str] = {}
    if query:
        answer = request.brain.recall(query, any_scope=True, track=False)
        lit = {item.id: item.why for item in answer.items if item.id in tags_of}
        by_id = {memory.id: memory for memory in everything}
        listed = [by_id[memory_id] for memory_id in lit]
        drawn = everything
        if not small:
            drawn = listed + neighbours(listed, everything, counts)[:_MAX_NEIGHBOURS]
    elif request.text("memory"):
        focus = request.brain.read(request.text("memory"), track=False).items[0]
        lit = {focus.id: ""}
        listed = neighbours([focus], everything, counts)[:_MAX_NEIGHBOURS]
        drawn = [focus, *listed]
    elif tag:
        drawn = listed = [m for m in everything if tag in tags_of[m.id]][:_MAX_OF_A_TAG]
    else:
        drawn = everything if small else []
        listed = []
    tags = _tags_to_draw(drawn, counts, [memory for memory in drawn if memory.id in lit])
    return request.page(
        "net.html",
        drawing=draw(drawn, tags, list(tags_of.values()), lit=lit.keys(), chosen_tag=tag),
        total=len(everything),
        counts=counts,
        listed=listed,
        lit=lit,
        query=query,
        focus=focus,
        tag=tag,
    )


def _tags_to_draw(drawn: list[Memory], counts: Counter[str], lit: list[Memory]) -> dict[str, int]:
    """Choose the tags of lit memories, then the commonest drawn, with their whole counts."""
    among = counts
    if drawn:
        among = Counter(fold(tag) for memory in drawn for tag in memory.tags)
    first = (fold(tag) for memory in lit for tag in memory.tags)
    chosen = list(dict.fromkeys([*first, *(tag for tag, _ in among.most_common(_MAX_TAGS))]))
    # In an order that no recall changes, so that the picture keeps its shape.
    return {tag: counts[tag] for tag in sorted(chosen[:_MAX_TAGS], key=lambda t: (-counts[t], t))}
