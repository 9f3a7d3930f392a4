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
WORD, NAME, NUMBER, ORDER = "word", "name", "number", "order"
CHOICE, SCOPE = "choice", "scope"
# What the other words do.
_NEGATE, _REJECT, _QUALIFY, _LINK, _SELECT = "not", "but not", "for", "must", "use"
_FILL, _BREAK = "the", ","

# A Chinese word is about two characters long.
_CHARACTER_WEIGHT = 0.5
_TOKEN = (
    r"(?a)[a-z]{2,9}://[!-~]*[\w/]|(?:--|[#@$.]|~?/|(?<![\w-])-(?=\d))?"
    r"\w+(?:[-./:@'_+=]\w+)*(?:\+\+|#|/)?"
    r"|[,;:()—。]|\.(?= )|[\u0370-\u1fff]+|[^\0-\x7f]"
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
    # The word, such as "use" or "in", that introduces this part as the statement's one answer.
    selector: str


class Claim(NamedTuple):
    """The parts of a sentence in order, with views of them that make comparing quick."""

    parts: tuple[Part, ...]
    keys: frozenset[str]
    weights: dict[str, float]
    weight: float
    asserted: frozenset[str]
    denied: frozenset[str]
    values: Counter[str]
    # Which groups of `lexicon.SENSES` its verbs belong to.
    senses: frozenset[int]


@lru_cache(maxsize=16384)
def read_claim(sentence: str) -> Claim:
    """Analyse an English, Chinese or mixed sentence. The result is shared: do not change it."""
    tokens = _tokens(sentence)
    parts = tuple(part for clause in _clauses(tokens) for part in clause)
    weights = {part.key: part.weight for part in parts}
    return Claim(
        parts=parts,
        keys=frozenset(weights),
        weights=weights,
        weight=sum(weights.values()),
        asserted=frozenset(part.key for part in parts if not part.denied),
        denied=frozenset(part.key for part in parts if part.denied),
        values=Counter(part.key for part in parts if part.kind in (NAME, NUMBER)),
        senses=frozenset(_senses()[token.key] for token in tokens if token.key in _senses()),
    )


def do_one_job(one: Part, other: Part) -> bool | None:
    """Whether these are two tools for the same job. None unless both are well known."""
    ours, theirs = _tools().get(one.key), _tools().get(other.key)
    return ours and theirs and ours.job == theirs.job and ours != theirs


class _Tool(NamedTuple):
    job: int
    name: str


class _Token(NamedTuple):
    key: str
    kind: str
    weight: float = 1.0


class _Clause:
    """A stretch of a sentence that is asserted or denied as a whole, gathered word by word."""

    def __init__(self, *, opens: bool, denied: bool = False) -> None:
        self.opens, self.in_topic, self.denied = opens, opens, denied
        self.linked, self.selector = False, ""
        self.found: list[tuple[_Token, bool, str]] = []

    def link(self, token: _Token) -> None:
        """Take in a word that ends the subject and sets the role of what follows."""
        if token.key in ("is", "are") and self.opens and not any(t for _, t, _ in self.found):
            # The opening verb was a noun after all, as in "Host web-01 is".
            self.found = [(found, True, "") for found, _, _ in self.found]
        self.selector = token.key if token.kind == _SELECT else ""
        self.denied ^= token.kind == _NEGATE
        self.in_topic, self.linked = token.kind == _QUALIFY, True

    def parts(self) -> list[Part]:
        end = len(self.found) if self.linked else self._guess_subject_length()
        return [
            Part(*token, topic and place < end and not _is_measure(token), self.denied, selector)
            for place, (token, topic, selector) in enumerate(self.found)
        ]

    def _guess_subject_length(self) -> int:
        """With no verb to end it, take the opening word, and its number as in "Service 12"."""
        tokens = [token for token, _, _ in self.found]
        length = 2 if tokens and tokens[0].weight < 1 else 1
        numbered = len(tokens) > length + 1 and tokens[length].kind == NUMBER
        return length + numbered

    def has_predicate(self) -> bool:
        return not all(topic for _, topic, _ in self.found)


def _is_measure(token: _Token) -> bool:
    """A duration or a time of day is never a subject, even after "for"."""
    return token.kind == NUMBER and (token.key.endswith("s") or ":" in token.key)


def _clauses(tokens: list[_Token]) -> Iterator[list[Part]]:
    clause = _Clause(opens=True)
    for token in tokens:
        if token.kind == _REJECT and clause.denied and token.key in ("without", "unless"):
            clause.denied = False  # "Never deploy without a review" asks for both.
        elif token.kind in (_BREAK, _REJECT) or (
            token.key in _NEW_DENIAL and clause.has_predicate()
        ):
            yield clause.parts()
            clause = _Clause(opens=False, denied=token.kind != _BREAK)
        elif token.kind in (_NEGATE, _LINK, _SELECT, _QUALIFY):
            clause.link(token)
        elif token.kind != _FILL:
            clause.found.append((token, clause.in_topic, clause.selector))
    yield clause.parts()


def _tokens(sentence: str) -> list[_Token]:
    text = _rephrase(unicodedata.normalize("NFKC", sentence).replace("’", "'"))
    in_chinese = not text.isascii() and any(map(is_cjk, text))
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
            opens = not place or pieces[place - 1] == "."
            if piece.isdigit() and _is_amount(pieces, place):
                tokens.append(_Token("has", _LINK))
            tokens += _latin_tokens(piece, opens=opens, in_chinese=in_chinese)
        place += length
    return tokens


def _is_amount(pieces: list[str], place: int) -> bool:
    """The number in "3 times" or "returns 502" is a value, where that in "Service 12" is a name."""
    is_counted = any(piece.lower() in lexicon.COUNTED.split() for piece in pieces[place + 1 :][:1])
    return is_counted or (place > 1 and bool(re.fullmatch(r"[a-z]+[^sui]s", pieces[place - 1])))


def _rephrase(text: str) -> str:
    if not text.isascii():
        text = "".join(char if is_cjk(char) or char.isascii() else fold(char) for char in text)
    text = _phrases().sub(lambda match: lexicon.PHRASES[match[1].lower()], text)
    for source, plainer in lexicon.REWRITES:
        text = re.sub(source, plainer, text)
    return text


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
    if quantity := re.fullmatch(r"v?(-?\d[\d.:/-]*s?)([a-z]{0,2}|-[a-z]+)", word):
        unit = quantity[2].lstrip("-")
        units = [_look_up(unit) or _Token(stem(unit), WORD)] if unit else []
        return [_Token(quantity[1], NUMBER), *units]
    if not opens and len(piece) <= 2 and piece.istitle() and piece != "I":
        return [_Token(word, NAME)]  # "Plan A" and "in Go", which look like common words.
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
    named = in_chinese or len(word) == 1 or not piece[1 if opens else 0 :].islower()
    return [_Token(stem(word), NAME if named else WORD)]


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
def _senses() -> dict[str, int]:
    groups = enumerate(lexicon.SENSES.split(","))
    return {stem(word): number for number, group in groups for word in group.split()}


@cache
def _tools() -> dict[str, _Tool]:
    return {
        token.key: _Tool(job, name)
        for job, names in enumerate(lexicon.TOOLS.split(","))
        for name in names.split()
        for token in _tokens(name.replace("/", " "))
    }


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
    for sets, family in ((lexicon.ALTERNATIVES, CHOICE), (lexicon.SCOPES, SCOPE)):
        for number, members in enumerate(sets.split(",")):
            for member in members.split():
                add(member.split("/"), f"{family} {number}")
    return known
