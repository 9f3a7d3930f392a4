"""Finding, reading and changing memories."""

from __future__ import annotations

from collections.abc import Callable

from starlette.responses import Response

from cyberbrain.brain import Brain
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import ConflictError, CyberBrainError, InputError, RefusedError
from cyberbrain.recall.usage import Use
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.text.terms import fold
from cyberbrain.web.forms import changed_fields
from cyberbrain.web.pagination import Page
from cyberbrain.web.request import Visit
from cyberbrain.web.session import Notice

_FILTERS = ("q", "kind", "tag", "source", "status", "project", "only", "order")
_MAX_RECALLED = 200
_ONLY: dict[str, Callable[[Memory, Use], bool]] = {
    "always": lambda memory, _: memory.always,
    "faded": lambda _, use: use.faded,
    "unused": lambda memory, use: not use.uses and not is_mounted(memory.id),
}


def is_mounted(memory_id: str) -> bool:
    return ":" in memory_id


def browse(visit: Visit) -> Response:
    chosen = {name: visit.text(name) for name in _FILTERS}
    found = visit.brain.list(
        kind=chosen["kind"] or None,
        tags=[chosen["tag"]] if chosen["tag"] else [],
        source=chosen["source"] or None,
        status=None if chosen["status"] == "any" else chosen["status"] or "active",
        project=chosen["project"] or None,
    ).items
    usage, unused = visit.brain.usage(), Use()
    if keep := _ONLY.get(chosen["only"]):
        found = [memory for memory in found if keep(memory, usage.get(memory.id, unused))]
    found.sort(key=lambda memory: memory.updated or "", reverse=True)
    if chosen["q"]:
        found = _matching(visit.brain, chosen["q"], found)
    if chosen["order"] == "uses":
        found.sort(key=lambda memory: -usage.get(memory.id, unused).uses)
    page = Page(found, visit.number("page", 1))
    return visit.page(
        "memories.html", page=page, chosen=chosen, usage=usage, tags=visit.brain.tags(14)
    )


def show(visit: Visit, error: CyberBrainError | None = None) -> Response:
    memory = visit.brain.read(visit.path["id"], track=False).items[0]
    mounted = is_mounted(memory.id)
    return visit.page(
        "memory.html",
        error,
        memory=memory,
        mount=memory.id.partition(":")[0] if mounted else "",
        use=visit.brain.usage([memory.id]).get(memory.id, Use()),
        entries=[] if mounted else visit.brain.log(memory.id).entries,
    )


def edit(visit: Visit) -> Response:
    if not (fields := changed_fields(visit.given)):
        return visit.done(Notice("Nothing was changed."), "memories", visit.path["id"])
    return _change(visit, "Saved.", lambda **how: visit.brain.edit(**how, **fields))


def retire(visit: Visit) -> Response:
    return _change(visit, "Retired. Agents are no longer given it.", visit.brain.retire)


def _change(visit: Visit, said: str, change: Callable[..., Proposal]) -> Response:
    memory_id, base = visit.path["id"], visit.text("base") or None
    if is_mounted(memory_id):
        mount = memory_id.partition(":")[0]
        raise RefusedError(f"A mount is read-only here. Run `cyberbrain ui --brain {mount}`.")
    try:
        made = change(memory_id=memory_id, base=base, reason=visit.text("reason"), via="web")
    except (ConflictError, InputError, RefusedError) as error:
        return show(visit, error)
    notice = Notice(said, made.commit) if made.changed else Notice("Nothing was changed.")
    return visit.done(notice, "memories", memory_id)


def _matching(brain: Brain, query: str, memories: list[Memory]) -> list[Memory]:
    """Those that hold the very words, then what else a recall finds; its ranking orders both.

    A recall alone would miss ids, parts of words, and memories that are retired or expired.
    """
    answer = brain.recall(query, any_scope=True, limit=_MAX_RECALLED, budget=10**6, track=False)
    recalled = (item.id for item in answer.items if item.score)
    rank = {memory_id: number for number, memory_id in enumerate(recalled)}
    words = fold(query).split()

    def holds_words(memory: Memory) -> bool:
        text = fold(" ".join([memory.id, memory.summary, *memory.tags, *memory.triggers]))
        return all(word in text for word in words)

    literal = {memory.id for memory in memories if holds_words(memory)}
    found = (memory for memory in memories if memory.id in literal or memory.id in rank)
    return sorted(found, key=lambda m: (m.id not in literal, rank.get(m.id, len(rank))))
