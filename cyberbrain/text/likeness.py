"""Tells whether two one-sentence memories repeat, contradict or merely resemble each other.

Shared wording shows only that two sentences are alike. Which words differ shows how: another
subject makes them related, another value or a denial makes a conflict, and a change of wording
alone makes a duplicate.
"""

from __future__ import annotations

from functools import lru_cache
from typing import Literal, NamedTuple

from cyberbrain.text.claims import NAME, NUMBER, ORDER, SCOPE, WORD, Claim, Part, read_claim
from cyberbrain.text.terms import normalise, terms

Relation = Literal["duplicate", "conflict", "related"]

# Shares of meaning that two sentences must have in common.
_RELATED = 0.3
_SAME_SUBJECT = 0.6
_SAME_STATEMENT = 0.62


def similarity(a: str, b: str) -> float:
    """How much wording the sentences share, from 0 to 1: the Jaccard index of their terms."""
    left, right = _term_set(a), _term_set(b)
    shared = len(left & right)
    return shared / (len(left) + len(right) - shared) if shared else float(_is_same_text(a, b))


def relation(a: str, b: str) -> Relation | None:
    """How the sentences relate, in either order: None if they do not, `related` when unsure.

    Sentences that give different numbers, names or addresses are never duplicates.
    """
    if _is_same_text(a, b):
        return "duplicate"
    left, right = read_claim(a), read_claim(b)
    shared = left.keys & right.keys
    weight = sum(map(left.weights.__getitem__, shared))
    if not shared or 2 * weight < _RELATED * (left.weight + right.weight):
        return None
    return _Comparison(left, right, shared, weight).relation()


@lru_cache(maxsize=16384)
def _term_set(sentence: str) -> frozenset[str]:
    return frozenset(terms(sentence))


_normalised = lru_cache(maxsize=16384)(normalise)


def _is_same_text(a: str, b: str) -> bool:
    return _normalised(a) == _normalised(b)


class _Side(NamedTuple):
    """What only one of two sentences says."""

    parts: list[Part]
    # Each unbroken run of those parts, by the shared keys on either side of it.
    runs: dict[tuple[str, str], list[Part]]
    kinds: set[str]


def _side(claim: Claim, other: Claim) -> _Side:
    side = _Side([], {}, set())
    before = ""
    run: list[Part] = []
    for part in claim.parts:
        repeated = part.kind == NUMBER and claim.values[part.key] > other.values[part.key]
        if part.key in other.keys and not repeated:
            if run:
                side.runs[before, part.key] = run
            before, run = part.key, []
        # "Use A, not B" says no more than "use A", unless the other sentence speaks of B.
        elif not part.denied or not claim.asserted or other.denied:
            run.append(part)
            side.parts.append(part)
            side.kinds.add(part.kind)
    if run:
        side.runs[before, ""] = run
    return side


class _Comparison:
    """Two claims that have much in common, and what sets them apart."""

    def __init__(self, left: Claim, right: Claim, shared: frozenset[str], weight: float) -> None:
        self.left, self.right, self.shared, self.weight = left, right, shared, weight
        self.a, self.b = _side(left, right), _side(right, left)
        self.differing = self.a.parts + self.b.parts
        # One wording in the very place of another.
        self.swapped = [
            part
            for at, run in self.a.runs.items()
            if at in self.b.runs
            for part in run + self.b.runs[at]
        ]

    def relation(self) -> Relation:
        if self._topics_differ():
            return "related"
        opposed = self._opposed_weight()
        if rivals := self._rival_values():
            # "Not on Friday" leaves room for "on Monday", and for "not on Monday".
            excludes = opposed * 2 <= self.weight and not self._are_denials(rivals)
            rest = [part for part in self.differing if part not in rivals]
            return "conflict" if excludes and self._share(rest) >= _SAME_SUBJECT else "related"
        if opposed:
            return "conflict" if self._share(self.differing) >= _SAME_SUBJECT else "related"
        if not self.differing and (exchange := _exchange(self.left, self.right)):
            return exchange
        if self.swapped or self._share(self.differing) < _SAME_STATEMENT:
            return "related"
        return "duplicate"

    def _share(self, differing: list[Part]) -> float:
        return 2 * self.weight / (2 * self.weight + sum(part.weight for part in differing))

    def _topics_differ(self) -> bool:
        if any(kind.startswith(SCOPE) for kind in self.a.kinds & self.b.kinds):
            return True
        return all(any(part.in_topic for part in side.parts) for side in (self.a, self.b))

    def _opposed_weight(self) -> float:
        """How much one claim asserts and the other denies."""
        left, right = self.left, self.right
        opposed = (left.denied ^ right.denied) & (left.asserted ^ right.asserted) & self.shared
        return sum(left.weights[key] for key in opposed)

    def _rival_values(self) -> list[Part]:
        """The parts by which the claims give different answers to one question."""
        kinds = (self.a.kinds & self.b.kinds) - {WORD}
        # "A before B" agrees with "B after A".
        if sum(part.kind == ORDER for part in self.swapped) < 2:
            kinds.discard(ORDER)
        if kinds:
            return [part for part in self.differing if part.kind in kinds]
        # A tool or place in lower case, or in Chinese, shows only by where it stands.
        ours, theirs = (
            [part for part in side.parts if part.is_answer or part.kind == NAME]
            for side in (self.a, self.b)
        )
        if ours and theirs and len(ours + theirs) == len(self.differing):
            return self.differing
        return []

    def _are_denials(self, rivals: list[Part]) -> bool:
        return all(part.denied and part.kind in (WORD, NAME) for part in rivals)


def _exchange(left: Claim, right: Claim) -> Relation | None:
    """The relation if two parts have changed places in a way that changes the meaning."""
    pairs = zip(left.parts, right.parts, strict=False)
    moved = [(ours, theirs) for ours, theirs in pairs if ours.key != theirs.key]
    if len(moved) != 2:
        return None
    first, last = (left.parts.index(ours) for ours, _ in moved)
    if any(part.kind == ORDER for part in left.parts[first + 1 : last]):
        return "conflict"
    are_values = all(ours.key in left.values or ours.key in right.values for ours, _ in moved)
    return "related" if are_values else None
