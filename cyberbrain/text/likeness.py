"""Tells whether two one-sentence memories repeat, contradict or merely resemble each other.

Shared wording shows only that two sentences are alike. Which words differ shows how: another
subject makes them related, another value or a denial makes a conflict, and a change of wording
alone makes a duplicate.
"""

from __future__ import annotations

import re
from functools import lru_cache
from itertools import combinations, product
from typing import Literal, NamedTuple

from cyberbrain.text import lexicon
from cyberbrain.text.claims import (
    CHOICE,
    NAME,
    NUMBER,
    ORDER,
    SCOPE,
    WORD,
    Claim,
    Part,
    do_one_job,
    read_claim,
)
from cyberbrain.text.terms import is_cjk, normalise, terms, units, words

Relation = Literal["duplicate", "conflict", "related"]

# Shares of meaning that two sentences must have in common.
_RELATED = 0.3
_SAME_SUBJECT = 0.6
_SAME_DENIED = 0.7
_SAME_STATEMENT = 0.62
# Sharing a number, an address or a piece of code is good evidence by itself.
_SAME_WITH_VALUE = 0.55
# One English word, or up to three Chinese characters.
_ONE_WORD = 1.5
_ADDRESS = r"\w+://.*|[\w-]+(?:\.[\w-]+){2,}.*"
_EITHER_ORDER = ("and", "or", "和", "与", "或")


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
    a, b = sorted((a, b))
    left, right = read_claim(a), read_claim(b)
    shared = left.keys & right.keys
    weight = sum(map(left.weights.__getitem__, shared))
    if not shared:
        return "conflict" if _pick_alternatives(left, right) else None
    if 2 * weight < _RELATED * (left.weight + right.weight):
        return None
    verdict = _Comparison(left, right, shared, weight).relation()
    if verdict != "duplicate":
        return verdict
    is_doubtful = trade_places(a, b) if left.keys == right.keys else _swap_one_word(a, b)
    return "related" if is_doubtful else verdict


def trade_places(a: str, b: str) -> bool:
    """Whether one says "from A to B" where the other says "from B to A"."""
    ours, theirs = (
        [unit for word in words(text) for unit in (word if is_cjk(word) else [word])]
        for text in (a, b)
    )
    if ours == theirs or sorted(ours) != sorted(theirs):
        return False
    moved = [n for n, unit in enumerate(ours) if unit != theirs[n]]
    left, right = (side[moved[0] : moved[-1] + 1] for side in (ours, theirs))
    return any(
        left[j:] + left[i:j] + left[:i] == right and "".join(left[i:j]) not in _EITHER_ORDER
        for i, j in combinations(range(1, len(left)), 2)
    )


def _pick_alternatives(left: Claim, right: Claim) -> bool:
    """Whether each says no more than "use this", as "Use tabs" and "Use spaces" do."""
    if len(left.parts) != 1 or len(right.parts) != 1:
        return False
    ours, theirs = picks = left.parts[0], right.parts[0]
    are_rivals = do_one_job(*picks) or (ours.kind == theirs.kind and ours.kind.startswith(CHOICE))
    return bool(are_rivals) and all(part.selector and not part.denied for part in picks)


def _swap_one_word(a: str, b: str) -> bool:
    """In the very place of another word, even a light one such as `generated` names something."""
    keys = ([part.key for part in read_claim(text).parts] for text in (a, b))
    return any(
        len(ours) == len(theirs) and sum(map(str.__ne__, ours, theirs)) == 1
        for ours, theirs in (map(units, (a, b)), keys)
    )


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
        self.swaps = [
            (run, self.b.runs[at]) for at, run in self.a.runs.items() if at in self.b.runs
        ]

    def relation(self) -> Relation:
        if self._are_about_different_things():
            return "related"
        opposed = self._opposed_weight()
        if rivals := self._rival_values():
            # "Not on Friday" leaves room for "on Monday", and "no nuts" for "no fish".
            compatible = opposed * 2 > self.weight or all(map(_is_denied_thing, rivals))
            compatible = compatible or self._has_room_for(rivals)
            return "conflict" if not compatible and self._same_but_for(rivals) else "related"
        if opposed:
            # "May read" and "may not write" differ in more than the denial.
            both_add = self.a.parts and self.b.parts
            denies = self._share(self.differing) >= _SAME_DENIED if both_add else True
            return "conflict" if denies and self._same_but_for([]) else "related"
        if not self.differing:
            return _exchange(self.left, self.right) or "duplicate"
        return "duplicate" if self._is_reworded() else "related"

    def _are_about_different_things(self) -> bool:
        ours, theirs = self.left.senses, self.right.senses
        if ours and theirs and ours.isdisjoint(theirs):
            return True
        return any(kind.startswith(SCOPE) for kind in self.a.kinds & self.b.kinds)

    def _share(self, differing: list[Part]) -> float:
        return 2 * self.weight / (2 * self.weight + _weight(differing))

    def _opposed_weight(self) -> float:
        """How much one claim asserts and the other denies."""
        left, right = self.left, self.right
        ours = (left.asserted - left.denied) & (right.denied - right.asserted)
        theirs = (right.asserted - right.denied) & (left.denied - left.asserted)
        # If both deny the same thing, they differ only in how far the denial seems to reach.
        if left.denied & right.denied and not (ours and theirs):
            return 0
        return sum(left.weights[key] for key in ours | theirs)

    def _rival_values(self) -> list[Part]:
        """The parts by which the claims give different answers to one question."""
        kinds = (self.a.kinds & self.b.kinds) - {WORD}
        # "A before B" agrees with "B after A".
        if not any(ours[0].kind == ORDER == theirs[0].kind for ours, theirs in self.swaps):
            kinds.discard(ORDER)
        if _sort_of_name(self.left, self.a) != _sort_of_name(self.right, self.b):
            kinds.discard(NAME)
        if kinds:
            return [part for part in self.differing if part.kind in kinds]
        asked = self.weight >= _ONE_WORD
        return self.differing if asked and _are_answers(self.a.parts, self.b.parts) else []

    def _has_room_for(self, rivals: list[Part]) -> bool:
        """A project may use both React and Postgres, but hardly both React and Vue."""
        if any(part.kind == NUMBER for part in rivals):
            return False
        if self.shared <= read_claim(lexicon.WHOLES).keys:
            return all(do_one_job(*pair) is False for pair in product(self.a.parts, self.b.parts))
        return not self.shared.isdisjoint(read_claim(lexicon.ADDITIVE).keys)

    def _same_but_for(self, rivals: list[Part]) -> bool:
        """Whether the claims speak of the same thing, once the rival values are set aside."""
        if all(any(part.in_topic for part in side.parts) for side in (self.a, self.b)):
            return False
        for swap in self.swaps:
            if all(any(part not in rivals for part in run) for run in swap):
                return False
        rest = [part for part in self.differing if part not in rivals]
        if any(part.kind.startswith(SCOPE) for part in rest) and self.swaps:
            return False
        return self._share(rest) >= _SAME_SUBJECT

    def _is_reworded(self) -> bool:
        if self._subjects_differ() or self._may_name_another():
            return False
        if all(side.kinds & {NAME, NUMBER} for side in (self.a, self.b)) or self._only_narrows():
            return False
        # A lone swap may be a synonym, but is as often another subject or another fact.
        if len(self.swaps) == len(self.a.runs) == len(self.b.runs):
            return False
        exact = any(key in self.shared and not key.isalpha() for key in self.left.values)
        return self._share(self.differing) >= (_SAME_WITH_VALUE if exact else _SAME_STATEMENT)

    def _only_narrows(self) -> bool:
        """Whether one claim is just the other with a narrower subject, as "Dana's son" is."""
        if self.a.parts and self.b.parts:
            return False
        ours, theirs = (
            [part.key for part in claim.parts if part.key in self.shared]
            for claim in (self.left, self.right)
        )
        return ours == theirs and any(
            part.kind.startswith(SCOPE) or (part.in_topic and part.kind in (NAME, NUMBER))
            for part in self.differing
        )

    def _subjects_differ(self) -> bool:
        """Whether each claim has its own subject, or its own word for a shared word in a topic."""
        if all(_has_own_subject(claim, self.shared) for claim in (self.left, self.right)):
            return True
        return any(
            at[end] == other_at[end] != "" and (run[-end].in_topic or other_run[-end].in_topic)
            for at, run in self.a.runs.items()
            for other_at, other_run in self.b.runs.items()
            for end in (0, 1)
        )

    def _may_name_another(self) -> bool:
        """Whether a name faces a subject, whose capital letter cannot show that it is one too."""
        return any(
            NAME in side.kinds and other.parts[:1] == [claim.parts[0]] and claim.parts[0].in_topic
            for side, other, claim in ((self.a, self.b, self.right), (self.b, self.a, self.left))
        )


def _weight(parts: list[Part]) -> float:
    return sum(part.weight for part in parts)


def _has_own_subject(claim: Claim, shared: frozenset[str]) -> bool:
    """Whether the whole subject is one word that the other claim lacks, such as a first name."""
    first, *rest = claim.parts
    return first.in_topic and first.key not in shared and not any(p.in_topic for p in rest[:1])


def _sort_of_name(claim: Claim, side: _Side) -> str:
    """Where to go and which account to use there are two answers, to two questions."""
    if any(re.fullmatch(_ADDRESS, part.key) for part in side.parts):
        return "address"
    is_account = "account" in claim.keys or any(part.selector == "as" for part in side.parts)
    return "account" if is_account else ""


def _is_denied_thing(part: Part) -> bool:
    return part.denied and part.kind in (WORD, NAME)


def _are_answers(ours: list[Part], theirs: list[Part]) -> bool:
    """Whether each is one tool, place or person, known only by standing where an answer does."""
    if not (0 < _weight(ours) <= _ONE_WORD and 0 < _weight(theirs) <= _ONE_WORD):
        return False
    return all(part.selector and part.kind in (WORD, NAME) for part in ours + theirs)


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
