"""Guesses how two statements of one scope relate, from their wording and their tags."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import IntEnum

from cyberbrain.domain.origin import file_of
from cyberbrain.dream.neighbours import nearest_pairs
from cyberbrain.dream.statements import Statement
from cyberbrain.text.likeness import overlap, own_values, relation
from cyberbrain.text.term_weights import is_everyday
from cyberbrain.text.terms import fold
from cyberbrain.text.wording import Wording, read_wording, weight_of

Pair = tuple[int, int]

# A tag is ignored once it is on more than this many statements, and on this share of the scope.
_BROAD_COUNT = 6
_BROAD_SHARE = 0.3
# Tags or words that at most this many statements share mark out one subject.
_NARROW_COUNT = 12
# Two statements that share this much of their content may be rival answers to one question.
_RIVAL_OVERLAP = 0.6
_RIVAL_OVERLAP_WITH_VALUES = 0.5


class PairRelation(IntEnum):
    """How two statements relate. A higher value is a stronger reason to fuse them."""

    CONFLICT = 0
    # Alike, so that it may be a repeat, a contradiction or another subject.
    UNCLEAR = 1
    APART = 2
    # Probably of one subject: enough to fuse three statements, but not two.
    LOOSE = 3
    # Different facts about one subject.
    SAME_SUBJECT = 4
    DUPLICATE = 5


class PairComparer:
    """Compares statements by their positions. `near` has the pairs that are worth comparing."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        self._wordings = [read_wording(statement.text) for statement in statements]
        self._word_counts = Counter(word for each in self._wordings for word in each.content)
        tags = [frozenset(map(fold, statement.original.tags)) for statement in statements]
        self._tagged = defaultdict[str, set[int]](set)
        for position, own in enumerate(tags):
            for tag in own:
                self._tagged[tag].add(position)
        most = max(_BROAD_COUNT, _BROAD_SHARE * len(statements))
        broad = {tag for tag, tagged in self._tagged.items() if len(tagged) > most}
        self._tags = [own - broad for own in tags]
        self._narrow: dict[frozenset[str], bool] = {}
        self._known: dict[Pair, PairRelation] = {}
        self.near = sorted(nearest_pairs([self._features(n) for n in range(len(statements))]))

    def relation(self, a: int, b: int) -> PairRelation:
        pair = min(a, b), max(a, b)
        if pair not in self._known:
            self._known[pair] = self._compare(*pair)
        return self._known[pair]

    def near_pairs(self, wanted: PairRelation) -> list[Pair]:
        return [pair for pair in self.near if self.relation(*pair) is wanted]

    def texts(self, a: int, b: int) -> tuple[str, str]:
        return self.statements[a].text, self.statements[b].text

    def overrule(self, pair: Pair, verdict: PairRelation) -> None:
        self._known[pair] = verdict

    def by_subject(self, a: int, b: int) -> PairRelation:
        """Say how close two statements are, given that they neither repeat nor contradict."""
        tags = self._tags[a] & self._tags[b]
        if not tags:
            return PairRelation.APART
        shared = self._wordings[a].content & self._wordings[b].content
        words = frozenset(word for word in shared if not is_everyday(word))
        if not self._is_narrow(tags):
            rare = frozenset(word for word in words if self._word_counts[word] <= _NARROW_COUNT)
            if weight_of(rare) >= 2:
                return PairRelation.LOOSE
            return PairRelation.APART
        shares_tags = len(tags) > 1
        shares_a_word = weight_of(words) >= 1
        if shares_tags and shares_a_word:
            return PairRelation.SAME_SUBJECT
        if shares_tags or shares_a_word:
            return PairRelation.LOOSE
        return PairRelation.APART

    def may_repeat(self, a: int, b: int) -> bool:
        """False if each statement has a number, name or literal that the other lacks."""
        left = self._wordings[a]
        right = self._wordings[b]
        return not (own_values(left, right) and own_values(right, left))

    def _features(self, position: int) -> frozenset[str]:
        words = self._wordings[position].content or frozenset([self.statements[position].text])
        return words.union(f"tag {tag}" for tag in self._tags[position])

    def _compare(self, a: int, b: int) -> PairRelation:
        ours = self.statements[a]
        theirs = self.statements[b]
        if _are_for_different_paths(ours, theirs):
            return PairRelation.APART  # Tabs in one kind of file allow spaces in another.
        verdict = relation(ours.text, theirs.text)
        if verdict == "conflict" and _are_sections_of_one_file(ours, theirs):
            return PairRelation.APART  # Its author meant both, as for "Backend" and "Frontend".
        if verdict == "conflict":
            return PairRelation.CONFLICT
        if verdict == "duplicate":
            return PairRelation.DUPLICATE
        if verdict == "related" and _may_be_rivals(self._wordings[a], self._wordings[b]):
            return PairRelation.UNCLEAR
        return self.by_subject(a, b)

    def _is_narrow(self, tags: frozenset[str]) -> bool:
        if tags not in self._narrow:
            rarest, *others = sorted((self._tagged[tag] for tag in tags), key=len)
            self._narrow[tags] = len(rarest.intersection(*others)) <= _NARROW_COUNT
        return self._narrow[tags]


def _are_for_different_paths(a: Statement, b: Statement) -> bool:
    return bool(a.holder.paths and b.holder.paths) and set(a.holder.paths).isdisjoint(
        b.holder.paths
    )


def _are_sections_of_one_file(a: Statement, b: Statement) -> bool:
    return file_of(a.original.origin) == file_of(b.original.origin) and a.heading != b.heading


def _may_be_rivals(left: Wording, right: Wording) -> bool:
    """Whether two statements share more than a subject, and so may answer one question."""
    if left.denied & right.affirmed or right.denied & left.affirmed:
        return True
    if min(weight_of(left.content - right.content), weight_of(right.content - left.content)) <= 1:
        return True
    shared = overlap(left.content, right.content)
    if own_values(left, right) and own_values(right, left):
        return shared >= _RIVAL_OVERLAP_WITH_VALUES
    return shared >= _RIVAL_OVERLAP
