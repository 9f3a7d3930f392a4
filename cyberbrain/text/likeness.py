"""Guesses from their words whether two sentences repeat, contradict or resemble each other.

The guess may flag, rank or advise. Only `is_same_text` and `includes`, which do not guess, may
decide that a statement need not be served.
"""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import Literal

from cyberbrain.text.literals import literals_in
from cyberbrain.text.terms import STOP_WORDS, is_cjk, terms
from cyberbrain.text.wording import Wording, kind_of, read_wording, weight_of

Relation = Literal["duplicate", "conflict", "related"]

# Shares of their content that two sentences must have in common.
_RELATED = 0.3
_DUPLICATE = 0.5
_CONFLICT = 0.6
_NEARLY_ALL = 0.75
# What follows one of these answers a question, such as which tool or which place.
_BEFORE_AN_ANSWER = frozenset(["use", "with", "is", "are", "in", "on", "at", "用"])
# In normalised text, where full-width marks have become ASCII ones.
_SENTENCE_END = r"(?:\. |[!?;。])"


def is_same_text(a: str, b: str) -> bool:
    """Whether two texts differ only in spacing, closing punctuation, or the case of their prose."""
    return _normalised(a) == _normalised(b) and literals_in(a) == literals_in(b)


def includes(summary: str, statement: str) -> bool:
    """Whether `summary` has `statement` word for word, as whole sentences."""
    text = re.escape(_normalised(statement))
    start = rf'(?:^|{_SENTENCE_END} ?|— |": )'
    end = rf"(?:$|[.!。 ]*{_SENTENCE_END}| —|(?<=[?;]))"
    found = re.search(start + text + end, _normalised(summary))
    return found is not None and literals_in(statement) <= literals_in(summary)


def has_same_words(a: str, b: str) -> bool:
    """Whether they differ only in articles, inflections, "always", or how a denial is put."""
    return is_same_text(a, b) or (
        bool(read_wording(a).tokens) and read_wording(a) == read_wording(b)
    )


def similarity(a: str, b: str) -> float:
    """Return the Jaccard index of the sentences' search terms, from 0 to 1."""
    left = _term_set(a)
    right = _term_set(b)
    shared = len(left & right)
    if shared:
        return shared / (len(left) + len(right) - shared)
    return float(is_same_text(a, b))


def relation(a: str, b: str) -> Relation | None:
    """Guess how two sentences relate, in either order: `related` if unsure, None if unlike."""
    if is_same_text(a, b):
        return "duplicate"
    left = read_wording(min(a, b))
    right = read_wording(max(a, b))
    shared = overlap(left.content, right.content)
    if shared < _RELATED:
        return None
    # A translation shares its names and code with the original, and nothing else can be compared.
    if left.scripts != right.scripts:
        return "related"
    if _deny_each_other(left, right) or _give_other_values(left, right):
        return "conflict"
    if shared >= _CONFLICT and _give_other_answers(left, right):
        return "conflict"
    if shared >= _DUPLICATE and _is_rewording(left, right):
        return "duplicate"
    return "related"


def overlap(left: frozenset[str], right: frozenset[str]) -> float:
    """Return the Dice coefficient of two sets of tokens, from 0 to 1."""
    shared = left & right
    if not shared:
        return 0
    return 2 * weight_of(shared) / (weight_of(left) + weight_of(right))


def _deny_each_other(left: Wording, right: Wording) -> bool:
    """Whether one sentence denies what the other affirms, and they differ in little else."""
    if left.has_denial and right.has_denial:
        # "Use uv, not pip" against "Use pip, not uv".
        is_crosswise = left.denied & right.affirmed and right.denied & left.affirmed
        return (
            bool(is_crosswise) and left.content == right.content and not left.denied & right.denied
        )
    if right.has_denial:
        return _denies(right, left)
    return left.has_denial and _denies(left, right)


def _denies(negative: Wording, positive: Wording) -> bool:
    # "Prefer uv to pip" agrees with "Use uv, not pip", as it names both.
    if _is_mostly_in(negative.affirmed, positive.content):
        return False
    if negative.values - positive.values and positive.values - negative.values:
        return False
    shared = negative.content & positive.content
    only_denied = negative.denied - positive.content
    only_affirmed = positive.content - negative.content
    return (
        bool(negative.denied & positive.content)
        and weight_of(shared - negative.values) >= 1
        and overlap(negative.content, positive.content) >= _CONFLICT
        and weight_of(only_denied | only_affirmed) <= 1
    )


def _give_other_values(left: Wording, right: Wording) -> bool:
    """Whether the sentences say much the same, but each with one value or name of its own."""
    ours = own_values(left, right)
    theirs = own_values(right, left)
    if len(ours) != 1 or len(theirs) != 1 or left.has_denial or right.has_denial:
        return False
    our_value = min(ours)
    their_value = min(theirs)
    if kind_of(our_value) != kind_of(their_value):
        return False
    if _is_subject(our_value, left) and _is_subject(their_value, right):
        return False
    our_words = _words_around(our_value, left)
    their_words = _words_around(their_value, right)
    # Where each has a word of its own, that is what its value is for.
    if weight_of(our_words - right.content) >= 1 and weight_of(their_words - left.content) >= 1:
        return False
    return (
        weight_of(left.content & right.content) >= 1.5
        and overlap(our_words, their_words) >= _CONFLICT
    )


def own_values(sentence: Wording, other: Wording) -> frozenset[str]:
    """Return the numbers, literals and names of `sentence` that `other` lacks."""
    return (sentence.values | sentence.names) - other.content


def _words_around(value: str, sentence: Wording) -> frozenset[str]:
    """Return the sentence's content without the value, or the unit that follows a number."""
    position = sentence.tokens.index(value)
    length = 2 if kind_of(value) == "number" else 1
    return sentence.content.difference(sentence.tokens[position : position + length])


def _is_subject(value: str, sentence: Wording) -> bool:
    """Whether the value opens the sentence, as in "Service 12 listens on port 80"."""
    before = frozenset(sentence.tokens[: sentence.tokens.index(value)])
    return weight_of(before & sentence.content) <= 1 and before.isdisjoint(_BEFORE_AN_ANSWER)


def _give_other_answers(left: Wording, right: Wording) -> bool:
    """Whether just one word differs, and names a choice: "with pnpm" against "with yarn"."""
    ours = left.content - right.content
    theirs = right.content - left.content
    if len(ours) != 1 or len(theirs) != 1 or left.has_denial or right.has_denial:
        return False
    subject = left.content & right.content
    return (
        weight_of(subject) >= 2 and _is_answer(min(ours), left) and _is_answer(min(theirs), right)
    )


def _is_answer(word: str, sentence: Wording) -> bool:
    position = sentence.tokens.index(word)
    following = sentence.tokens[position + 1 : position + 2]
    ends_phrase = all(token in STOP_WORDS or is_cjk(token) for token in following)
    if position == 0 or not ends_phrase:
        return False
    previous = sentence.tokens[position - 1]
    return previous in _BEFORE_AN_ANSWER or previous.isdigit()


def _is_rewording(left: Wording, right: Wording) -> bool:
    """Whether one sentence rearranges the other, or only adds a little to it.

    Where one word stands in the place of another, that word is likely to be the point.
    """
    if left.tokens == right.tokens:
        return left.denied == right.denied and left.has_denial == right.has_denial
    if sorted(left.tokens) == sorted(right.tokens):
        return False  # "From staging to prod" has the words of "from prod to staging".
    if own_values(left, right) and own_values(right, left):
        return False
    if any(kind_of(value) == "number" for value in left.values ^ right.values):
        return False
    if not _agree_on_denials(left, right):
        return False
    shared = left.content & right.content
    if _in_order(left, shared) == _in_order(right, shared):
        return _only_adds(left, right) or _only_adds(right, left)
    return weight_of(shared) >= 3 or shared in (left.content, right.content)


def _agree_on_denials(left: Wording, right: Wording) -> bool:
    """Whether both deny one thing, or else neither denies much of what the other affirms."""
    if left.denied & right.denied:
        return True
    return not (
        _is_mostly_in(left.denied, right.affirmed) or _is_mostly_in(right.denied, left.affirmed)
    )


def _only_adds(longer: Wording, shorter: Wording) -> bool:
    """Whether `longer` has every token of `shorter`, and a little content of its own."""
    return (
        shorter.content < longer.content
        and set(shorter.tokens) < set(longer.tokens)
        and overlap(shorter.content, longer.content) >= _NEARLY_ALL
    )


def _in_order(sentence: Wording, wanted: frozenset[str]) -> list[str]:
    return [token for token in dict.fromkeys(sentence.tokens) if token in wanted]


def _is_mostly_in(tokens: frozenset[str], others: frozenset[str]) -> bool:
    return bool(tokens) and 2 * weight_of(tokens & others) >= weight_of(tokens)


@lru_cache(maxsize=16384)
def _term_set(sentence: str) -> frozenset[str]:
    return frozenset(terms(sentence))


@lru_cache(maxsize=16384)
def _normalised(text: str) -> str:
    """As `terms.normalise`, but accents stay: they may be all that tells two words apart."""
    folded = unicodedata.normalize("NFKC", text).casefold().replace("’", "'")
    return " ".join(folded.split()).rstrip(" .!。")
