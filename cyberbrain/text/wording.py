"""Splits a sentence into the words, values and denials by which it is compared with another."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from cyberbrain.text.literals import LITERAL, literal_of, names_in
from cyberbrain.text.terms import STOP_WORDS, fold, is_cjk, stem, words

# Words that can come or go without changing what a sentence says.
_FILLERS = frozenset(["a", "an", "the", "always", "please", *"的了是在把都也请"])
_CHINESE_ALWAYS = re.compile("统一|一律|总是|务必")
# Nearly every rule has this verb, so it shows nothing about a sentence's subject.
_USE = frozenset(["use", "用"])
_DENIALS = re.compile(
    r"\b(?:not|no|never|cannot|without|avoid|forbidden|disabled?|instead of|rather than"
    r"|nicht|keine?|nie|pas|jamais|nunca|nao|не)\b|n't\b"
    r"|[不没](?![同断错仅])[要能得再有]?|[勿未]|^别|禁止|严禁|避免|关闭|❌"
)
# A contrast, as in "uv instead of pip", starts a clause of its own.
_CLAUSE_BREAK = re.compile(r"[,;:()。—]|[.!?] |(?=\binstead of\b|\brather than\b|\bbut\b|而不)")
_NUMBER_WORDS = "zero one two three four five six seven eight nine ten eleven twelve"
_DIGITS_OF = {word: str(number) for number, word in enumerate(_NUMBER_WORDS.split())}
# A lone 一 is usually an article, or part of a word.
_CHINESE_NUMBER_OR_CHARACTER = re.compile(r"[零一二两三四五六七八九十百千万]+|.")
_CHINESE_NUMERALS = "零二两三四五六七八九十千万"
_DO_NOT = re.compile(r"\bdo(?:es)?(?:n't| not)\b")
_COMPARISONS = str.maketrans({"<": " below ", "≤": " below ", ">": " above ", "≥": " above "})
_LITERAL_MARK = "\0"


class Wording(NamedTuple):
    """A sentence as tokens: English stems, CJK characters, numbers and whole literals."""

    # In order, with modals and prepositions, but without fillers and denials.
    tokens: tuple[str, ...]
    # The tokens that are not stop words.
    content: frozenset[str]
    # The content that is a number, or a literal such as a path, URL or code span.
    values: frozenset[str]
    # The content that is capitalised in the middle of a sentence.
    names: frozenset[str]
    # The content of the clauses that hold a denial, less what another clause affirms.
    denied: frozenset[str]
    # The rest of the content.
    affirmed: frozenset[str]
    has_denial: bool
    # The writing systems other than Latin, such as CJK or CYRILLIC.
    scripts: frozenset[str]


@lru_cache(maxsize=16384)
def read_wording(sentence: str) -> Wording:
    """Split an English, Chinese or mixed sentence. Other languages get no stems or stop words."""
    literals: list[str] = []

    def set_aside(match: re.Match[str]) -> str:
        literal = literal_of(match)
        literals.append(literal)
        return _LITERAL_MARK + match[0].partition(literal)[2]

    plain = unicodedata.normalize("NFKC", sentence).replace(_LITERAL_MARK, " ")
    prose = _CHINESE_ALWAYS.sub("", fold(LITERAL.sub(set_aside, plain))).translate(_COMPARISONS)
    tokens: list[_Token] = []
    affirmed: set[str] = set()
    denied: set[str] = set()
    has_denial = False
    for clause in _CLAUSE_BREAK.split(prose):
        denials = len(_DENIALS.findall(clause))
        found = _tokens_of(clause, literals)
        tokens += found
        # Two denials cancel out, as in "Never deploy without a review".
        side = denied if denials % 2 else affirmed
        side.update(token.text for token in found if token.is_content)
        has_denial = has_denial or side is denied
    return Wording(
        tokens=tuple(token.text for token in tokens),
        content=frozenset(affirmed | denied),
        values=frozenset(token.text for token in tokens if token.is_value),
        names=frozenset(names_in(plain) & (affirmed | denied)),
        denied=frozenset(denied - affirmed),
        affirmed=frozenset(affirmed),
        has_denial=has_denial,
        scripts=_scripts_of(prose),
    )


def weight_of(tokens: frozenset[str]) -> float:
    """Count the words in `tokens`. A CJK character is half a word."""
    characters = sum(1 for token in tokens if is_cjk(token))
    return len(tokens) - characters / 2


def kind_of(value: str) -> str:
    """Classify a value or name. Only two of one kind can be rivals: 30 may well equal 三十."""
    if is_cjk(value):
        return "Chinese number"
    if value.lstrip("-")[:1].isdigit():
        return "number"
    if "://" in value:
        return "address"
    return "name"


class _Token(NamedTuple):
    text: str
    is_content: bool = True
    is_value: bool = False


def _tokens_of(clause: str, literals: list[str]) -> list[_Token]:
    """Tokenise a clause, taking a literal off the front of `literals` for each mark."""
    tokens = []
    for position, stretch in enumerate(clause.split(_LITERAL_MARK)):
        if position:
            tokens.append(_Token(literals.pop(0), is_value=True))
        for word in words(_DENIALS.sub(" ", _DO_NOT.sub(" ", stretch))):
            tokens += _tokens_of_word(word)
    return [token for token in tokens if token.text not in _FILLERS]


def _tokens_of_word(word: str) -> list[_Token]:
    if is_cjk(word):
        pieces = _CHINESE_NUMBER_OR_CHARACTER.findall(word)
        return [_Token(piece, piece not in _USE, _is_numeral(piece)) for piece in pieces]
    if word in _DIGITS_OF:
        return [_Token(_DIGITS_OF[word], is_value=True)]
    if word in STOP_WORDS or word in _FILLERS:
        return [_Token(word, is_content=False)]
    return [_Token(stem(word), is_content=stem(word) not in _USE)]


def _is_numeral(piece: str) -> bool:
    return any(char in _CHINESE_NUMERALS for char in piece)


def _scripts_of(text: str) -> frozenset[str]:
    if text.isascii():
        return frozenset()
    letters = (char for char in set(text) if char.isalpha())
    return frozenset(unicodedata.name(char, "").partition(" ")[0] for char in letters) - {"LATIN"}
