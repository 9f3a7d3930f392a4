"""Groups the statements of one scope into clusters that can each become one memory."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Collection, Iterator
from itertools import combinations, product

from cyberbrain.domain.memory import Memory
from cyberbrain.dream.fusion import fits_in_summary
from cyberbrain.dream.pair_relations import PairComparer, PairRelation
from cyberbrain.dream.statements import Statement

_MAX_DISTINCT = 6
_MAX_REPEATS = 40
# Every subset of a cluster is checked against past rejections, up to this many members.
_MAX_SUBSETS_OF = 8

Cluster = list[Statement]
IsDeclined = Callable[[Collection[Memory]], bool]


def find_clusters(
    comparer: PairComparer, excluded: set[str], is_declined: IsDeclined
) -> Iterator[Cluster]:
    """Yield clusters without the `excluded` ids, or memories whose fusion was declined before."""
    free = {
        position
        for position, statement in enumerate(comparer.statements)
        if statement.is_fusable and statement.holder.id not in excluded
    }
    while free:
        groups = _Grouping(comparer, free).groups()
        free = set()
        for group in groups:
            cluster = [comparer.statements[position] for position in group]
            declined = _declined_among(holders(cluster), is_declined)
            if declined:
                free.update(n for n in group if comparer.statements[n].holder.id not in declined)
            else:
                yield cluster


def holders(cluster: Cluster) -> list[Memory]:
    """Return the active memories that say the cluster's statements, each once."""
    return list({statement.holder.id: statement.holder for statement in cluster}.values())


def _declined_among(members: list[Memory], is_declined: IsDeclined) -> set[str]:
    """Return the ids of the largest subset that was declined, so no newcomer brings it back."""
    count = len(members)
    sizes = list(range(count, 1, -1))
    if count > _MAX_SUBSETS_OF:
        sizes = [count, count - 1, 2]
    for size in sizes:
        for subset in combinations(members, size):
            if is_declined(subset):
                return {memory.id for memory in subset}
    return set()


class _Grouping:
    """Joins the closest pairs first, and only where all pairs agree, so that no chain forms."""

    def __init__(self, comparer: PairComparer, free: set[int]) -> None:
        self._comparer = comparer
        self._relation = comparer.relation
        self._statements = comparer.statements
        self._free = free
        by_holder = defaultdict[str, list[int]](list)
        for position in sorted(free):
            by_holder[self._statements[position].holder.id].append(position)
        self._group_of = {position: group for group in by_holder.values() for position in group}

    def groups(self) -> list[list[int]]:
        pairs = (pair for pair in self._comparer.near if self._free.issuperset(pair))
        for a, b in sorted(pairs, key=lambda pair: -self._relation(*pair)):
            ours = self._group_of[a]
            theirs = self._group_of[b]
            link = self._relation(a, b)
            if (
                link >= PairRelation.LOOSE
                and ours is not theirs
                and self._may_join(ours, theirs, link)
            ):
                joined = sorted(ours + theirs)
                self._group_of |= dict.fromkeys(joined, joined)
        groups = (group for first, group in self._group_of.items() if first == group[0])
        return sorted(filter(self._is_worth_fusing, groups))

    def _may_join(self, ours: list[int], theirs: list[int], link: PairRelation) -> bool:
        a = self._statements[ours[0]].holder
        b = self._statements[theirs[0]].holder
        if a.expires != b.expires or _tool_cues(a) != _tool_cues(b):
            return False
        joined = ours + theirs
        pairs = product(ours, theirs)
        if link is PairRelation.DUPLICATE:
            has_room = len(joined) <= _MAX_REPEATS
            agree = has_room and all(self._may_stand_together(*pair) for pair in pairs)
        else:
            has_room = self._count_distinct(joined) <= _MAX_DISTINCT
            agree = has_room and all(self._relation(*pair) >= PairRelation.LOOSE for pair in pairs)
        if not agree:
            return False
        statements = [self._statements[position] for position in joined]
        # A heading may be all that limits a rule, and a summary has room for only one.
        return len({each.heading for each in statements}) == 1 and fits_in_summary(statements)

    def _may_stand_together(self, a: int, b: int) -> bool:
        """False if two statements conflict or differ in a value, though a third repeats both."""
        relation = self._relation(a, b)
        if relation is PairRelation.UNCLEAR:
            return self._comparer.may_repeat(a, b)
        return relation is not PairRelation.CONFLICT

    def _count_distinct(self, group: list[int]) -> int:
        """Count the statements that repeat no earlier one."""
        count = 0
        for place, position in enumerate(group):
            relations = (self._relation(earlier, position) for earlier in group[:place])
            if PairRelation.DUPLICATE not in relations:
                count += 1
        return count

    def _is_worth_fusing(self, group: list[int]) -> bool:
        if len(holders([self._statements[position] for position in group])) < 2:
            return False
        return len(group) > 2 or self._relation(*group) > PairRelation.LOOSE


def _tool_cues(memory: Memory) -> tuple[object, ...]:
    """Return what calls a memory up during a tool call. A fusion must be the same in this."""
    return set(memory.paths), set(memory.commands), set(memory.errors), memory.interrupt
