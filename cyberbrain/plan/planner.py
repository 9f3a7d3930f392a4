"""Chains memories that have `needs`, `provides` and `cost` into the cheapest way to a goal."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from cyberbrain.domain.memory import Memory
from cyberbrain.errors import InputError
from cyberbrain.plan.labels import label_key, step_of
from cyberbrain.plan.solver import solve
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.sources import Sources
from cyberbrain.text.terms import terms

# The share of a label's terms that free words must have, and the other way round.
_MIN_LABEL_COVERED, _MIN_WORDS_COVERED = 0.6, 0.2
_PREPARING = "get make need want create prepare build obtain find 准备 造"


@dataclass(frozen=True)
class PlanStep:
    id: str
    summary: str
    needs: list[str]
    provides: list[str]
    cost: float


@dataclass(frozen=True, kw_only=True)
class Plan:
    """Steps in an order that can be followed.

    With no way to the goals there are no steps, and `missing` names what nothing provides.
    `goals` gives the label that each goal was taken to mean. `optimal` is false if the search had
    to stop early, so that a cheaper plan may exist.
    """

    commit: str
    steps: list[PlanStep]
    cost: float
    missing: list[str]
    optimal: bool
    goals: dict[str, str]
    commits: dict[str, str]
    unavailable: dict[str, str]


def plan(sources: Sources, scope: Scope, goals: Sequence[str], have: Sequence[str]) -> Plan:
    if not (goals := [goal for goal in goals if goal.strip()]):
        raise InputError('Name a goal, such as "paid order".')
    memories = {
        source.qualified(entry.id): entry.memory
        for source in sources.available
        for entry in filter(scope.admits, source.snapshot.index.labelled("step"))
    }
    provided = _by_key([label for memory in memories.values() for label in memory.provides])
    known = _by_key([label for memory in memories.values() for label in memory.needs]) | provided
    meant = {goal: _label_for(goal, known, memories) for goal in goals}
    held = [_label_for(words_, known, {}, exactly=True) for words_ in have]
    solution = solve(
        [step_of(key, memory) for key, memory in memories.items()],
        {label_key(label) for label in meant.values()},
        set(map(label_key, held)),
    )
    spellings = _by_key(goals) | known
    chosen = [(step.id, memories[step.id]) for step in solution.steps]
    return Plan(
        commit=sources.commit,
        steps=[PlanStep(key, m.summary, m.needs, m.provides, m.cost) for key, m in chosen],
        cost=round(sum(memory.cost for _, memory in chosen), 9),
        missing=[spellings[key] for key in solution.missing],
        optimal=solution.optimal,
        goals=meant,
        commits=sources.commits,
        unavailable=sources.unavailable,
    )


def _by_key(labels: Sequence[str]) -> dict[str, str]:
    return {label_key(label): label for label in sorted(labels, reverse=True)}


def _label_for(
    text: str, labels: dict[str, str], steps: dict[str, Memory], *, exactly: bool = False
) -> str:
    """The label that free words mean, or the words themselves if none fits.

    With `exactly`, all of the label must be there: a wrong guess at what the caller already has
    would leave a needed step out.
    """
    if label_key(text) in labels:
        return labels[label_key(text)]
    said = set(terms(text))
    best, best_fit = text, (0.0, 0.0)
    for label in sorted(labels.values()):
        if not (shared := len(said & (own := set(terms(label))))):
            continue
        fit = (shared * shared / len(own), shared / len(own))
        is_covered = fit[1] >= (1 if exactly else _MIN_LABEL_COVERED)
        is_named = not exactly and shared == len(said)
        fits = is_named or (is_covered and shared >= _MIN_WORDS_COVERED * len(said))
        if fit > best_fit and fits and not _differ(text, label):
            best, best_fit = label, fit
    return best if best_fit[0] else _by_description(text, said, steps)


def _by_description(text: str, said: set[str], steps: dict[str, Memory]) -> str:
    """Words that name no label may describe the one step that provides it."""
    described = {
        step.provides[0]
        for step in steps.values()
        if len(said) > 1
        and len(step.provides) == 1
        and said <= set(terms(" ".join([step.summary, *step.triggers, *step.provides])))
    }
    label = described.pop() if len(described) == 1 else text
    return text if _differ(text, label) else label


def _differ(text: str, label: str) -> bool:
    """Whether one denies the other, or they name two sorts of a thing: `staging db`, `prod db`."""
    from cyberbrain.text.wording import Wording, read_wording

    said = read_wording(label_key(text))
    named = read_wording(label_key(label))
    shared = said.content & named.content
    neutral = shared | read_wording(_PREPARING).content

    def qualified(wording: Wording) -> set[str]:
        """Return the shared words that come after a word that only this side has."""
        content = [token for token in wording.tokens if token in wording.content]
        return {word for before, word in pairwise(content) if before not in neutral} & shared

    return bool(qualified(said) & qualified(named) or (said.denied ^ named.denied) & shared)
