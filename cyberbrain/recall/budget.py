"""Fits a ranking into a limit and a budget. No memory is ever cut in the middle."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

from cyberbrain.domain.origin import heading_of
from cyberbrain.recall.answer import Item
from cyberbrain.recall.hit import Hit
from cyberbrain.recall.rank.ranker import Ranking
from cyberbrain.recall.sources import OWN
from cyberbrain.text.terms import estimate_tokens


class Selection:
    """The hits that fit. With `bodies`, a module too long to fit may still go in by its summary."""

    def __init__(self, limit: int, room: int, *, bodies: bool) -> None:
        self._limit = limit
        self._room = room
        self._bodies = bodies
        self.whole: dict[str, Hit] = {}
        self.by_summary: dict[str, Hit] = {}
        self._items: dict[str, Item] = {}

    def choose(self, ranking: Ranking) -> None:
        always_on = {hit.id for hit in ranking.always}
        others = [hit for hit in ranking.matches if hit.id not in always_on]
        if self._bodies:
            self._fetch_bodies(ranking.always[: self._limit] + others[: self._limit])
        share = self._room // 2 if others else self._room
        share -= self._take(ranking.always, self._limit // 2 if others else self._limit, share)
        # An always-on memory that also matches competes like any other match.
        self._take(ranking.matches, self._limit, self._room)
        self._take(ranking.always, self._limit, min(share, self._room))

    def item(self, hit: Hit) -> Item:
        item = self._items.get(hit.id) or _item(hit)
        return item if hit.id in self.whole or not item.body else replace(item, body="")

    def _take(self, hits: list[Hit], limit: int, room: int) -> int:
        spent = 0
        for hit in hits:
            if len(self.whole) + len(self.by_summary) >= limit:
                break
            if hit.id in self.whole or hit.id in self.by_summary:
                continue
            item = self._items[hit.id] = self._items.get(hit.id) or _item(hit)
            is_whole = not self._bodies or bool(item.body) or not item.body_tokens
            if is_whole and (cost := estimate_tokens(item.text)) <= room - spent:
                self.whole[hit.id] = hit
            elif (cost := estimate_tokens(replace(item, body="").text)) <= room - spent:
                self.by_summary[hit.id] = hit
            else:
                continue
            spent += cost
        self._room -= spent
        return spent

    def _fetch_bodies(self, hits: list[Hit]) -> None:
        """One read a source, of the bodies that could fit."""
        modules = [hit for hit in hits if 0 < hit.memory.body_tokens <= self._room]
        for snapshot in {hit.source.snapshot for hit in modules}:
            own = [hit for hit in modules if hit.source.snapshot is snapshot]
            for hit, whole in zip(own, snapshot.with_bodies([h.memory for h in own]), strict=True):
                self._items[hit.id] = replace(_item(hit), body=whole.body)


def footer(commits: Mapping[str, str], omitted: int, *, partial: bool) -> str:
    pins = ", ".join(
        sha[:12] if name == OWN else f"{name}={sha[:12]}" for name, sha in commits.items()
    )
    left_out = f"; {'at least ' * partial}{omitted} left out by limit or budget" if omitted else ""
    return f"(commit {pins}{left_out})\n"


def _item(hit: Hit) -> Item:
    memory = hit.memory
    return Item(
        id=hit.id,
        summary=memory.summary,
        kind=memory.kind,
        tags=memory.tags,
        score=round(hit.score, 3),
        why=hit.why,
        version=memory.version,
        brain=hit.source.name,
        origin=memory.origin,
        body_tokens=memory.body_tokens,
        heading=heading_of(memory),
    )
