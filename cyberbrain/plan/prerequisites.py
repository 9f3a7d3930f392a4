"""Finds the steps that come before a served memory."""

from __future__ import annotations

from collections.abc import Collection

from cyberbrain.plan.labels import step_of
from cyberbrain.plan.solver import solve
from cyberbrain.recall.hit import Hit
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Sources

# A hook waits for this search. Past its budget, the best path so far is good enough.
_MAX_EXPANSIONS = 5000
# Too little to outweigh any cost, so it only settles ties.
_UNMATCHED_COST = 1e-6


def steps_before(sources: Sources, scope: Scope, hit: Hit, matched: Collection[str]) -> list[Hit]:
    """Return the cheapest steps that provide what the memory needs, in order.

    A need that no step in scope provides is taken as met. Of two steps that cost the same, one
    whose id is in `matched` wins, since the task speaks of it.
    """
    others = {
        source.qualified(entry.id): Hit(source, entry, hit.score, f"comes before {hit.id}")
        for source in sources.available
        for entry in filter(scope.admits, source.snapshot.index.labelled("step"))
    }
    others.pop(hit.id, None)
    last = step_of(hit.id, hit.memory)
    steps = []
    for other in others.values():
        step = step_of(other.id, other.memory)
        if other.id not in matched:
            step = step._replace(cost=step.cost + _UNMATCHED_COST)
        # In a cycle, a step that follows the memory would otherwise come before it as well.
        if step.needs.isdisjoint(last.provides - last.needs):
            steps.append(step)
    solution = solve(steps, last.needs, (), max_expansions=_MAX_EXPANSIONS)
    if solution.missing:
        solution = solve(steps, last.needs, solution.missing, max_expansions=_MAX_EXPANSIONS)
    return [others[step.id] for step in solution.steps]
