"""Reads a sentence as a claim: what it is about, which values it gives, and what it denies."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from cyberbrain.text import lexicon
from cyberbrain.text.quantities import standardise
from cyberbrain.text.terms import STOP_CHARACTERS, STOP_WORDS, fold, is_cjk, stem

# What a part of a claim is. The alternatives and scopes of the lexicon add a kind for each set.
WORD, NAME, NUMBER, ORDER, SCOPE = "word", "name", "number", "order", "scope"
# What the other words do.
_NEGATE, _REJECT, _QUALIFY, _LINK, _SELECT = "not", "but not", "for", "must", "use"
_FILL, _BREAK = "the", ","

# A Chinese word is about two characters long.
_CHARACTER_WEIGHT = 0.5
_TOKEN = (
    r"(?a)[a-z]{2,9}://[!-~]*[\w/]|(?:--|[#@$.]|~?/)?\w+(?:[-./:@'_+=]\w+)*(?:\+\+|#|/)?"
    r"|[,;:()—。]|\.(?= )|[^\0-\x7f]"
)
_LONGEST_CHINESE_ENTRY = 4
# In the middle of a sentence these deny only what follows.
_NEW_DENIAL = frozenset(["no", "never", "don't", "avoid"])


class Part(NamedTuple):
    """A word or value that carries meaning. `key` is the same for its synonyms and inflections."""

    key: str
    kind: str
    weight: float
    # In the subject, or in a phrase such as "for the backend".
    in_topic: bool
    denied: bool
    # After a word such as "use" or "is", where a statement gives its one answer.
    is_answer: bool


class Claim(NamedTuple):
    """The parts of a sentence in order, with views of them that make comparing quick."""

    parts: tuple[Part, ...]
    keys: frozenset[str]
    weights: dict[str, float]
    weight: float
    asserted: frozenset[str]
    denied: frozenset[str]
    values: Counter[str]


@lru_cache(maxsize=16384)
def read_claim(sentence: str) -> Claim:
    """Analyse an English, Chinese or mixed sentence. The result is shared: do not change it."""
    parts = tuple(part for clause in _clauses(_tokens(sentence)) for part in clause)
    weights = {part.key: part.weight for part in parts}
    return Claim(
        parts=parts,
        keys=frozenset(weights),
        weights=weights,
        weight=sum(weights.values()),
        asserted=frozenset(part.key for part in parts if not part.denied),
        denied=frozenset(part.key for part in parts if part.denied),
        values=Counter(part.key for part in parts if part.kind in (NAME, NUMBER)),
    )


class _Token(NamedTuple):
    key: str
    kind: str
    weight: float = 1.0


class _Clause:
    def __init__(self, *, in_topic: bool, denied: bool = False) -> None:
        self.in_topic, self.denied = in_topic, denied
        self.linked = self.selecting = False
        self.found: list[tuple[_Token, bool, bool]] = []

    def parts(self) -> list[Part]:
        # With no verb to end it, the subject is only a guess: the opening word.
        return [
            Part(*token, topic and (self.linked or place * token.weight < 1), self.denied, answer)
            for place, (token, topic, answer) in enumerate(self.found)
        ]

    def has_predicate(self) -> bool:
        return not all(topic for _, topic, _ in self.found)


def _clauses(tokens: list[_Token]) -> Iterator[list[Part]]:
    clause = _Clause(in_topic=True)
    for token in tokens:
        if token.kind == _REJECT and clause.denied and token.key in ("without", "unless"):
            clause.denied = False  # "Never deploy without a review" asks for both.
        elif token.kind in (_BREAK, _REJECT) or (
            token.key in _NEW_DENIAL and clause.has_predicate()
        ):
            yield clause.parts()
            clause = _Clause(in_topic=False, denied=token.kind != _BREAK)
        elif token.kind in (_NEGATE, _LINK, _SELECT, _QUALIFY):
            clause.selecting = token.kind == _SELECT
            clause.denied ^= token.kind == _NEGATE
            clause.in_topic, clause.linked = token.kind == _QUALIFY, True
        elif token.kind != _FILL:
            clause.found.append((token, clause.in_topic, clause.selecting))
    yield clause.parts()


def _tokens(sentence: str) -> list[_Token]:
    text = _rephrase(unicodedata.normalize("NFKC", sentence).replace("’", "'"))
    in_chinese = any(map(is_cjk, text)) if not text.isascii() else False
    pieces = re.findall(_TOKEN, standardise(text))
    tokens: list[_Token] = []
    place = 0
    while place < len(pieces):
        piece, length = pieces[place], 1
        if is_cjk(piece):
            token, length = _chinese_token(pieces[place : place + _LONGEST_CHINESE_ENTRY])
            tokens.append(token)
        elif piece in ",;:()—。.":
            tokens.append(_Token(piece, _BREAK))
        elif piece[-1].isalnum() or len(piece) > 1:
            tokens += _latin_tokens(piece, opens=not place, in_chinese=in_chinese)
        place += length
    return tokens


def _rephrase(text: str) -> str:
    if not text.isascii():
        text = "".join(char if is_cjk(char) or char.isascii() else fold(char) for char in text)
    text = _phrases().sub(lambda match: lexicon.PHRASES[match[1].lower()], text)
    text = re.sub("每个?(?=周[一二三四五六日])", "", text)
    # "Prefer A over B", "use A not B" and "moved from B to A" all turn B down.
    text = re.sub(r"(?i)(\b(?:prefer|favou?r|choose)\w* [^,;]{1,60}? )over ", r"\1rather ", text)
    text = re.sub(r"(?i)(\b(?:use|prefer)s? (?:\S+ ){1,3}?)(?:and )?not ", r"\1rather ", text)
    moved = r"(?i)(\b(?:mov|switch|migrat|chang)\w+ (?:\S+ ){0,3})from ((?:\S+ ){1,3})to "
    return re.sub(moved, r"\1 rather \2, ", text)


def _chinese_token(chars: list[str]) -> tuple[_Token, int]:
    for length in range(len(chars), 0, -1):
        if token := _known().get("".join(chars[:length])):
            return token, length
    kind = _FILL if chars[0] in STOP_CHARACTERS else WORD
    return _Token(chars[0], kind, _CHARACTER_WEIGHT), 1


def _latin_tokens(piece: str, *, opens: bool, in_chinese: bool) -> list[_Token]:
    word = piece.lower().removesuffix("'s")
    if word.endswith("n't"):
        return [_Token(word, _NEGATE)]
    if quantity := re.fullmatch(r"v?(\d[\d.:/-]*s?)([a-z]{0,2}|-[a-z]+)", word):
        unit = (
            _latin_tokens(quantity[2].lstrip("-"), opens=False, in_chinese=False)
            if quantity[2]
            else []
        )
        return [_Token(quantity[1], NUMBER), *unit]
    if not opens and piece[0].isupper() and len(piece) <= 2 and word not in ("i", "pr", "db"):
        return [_Token(word, NAME)]
    if known := _look_up(word):
        return [known]
    if word in STOP_WORDS:
        return [_Token(word, _FILL)]
    if re.fullmatch(r"[a-z]+(?:-[a-z]+)+", word):
        halves = (_look_up(half) for half in word.split("-"))
        return [
            known or _Token(stem(half), NAME)
            for half, known in zip(word.split("-"), halves, strict=True)
        ]
    if not word.isalpha():
        return [_Token(word.rstrip("/"), NAME)]
    named = in_chinese or not piece[1 if opens else 0 :].islower()
    return [_Token(stem(word), NAME if named and len(word) > 1 else WORD)]


@cache
def _phrases() -> re.Pattern[str]:
    spelt = (rf"\b{each}(?=s?\b)" if each.isascii() else each for each in lexicon.PHRASES)
    return re.compile(f"({'|'.join(spelt)})s?", re.ASCII | re.IGNORECASE)


def _look_up(word: str) -> _Token | None:
    if word in _known():
        return _known()[word]
    forms = (word.removesuffix("s"), word.removesuffix("ly"), f"{stem(word)}*")
    return next(filter(None, map(_known().get, forms)), None)


@cache
def _known() -> dict[str, _Token]:
    """The lexicon by word and, with a star, by stem."""
    known: dict[str, _Token] = {}

    def add(words: list[str], kind: str) -> None:
        for word in words:
            known[word] = _Token(words[0] if " " in kind else stem(words[0]), kind)
            # A stem is too blunt for alternatives: it would make "week" of "weekly".
            if kind in (WORD, _LINK, _SELECT, _NEGATE):
                known[f"{stem(word)}*"] = known[word]

    for words, kind in (
        (lexicon.WHOLE_WORDS, WORD),
        (lexicon.FILLERS, _FILL),
        (lexicon.LINKS, _LINK),
        (lexicon.SELECTORS, _SELECT),
        (lexicon.QUALIFIERS, _QUALIFY),
        (lexicon.REJECTORS, _REJECT),
        (lexicon.NEGATORS, _NEGATE),
        ("but 但 但是", _BREAK),
    ):
        for word in words.split():
            add([word], kind)
    for group in lexicon.SYNONYMS.split(","):
        add(group.split(), WORD)
    add(lexicon.BEFORE.split(), ORDER)
    add(lexicon.AFTER.split(), ORDER)
    for sets, family in ((lexicon.ALTERNATIVES, "choice"), (lexicon.SCOPES, SCOPE)):
        for number, members in enumerate(sets.split(",")):
            for member in members.split():
                add(member.split("/"), f"{family} {number}")
    return known
