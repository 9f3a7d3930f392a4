"""Finds the cheapest set of steps that reaches some goals, paying for a shared step once.

The problem is NP-hard (it contains set cover), so the search is branch and bound within a budget.
It starts from a greedy plan. Its lower bound is the landmark cut of Helmert and Domshlak, which
also supplies the steps to branch on.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from heapq import heappop, heappush
from typing import NamedTuple

# Costs are floats, so a plan must be cheaper by more than rounding to count as better.
_ROUNDING = 1 - 1e-12

# The steps that may be used, by their position in the graph, with what each would still cost.
_Prices = Mapping[int, float]


class Step(NamedTuple):
    """Something to do that, given all of `needs`, yields all of `provides`. `cost` is 0 or more."""

    id: str
    needs: frozenset[str]
    provides: frozenset[str]
    cost: float


class Solution(NamedTuple):
    """Steps in a runnable order, or else no steps and the `missing` labels that would open a way.

    `optimal` is False only if the search stopped early, so that a cheaper plan may exist.
    """

    steps: tuple[Step, ...]
    cost: float
    missing: tuple[str, ...]
    optimal: bool


def solve(
    steps: Iterable[Step],
    goals: Iterable[str],
    have: Iterable[str],
    *,
    max_expansions: int = 300_000,
) -> Solution:
    """The cheapest steps that lead from what you `have` to all `goals`. None of them is needless.

    The answer does not depend on the order of the arguments. An expansion is one look at one step,
    so the budget limits time whatever the size of the graph. Once it is spent, the best plan so
    far is returned.

    With no way, `missing` holds the labels behind the goals that no step provides, on every route;
    where a cycle still blocks the way, it adds a label that would break it.
    """
    held = frozenset(have)
    graph = _Graph(steps, frozenset(goals) - held, held)
    prices = {index: step.cost for index, step in enumerate(graph.steps)}
    greedy = graph.sweep(prices, additive=True)
    if not graph.goals <= greedy.cost.keys():
        return Solution((), 0.0, _missing(graph, prices), optimal=True)
    usable = {index: prices[index] for index in greedy.last_need}
    search = _Search(graph, usable, graph.plan(greedy), max_expansions)
    optimal = search.run()
    plan = _without_needless(graph, search.best)
    return Solution(tuple(graph.given[index] for index in plan), graph.cost(plan), (), optimal)


class _Sweep(NamedTuple):
    """For each label reached, its cost and the step that gave it; for each step, its last need."""

    cost: dict[str, float]
    source: dict[str, int]
    last_need: dict[int, str | None]


class _Graph:
    """The steps that could bear on the goals, with the labels already held left out."""

    def __init__(self, steps: Iterable[Step], goals: frozenset[str], held: frozenset[str]) -> None:
        self.goals = goals
        self.given, self.labels = _relevant(steps, goals, held)
        self.steps = [
            step._replace(needs=step.needs - held, provides=step.provides & self.labels)
            for step in self.given
        ]
        self.providers: dict[str, list[int]] = defaultdict(list)
        for index, step in enumerate(self.steps):
            for label in step.provides:
                self.providers[label].append(index)
        self.expansions = 0

    def cost(self, plan: Iterable[int]) -> float:
        return math.fsum(self.steps[index].cost for index in plan)

    def sweep(
        self, prices: _Prices, *, additive: bool = False, given: Iterable[str] = ()
    ) -> _Sweep:
        """Reach labels cheapest first, as Dijkstra's algorithm does.

        A step's needs count as their dearest, which never overestimates. If `additive` they count
        as their sum, which pays twice for a shared step but is the better guess.
        """
        self.expansions += len(prices)
        found = _Sweep({}, {}, {})
        waiting = {index: len(self.steps[index].needs) for index in prices}
        users = defaultdict(list)
        for index in prices:
            for label in self.steps[index].needs:
                users[label].append(index)
        queue = sorted((0.0, -1, label) for label in given)

        def run(index: int, last_need: str | None, reached: float) -> None:
            found.last_need[index] = last_need
            if additive:
                reached = sum(sorted(found.cost[need] for need in self.steps[index].needs))
            for label in self.steps[index].provides:
                heappush(queue, (reached + prices[index], index, label))

        for index in [index for index, count in waiting.items() if not count]:
            run(index, None, 0.0)
        while queue:
            cost, source, label = heappop(queue)
            if label in found.cost:
                continue
            found.cost[label], found.source[label] = cost, source
            for index in users[label]:
                waiting[index] -= 1
                if not waiting[index]:
                    run(index, label, cost)
        return found

    def plan(self, sweep: _Sweep) -> list[int]:
        """The steps by which the sweep reached the goals, in the order that it ran them."""
        chosen, wanted = set(), list(self.goals)
        while wanted:
            index = sweep.source[wanted.pop()]
            if index not in chosen:
                chosen.add(index)
                wanted += self.steps[index].needs
        return [index for index in sweep.last_need if index in chosen]

    def cut(self, prices: _Prices, sweep: _Sweep, goal: str) -> set[int]:
        """Paid steps of which every plan holds one: the ways into the goal's free surroundings."""
        zone, border, edge = {goal}, set(), [goal]
        while edge:
            for index in self.providers[edge.pop()]:
                if index not in sweep.last_need:
                    continue
                need = sweep.last_need[index]
                if prices[index] > 0:
                    border.add(index)
                elif need is not None and need not in zone:
                    zone.add(need)
                    edge.append(need)
        return {index for index in border if sweep.last_need[index] not in zone}


def _relevant(
    steps: Iterable[Step], goals: frozenset[str], held: frozenset[str]
) -> tuple[list[Step], set[str]]:
    """The steps and labels found by walking back from the goals."""
    providers = defaultdict(list)
    for step in steps:
        for label in step.provides:
            providers[label].append(step)
    found: set[Step] = set()
    labels, wanted = set(goals), list(goals)
    while wanted:
        for step in providers[wanted.pop()]:
            found.add(step)
            fresh = step.needs - held - labels
            labels |= fresh
            wanted += fresh
    return sorted(found, key=lambda step: step.id), labels


class _Search:
    """Depth-first branch and bound. A node takes some steps, which are then free, and bans some."""

    def __init__(self, graph: _Graph, prices: _Prices, plan: list[int], budget: int) -> None:
        self.graph, self.prices, self.budget = graph, prices, budget
        self.best, self.best_cost = plan, graph.cost(plan)

    def run(self) -> bool:
        """Improve on `best`, and say whether the search ran to its end."""
        nodes = [(_forced(self.graph, self.prices), frozenset[int]())]
        while nodes:
            taken, banned = nodes.pop()
            choices = self._visit(taken, banned)
            if choices is None:
                return False
            if choices:
                nodes += [(taken, banned | {choices[0]}), (taken | {choices[0]}, banned)]
        return True

    def _visit(self, taken: frozenset[int], banned: frozenset[int]) -> Sequence[int] | None:
        """Steps to decide on next: none if no better plan lies here, None if out of budget."""
        graph = self.graph
        prices = {
            i: 0.0 if i in taken else cost for i, cost in self.prices.items() if i not in banned
        }
        bound = graph.cost(taken)
        cuts: list[set[int]] = []
        while bound < self.best_cost * _ROUNDING:
            if graph.expansions > self.budget:
                return None
            sweep = graph.sweep(prices)
            if not graph.goals <= sweep.cost.keys():
                return ()
            self._offer(graph.plan(sweep))
            dearest, goal = max((sweep.cost[goal], goal) for goal in graph.goals)
            if not dearest:
                return sorted(min(cuts, key=len, default=()), key=lambda i: (prices[i], i))
            if bound + dearest >= self.best_cost * _ROUNDING:
                return ()
            cuts.append(graph.cut(prices, sweep, goal))
            cheapest = min(prices[index] for index in cuts[-1])
            bound += cheapest
            for index in cuts[-1]:
                prices[index] -= cheapest
        return ()

    def _offer(self, plan: list[int]) -> None:
        cost = self.graph.cost(plan)
        if cost < self.best_cost * _ROUNDING:
            self.best, self.best_cost = plan, cost


def _forced(graph: _Graph, allowed: _Prices) -> frozenset[int]:
    """Steps that every plan holds, as the only allowed source of something that it must reach."""
    forced, seen, wanted = set(), set(graph.goals), list(graph.goals)
    while wanted:
        sources = [index for index in graph.providers[wanted.pop()] if index in allowed]
        if len(sources) == 1:
            forced.add(sources[0])
        fresh = frozenset.intersection(*(graph.steps[index].needs for index in sources)) - seen
        seen |= fresh
        wanted += fresh
    return frozenset(forced)


def _without_needless(graph: _Graph, plan: list[int]) -> list[int]:
    """Drop each step that the others can do without, such as a free one that adds nothing."""
    kept = dict.fromkeys(plan, 0.0)
    for index in sorted(set(plan) - _forced(graph, kept), key=lambda i: (-graph.steps[i].cost, i)):
        others = {other: 0.0 for other in kept if other != index}
        if graph.goals <= graph.sweep(others).cost.keys():
            kept = others
    return graph.plan(graph.sweep(kept))


def _missing(graph: _Graph, prices: _Prices) -> tuple[str, ...]:
    reached = graph.sweep(prices).cost
    _, blocked = _relevant(graph.steps, graph.goals - reached.keys(), frozenset(reached))
    missing = {label for label in blocked if not graph.providers[label]}
    while stuck := graph.goals - (reached := graph.sweep(prices, given=missing).cost).keys():
        missing.update(_cycle_breakers(graph, stuck, reached))
    return tuple(sorted(missing))


def _cycle_breakers(graph: _Graph, goals: Iterable[str], reached: Mapping[str, float]) -> set[str]:
    """Walk back from each goal through labels out of reach; the walk must close on a cycle."""
    breakers, seen = set(), set()
    for label in sorted(goals):
        path: list[str] = []
        while label not in seen:
            seen.add(label)
            path.append(label)
            needs = graph.steps[graph.providers[label][0]].needs
            label = min(need for need in needs if need not in reached)
        if label in path:
            # Naming the goal itself would be no help, so prefer what it waits for.
            cycle = path[path.index(label) :]
            breakers.add(next((other for other in cycle if other not in graph.goals), label))
    return breakers
