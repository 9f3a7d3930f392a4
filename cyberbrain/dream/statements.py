"""What a dream compares: each thing that the brain says, in the words it was first said in."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from cyberbrain.catalog.index import Index
from cyberbrain.domain.memory import Memory
from cyberbrain.domain.origin import heading_of
from cyberbrain.text.terms import fold


class Statement(NamedTuple):
    """One original memory's summary. `holder` serves it: the `original`, or a fusion of it.

    Looking through fusions lets a later fragment join one, and means that approving a fusion
    changes nothing that the next dream sees.
    """

    original: Memory
    holder: Memory

    @property
    def text(self) -> str:
        return self.original.summary

    @property
    def heading(self) -> str:
        return heading_of(self.original)

    @property
    def is_fusable(self) -> bool:
        return not self.holder.always and (self.holder.is_fragment or self.is_fused)

    @property
    def is_fused(self) -> bool:
        return self.holder is not self.original


class BrainContents:
    """The memories of one commit, usable after its snapshot has closed."""

    def __init__(self, index: Index, today: str) -> None:
        self.active: list[Memory] = []
        self.expired: list[Memory] = []
        # The memories that were consolidated, by the id of the one that took their place.
        self.merged = defaultdict[str, list[Memory]](list)
        for memory in index.memories(None):
            if memory.status == "active" and memory.expires and memory.expires < today:
                self.expired.append(memory)
            elif memory.status == "active":
                self.active.append(memory)
            elif memory.status == "consolidated" and memory.merged_into:
                self.merged[memory.merged_into].append(memory)
        self._unedited = {
            memory.id
            for memory in self._fusions()
            if any(twin.id == memory.id for twin in index.with_digest(memory.origin_hash or ""))
        }

    def by_scope(self) -> list[list[Statement]]:
        """Return the statements of each scope.

        Steps are left out: two ways to one result neither repeat nor contradict each other.
        """
        scopes = defaultdict[object, list[Statement]](list)
        for memory in self.active:
            if not (memory.needs or memory.provides):
                limits = (memory.agents, memory.projects, memory.folders)
                scope = tuple(frozenset(map(fold, names)) for names in limits)
                scopes[scope] += (Statement(each, memory) for each in self.originals(memory))
        return [sorted(found, key=lambda each: each.original.id) for found in scopes.values()]

    def lineages(self) -> Iterator[tuple[str, list[str]]]:
        """Yield each fusion's id with the ids that it replaced, inner fusions first."""
        for heir in reversed(list(self._fusions())):
            yield heir.id, [memory.id for memory in self.merged[heir.id]]

    def _fusions(self) -> Iterator[Memory]:
        found = [*self.active, *self.expired]
        for memory in found:  # The list grows as the generations are walked.
            if memory.id in self.merged:
                yield memory
                found += self.merged[memory.id]

    def originals(self, memory: Memory) -> Iterator[Memory]:
        """Yield the memories that a fusion was made from, or else the memory itself.

        A fusion that a person has reworded counts as an ordinary memory.
        """
        if memory.id in self._unedited:
            for member in self.merged[memory.id]:
                yield from self.originals(member)
        else:
            yield memory
