"""Says why memories were not served for a task, and what would bring each up."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

from cyberbrain.catalog.index import Entry
from cyberbrain.catalog.rows import dump_row, row_of
from cyberbrain.catalog.search_keys import scope_text, search_keys
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import Entrance, NextStep, NotFoundError, advise
from cyberbrain.recall.answer import Answer, Miss, MissReason
from cyberbrain.recall.hit import Hit
from cyberbrain.recall.rank import bm25
from cyberbrain.recall.rank.ranker import RIVALS, find_candidates, rank, unique
from cyberbrain.recall.rank.relevance import relevance
from cyberbrain.recall.request import MAX_UNASKED, Request
from cyberbrain.recall.sources import Source, Sources

_MOST_SHOWN = 8
# Below this a memory shares a stray word at most, and is no near miss.
_FAINTEST = 0.01


def with_misses(
    answer: Answer,
    sources: Sources,
    request: Request,
    pending: Mapping[str, Memory],
    entrance: Entrance,
) -> Answer:
    """Return the answer with `missed` filled. `pending` has what each candidate would store."""
    explainer = _Explainer(sources, request, pending, entrance)
    served = {item.id for item in answer.items}
    if request.explained_id:
        hits = [explainer.named(request.explained_id)]
    else:
        hits = explainer.near_misses()
    missed = [explainer.miss(hit) for hit in hits if hit.id not in served]
    reworded = {name for source in answer.changed_sources for name in source.ids}
    missed = [
        replace(miss, reason="reworded", advice=answer.note) if miss.id in reworded else miss
        for miss in missed
    ]
    return replace(answer, missed=missed[:_MOST_SHOWN])


class _Explainer:
    """Scores memories that routing never sees, as if each had competed with those that it does."""

    def __init__(
        self, sources: Sources, request: Request, pending: Mapping[str, Memory], entrance: Entrance
    ) -> None:
        self._sources = sources
        self._request = request
        self._entrance = entrance
        self._found = find_candidates(sources.available, request)
        ranking = rank(sources.available, request)
        self._passed = ranking.always + ranking.matches
        own = sources.available[0]
        self._pending = {_hit(own, memory): name for name, memory in pending.items()}

    def near_misses(self) -> list[Hit]:
        """Return what passed the bar, then the other memories by relevance."""
        others = [*self._pending, *self._retired(), *self._found.out_of_scope]
        others += self._found.by_cue[:RIVALS] + self._found.by_text[:RIVALS]
        near = [hit for hit in map(self._judged, others) if hit.relevance >= _FAINTEST]
        near.sort(key=lambda hit: -hit.relevance)
        return unique(self._passed + near)

    def named(self, memory_id: str) -> Hit:
        """Return the hit for a memory of any status, or for a candidate. Raises `NotFoundError`."""
        source, bare = self._sources.owner_of(memory_id)
        try:
            return self._judged(_hit(source, source.snapshot.require(bare)))
        except NotFoundError:
            for hit, candidate in self._pending.items():
                if memory_id in (hit.id, candidate):
                    return self._judged(hit)
            raise

    def miss(self, hit: Hit) -> Miss:
        reason, detail, step = self._diagnose(hit)
        return Miss(
            id=hit.id,
            summary=hit.memory.summary,
            reason=reason,
            relevance=round(hit.relevance, 3),
            advice=advise(detail, step, self._entrance),
            candidate=self._pending.get(hit, ""),
        )

    def _diagnose(self, hit: Hit) -> tuple[MissReason, str, NextStep | None]:
        memory = hit.memory
        scope = self._request.scope
        if hit in self._pending:
            step = NextStep("approve_it", candidate=self._pending[hit])
            return "awaiting review", "Nothing is served until it is approved.", step
        if memory.status == "consolidated":
            return "retired", f"It was fused into {memory.merged_into}.", None
        if memory.status != "active":
            return "retired", "It is no longer served.", NextStep("restore_it", id=hit.id)
        if scope.has_expired(memory):
            return "expired", f"Its last day was {memory.expires}.", NextStep("renew_it", id=hit.id)
        if not scope.admits(hit.entry):
            detail = f"It is for {memory.scope}, and this is {scope}."
            return "out of scope", detail, NextStep("widen_scope")
        if any(passed.id == hit.id for passed in self._passed):
            if self._request.is_unasked:
                return "over the budget", f"A hook serves the best {MAX_UNASKED} that fit.", None
            return "over the budget", "Others filled the answer.", NextStep("raise_budget")
        if self._is_muted(hit):
            detail = "It has been marked as noise on this machine."
            return "below the bar", detail, NextStep("clear_noise", id=hit.id)
        if not self._request.task.strip() and not self._request.triggers:
            return "below the bar", "None of its cues matches.", NextStep("add_cue", id=hit.id)
        return "below the bar", self._shortfall(hit), NextStep("add_trigger", id=hit.id)

    def _is_muted(self, hit: Hit) -> bool:
        """Whether a hook would serve the memory, but for a mark of noise."""
        if not self._request.is_unasked or not hit.source.usage.noise_marks([hit.entry.id]):
            return False
        is_called = any(one.id == hit.id and one.is_called for one in self._found.by_cue)
        return is_called or hit.relevance >= self._request.reach.bar

    def _shortfall(self, hit: Hit) -> str:
        if not hit.matched:
            return "It shares no word with the task."
        match = bm25.describe_match(hit, self._found.contest.query)
        bar = self._request.reach.bar
        if hit.relevance >= bar:
            return f"It {match}, but others match far better."
        return f"It {match}, for a relevance of {hit.relevance:.2f} where {bar:.2f} is needed."

    def _retired(self) -> Iterator[Hit]:
        for source in self._sources.available:
            yield from (
                _hit(source, memory) for memory in source.snapshot.index.memories("retired")
            )

    def _judged(self, hit: Hit) -> Hit:
        bm25.scored(hit, self._found.contest.query)
        if hit.score:
            hit.relevance = relevance(self._found.contest, hit)
        return hit


def _hit(source: Source, memory: Memory) -> Hit:
    """Return a hit for a memory that the search index may not have."""
    row = source.snapshot.index.row(memory.path, memory.version) or row_of(memory)
    terms = " ".join(search_keys(row).terms)
    return Hit(source, Entry(0, memory.id, scope_text(row), memory.expires, terms, dump_row(row)))
