"""Groups the statements of one scope into clusters that can each become one memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import combinations, product

from cyberbrain.domain.memory import Memory
from cyberbrain.dream.fusion import fits_in_summary
from cyberbrain.dream.pair_relations import Kin, Kinship
from cyberbrain.dream.report import Contradiction
from cyberbrain.dream.statements import Statement

_MAX_FACETS = 6
_MAX_REPEATS = 40
# Every subset of a cluster is checked against past refusals, up to this many members.
_MAX_SUBSETS_OF = 8

Cluster = list[Statement]
IsDeclined = Callable[[Collection[Memory]], bool]


def contradictions(kinship: Kinship) -> list[Contradiction]:
    found: dict[tuple[str, str], Contradiction] = {}
    for pair in kinship.near:
        if kinship.of(*pair) is Kin.CONFLICT:
            a, b = sorted((kinship.statements[n] for n in pair), key=lambda each: each.holder.id)
            if (ids := (a.holder.id, b.holder.id))[0] != ids[1]:
                found.setdefault(ids, Contradiction(list(ids), [a.text, b.text]))
    return list(found.values())


def clusters(kinship: Kinship, contested: set[str], is_declined: IsDeclined) -> Iterator[Cluster]:
    """Memories that are `contested` stay as they are, and so do any that were refused together."""
    free = {
        position
        for position, statement in enumerate(kinship.statements)
        if statement.is_fusable and statement.holder.id not in contested
    }
    while free:
        groups, free = _Grouping(kinship, free).groups(), set()
        for group in groups:
            cluster = [kinship.statements[position] for position in group]
            if refused := _refused_among(holders(cluster), is_declined):
                free.update(n for n in group if kinship.statements[n].holder.id not in refused)
            else:
                yield cluster


def holders(cluster: Cluster) -> list[Memory]:
    return list({statement.holder.id: statement.holder for statement in cluster}.values())


def _refused_among(members: list[Memory], is_declined: IsDeclined) -> set[str]:
    """A newcomer must not bring back a fusion that was rejected without it."""
    count = len(members)
    sizes = range(count, 1, -1) if count <= _MAX_SUBSETS_OF else (count, count - 1, 2)
    subsets = (subset for size in sizes for subset in combinations(members, size))
    return {memory.id for memory in next(filter(is_declined, subsets), ())}


class _Grouping:
    """Joins the closest first, and only where every pair agrees, so no chain can form."""

    def __init__(self, kinship: Kinship, free: set[int]) -> None:
        self._kinship = kinship
        self._statements = kinship.statements
        self._free = free
        fused = defaultdict[str, list[int]](list)
        for position in sorted(free):
            fused[self._statements[position].holder.id].append(position)
        self._group_of = {position: group for group in fused.values() for position in group}

    def groups(self) -> list[list[int]]:
        pairs = (pair for pair in self._kinship.near if self._free.issuperset(pair))
        for a, b in sorted(pairs, key=lambda pair: -self._kinship.of(*pair)):
            ours, theirs, kin = self._group_of[a], self._group_of[b], self._kinship.of(a, b)
            if kin >= Kin.LOOSE and ours is not theirs and self._may_join(ours, theirs, kin):
                joined = sorted(ours + theirs)
                self._group_of |= dict.fromkeys(joined, joined)
        groups = (group for first, group in self._group_of.items() if first == group[0])
        return sorted(filter(self._is_worth_fusing, groups))

    def _may_join(self, ours: list[int], theirs: list[int], link: Kin) -> bool:
        a, b = (self._statements[group[0]].holder for group in (ours, theirs))
        if a.expires != b.expires or set(a.paths) != set(b.paths):
            return False
        if link is Kin.DUPLICATE:
            return len(ours + theirs) <= _MAX_REPEATS and all(
                self._can_stand_together(*pair) for pair in product(ours, theirs)
            )
        return (
            len({self._statements[n].heading for n in ours + theirs}) == 1
            and self._count_facets(ours + theirs) <= _MAX_FACETS
            and all(self._kinship.of(*pair) >= Kin.LOOSE for pair in product(ours, theirs))
            and fits_in_summary([self._statements[n].text for n in ours + theirs])
        )

    def _can_stand_together(self, a: int, b: int) -> bool:
        """A vague statement may repeat each of two that give rival values."""
        kin = self._kinship.of(a, b)
        return kin > Kin.UNCLEAR or (kin is Kin.UNCLEAR and self._kinship.may_repeat(a, b))

    def _count_facets(self, group: list[int]) -> int:
        return sum(
            all(self._kinship.of(earlier, position) is not Kin.DUPLICATE for earlier in group[:n])
            for n, position in enumerate(group)
        )

    def _is_worth_fusing(self, group: list[int]) -> bool:
        if len(holders([self._statements[position] for position in group])) < 2:
            return False
        return len(group) > 2 or self._kinship.of(*group) > Kin.LOOSE
