"""Fits a ranking into a limit and a budget. No memory is ever cut in the middle."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

from cyberbrain.recall.answer import Item
from cyberbrain.recall.hit import Hit, item_of
from cyberbrain.recall.rank.ranker import Ranking
from cyberbrain.recall.sources import OWN
from cyberbrain.text.terms import estimate_tokens


class Selection:
    """The hits that fit. With `bodies`, a module too long to fit may still go in by its summary.

    A hit brings the `steps_before` it if they all fit, since part of a path would mislead.
    """

    def __init__(
        self, limit: int, room: int, steps_before: Callable[[Hit], list[Hit]], *, bodies: bool
    ) -> None:
        self._steps_before = steps_before
        self._limit = limit
        self._room = room
        self._bodies = bodies
        self.whole: dict[str, Hit] = {}
        self.by_summary: dict[str, Hit] = {}
        self._items: dict[str, Item] = {}
        self._paths: list[list[str]] = []

    def add_beyond_budget(self, hits: list[Hit]) -> None:
        """Take these by their summaries, as they have a budget of their own."""
        for hit in hits:
            self._items[hit.id] = item_of(hit)
            self.whole[hit.id] = hit
        self._limit += len(hits)

    def choose(self, ranking: Ranking) -> None:
        always_on = {hit.id for hit in ranking.always}
        others = [hit for hit in ranking.matches if hit.id not in always_on]
        if self._bodies:
            self._fetch_bodies(ranking.always[: self._limit] + others[: self._limit])
        # Always-on memories come first, but leave half to any matches.
        parts = 2 if others else 1
        share = self._room // parts
        share -= self._take(ranking.always, self._limit // parts, share)
        # An always-on memory that also matches competes like any other match.
        self._take(ranking.matches, self._limit, self._room)
        self._take(ranking.always, self._limit, min(share, self._room))

    def in_order(self, hits: list[Hit]) -> list[str]:
        """Return the hits' ids, with each path together at the place of its best member."""
        longest_first = sorted(self._paths, key=len, reverse=True)
        ids: list[str] = []
        for hit in hits:
            ids += (key for path in longest_first if hit.id in path for key in path)
            ids.append(hit.id)
        return list(dict.fromkeys(ids))

    def item(self, hit: Hit) -> Item:
        item = self._items[hit.id]
        if hit.id in self.by_summary:
            return replace(item, body="")
        return item

    def _take(self, hits: list[Hit], limit: int, room: int) -> int:
        """Take each hit that fits, and return the tokens spent."""
        spent = 0
        for hit in hits:
            if len(self.whole) + len(self.by_summary) >= limit:
                break
            if hit.id in self.whole or hit.id in self.by_summary:
                continue
            item = self._items[hit.id] = self._items.get(hit.id) or item_of(hit)
            is_whole = not self._bodies or bool(item.body) or not item.body_tokens
            cost = estimate_tokens(item.text)
            if is_whole and cost <= room - spent:
                self.whole[hit.id] = hit
            else:
                cost = estimate_tokens(replace(item, body="").text)
                if cost > room - spent:
                    continue
                self.by_summary[hit.id] = hit
            spent += cost
            spent += self._take_path(hit, limit, room - spent)
        self._room -= spent
        return spent

    def _take_path(self, last: Hit, limit: int, room: int) -> int:
        """Take and number the steps that lead to a hit, and return the tokens spent."""
        path = [*self._steps_before(last), last]
        taken = self.whole | self.by_summary
        new = [hit for hit in path if hit.id not in taken]
        if len(path) == 1 or len(taken) + len(new) > limit:
            return 0
        if self._bodies:
            self._fetch_bodies([hit for hit in new if hit.id not in self._items])
        paid = sum(estimate_tokens(self.item(hit).text) for hit in path if hit.id in taken)
        items = [self.item(hit) if hit.id in self._items else item_of(hit) for hit in path]
        items = [replace(item, step=number) for number, item in enumerate(items, 1)]
        if _tokens(items) - paid > room:
            items = [item if item.id in taken else replace(item, body="") for item in items]
        if _tokens(items) - paid > room:
            return 0
        self._items |= {item.id: item for item in items}
        self.whole |= {hit.id: hit for hit in new}
        self._paths.append([hit.id for hit in path])
        return _tokens(items) - paid

    def _fetch_bodies(self, hits: list[Hit]) -> None:
        """Fetch the bodies that could fit, in one read for each source."""
        modules = [hit for hit in hits if 0 < hit.memory.body_tokens <= self._room]
        for snapshot in {hit.source.snapshot for hit in modules}:
            own = [hit for hit in modules if hit.source.snapshot is snapshot]
            for hit, whole in zip(own, snapshot.with_bodies([h.memory for h in own]), strict=True):
                self._items[hit.id] = replace(item_of(hit), body=whole.body)


def _tokens(items: list[Item]) -> int:
    return sum(estimate_tokens(item.text) for item in items)


def footer(commits: Mapping[str, str], omitted: int, *, partial: bool) -> str:
    pins = ", ".join(
        sha[:12] if name == OWN else f"{name}={sha[:12]}" for name, sha in commits.items()
    )
    if not omitted:
        return f"(commit {pins})\n"
    count = f"at least {omitted}" if partial else omitted
    return f"(commit {pins}; {count} left out by limit or budget)\n"
