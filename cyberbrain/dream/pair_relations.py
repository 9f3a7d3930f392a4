"""How two statements of one scope stand to each other, by their wording and their tags."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import IntEnum

from cyberbrain.domain.origin import file_of
from cyberbrain.dream.neighbours import nearest_pairs
from cyberbrain.dream.statements import Statement
from cyberbrain.text.claims import CHOICE, NUMBER, WORD, Claim, read_claim
from cyberbrain.text.likeness import relation, trade_places
from cyberbrain.text.literals import names, particulars
from cyberbrain.text.term_weights import is_everyday
from cyberbrain.text.terms import fold

Pair = tuple[int, int]

# A tag says nothing once it is on more than a cluster's worth, and on this share of the scope.
_FEW, _BROAD_SHARE = 6, 0.3
# Tags or words that at most this many statements share mark out one subject.
_NARROW = 12
# Shares of meaning above which two statements may be rival answers to one question.
_SAME_FRAME, _SAME_FRAME_WITH_VALUES = 0.6, 0.5


class Kin(IntEnum):
    """The closer, the higher."""

    CONFLICT = 0
    # Alike, so that it may be a repeat, a contradiction or another subject.
    UNCLEAR = 1
    APART = 2
    # Probably of one subject: enough for three statements, but not for two.
    LOOSE = 3
    FACET = 4
    DUPLICATE = 5


class Kinship:
    """Statements are known by their positions. `near` has the pairs that are worth a look."""

    def __init__(self, statements: Sequence[Statement]) -> None:
        self.statements = statements
        self._claims = [read_claim(statement.text) for statement in statements]
        self._word_counts = Counter(key for claim in self._claims for key in claim.keys)
        tags = [frozenset(map(fold, statement.original.tags)) for statement in statements]
        self._tagged = defaultdict[str, set[int]](set)
        for position, own in enumerate(tags):
            for tag in own:
                self._tagged[tag].add(position)
        most = max(_FEW, _BROAD_SHARE * len(statements))
        broad = {tag for tag, tagged in self._tagged.items() if len(tagged) > most}
        self._tags = [own - broad for own in tags]
        self._narrow: dict[frozenset[str], bool] = {}
        self._known: dict[Pair, Kin] = {}
        self.near = sorted(nearest_pairs([self._features(n) for n in range(len(statements))]))

    def of(self, a: int, b: int) -> Kin:
        pair = min(a, b), max(a, b)
        if pair not in self._known:
            self._known[pair] = self._judge(*pair)
        return self._known[pair]

    def overrule(self, pair: Pair, kin: Kin) -> None:
        self._known[pair] = kin

    def by_subject(self, a: int, b: int) -> Kin:
        """How close two statements are, given that they neither repeat nor contradict."""
        if not (topic := self._tags[a] & self._tags[b]):
            return Kin.APART
        claim = self._claims[a]
        shared = [key for key in claim.keys & self._claims[b].keys if not is_everyday(key)]
        if not self._is_narrow(topic):
            rare = sum(claim.weights[key] for key in shared if self._word_counts[key] <= _NARROW)
            return Kin.LOOSE if rare >= 2 else Kin.APART
        signs = (len(topic) > 1) + (sum(map(claim.weights.__getitem__, shared)) >= 1)
        return (Kin.APART, Kin.LOOSE, Kin.FACET)[signs]

    def may_repeat(self, a: int, b: int) -> bool:
        """Statements that each have a value of their own are not the same, whoever says so."""
        ours, theirs = self._values(a), self._values(b)
        return ours <= theirs or theirs <= ours

    def _values(self, position: int) -> set[str]:
        text, parts = self.statements[position].text, self._claims[position].parts
        return particulars(text) | names(text) | {p.key for p in parts if p.kind == NUMBER}

    def _features(self, position: int) -> frozenset[str]:
        words = self._claims[position].keys or frozenset([self.statements[position].text])
        return words.union(f"tag {tag}" for tag in self._tags[position])

    def _judge(self, a: int, b: int) -> Kin:
        ours, theirs = self.statements[a], self.statements[b]
        paths = set(ours.holder.paths), set(theirs.holder.paths)
        if all(paths) and paths[0].isdisjoint(paths[1]):
            return Kin.APART  # Tabs in one kind of file do not contradict spaces in another.
        verdict = relation(ours.text, theirs.text)
        if verdict == "conflict" and _are_sections_of_one_file(ours, theirs):
            return Kin.APART  # Its author meant both, as for "Backend" and "Frontend".
        if verdict == "related" and (
            _may_be_rivals(self._claims[a], self._claims[b]) or trade_places(ours.text, theirs.text)
        ):
            return Kin.UNCLEAR
        if verdict in ("duplicate", "conflict"):
            return Kin[verdict.upper()]
        return self.by_subject(a, b)

    def _is_narrow(self, topic: frozenset[str]) -> bool:
        if topic not in self._narrow:
            rarest, *others = sorted((self._tagged[tag] for tag in topic), key=len)
            self._narrow[topic] = len(rarest.intersection(*others)) <= _NARROW
        return self._narrow[topic]


def _are_sections_of_one_file(a: Statement, b: Statement) -> bool:
    files = {file_of(one.original.origin) for one in (a, b)}
    return a.heading != b.heading and len(files) == 1


def _may_be_rivals(left: Claim, right: Claim) -> bool:
    """Facets share a subject and say different things of it. Rivals share more than that."""
    if (left.asserted - left.denied) & right.denied or (
        right.asserted - right.denied
    ) & left.denied:
        return True
    shared = left.keys & right.keys
    weight = sum(map(left.weights.__getitem__, shared))
    if max(left.weight, right.weight) - weight <= 1:
        return True
    ours, theirs = ({p.kind for p in side.parts if p.key not in shared} for side in (left, right))
    if any(kind.startswith(CHOICE) for kind in ours & theirs):
        return True
    limit = _SAME_FRAME_WITH_VALUES if (ours & theirs) - {WORD} else _SAME_FRAME
    return 2 * weight >= limit * (left.weight + right.weight)
