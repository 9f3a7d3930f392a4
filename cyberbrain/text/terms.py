"""Turns text into search terms: stems of words, and character n-grams where there are no spaces."""

from __future__ import annotations

import re
import unicodedata
from functools import cache, lru_cache
from operator import add
from pathlib import Path

import Stemmer

TABLES = Path(__file__).with_name("tables")
TRADITIONAL_TABLE = TABLES / "traditional.txt"

# Kana, hangul and rare Han: like common Han, searched by character rather than by word.
_RARER_CJK = (("\u3041", "\u30ff"), ("\uac00", "\ud7af"), ("\U00020000", "\U0003134f"))
_FIRST_CJK = "\u3041"
# Thai and Lao, Myanmar, and Khmer: alphabets that are written without spaces.
_UNSPACED_ALPHABETS = (("\u0e01", "\u0eff"), ("\u1000", "\u109f"), ("\u1780", "\u17ff"))
_ACCENTS = "[\u0300-\u036f]"
_WORD_END = r"(?:'[a-z]+|\+\+|(?<=(?<![a-z0-9])[cf])#)?"
_ASCII_WORD = f"[a-z0-9]+{_WORD_END}"
_LATIN_WORD = f"[a-z0-9ß-öø-ɏ]+{_WORD_END}"
# In the scripts of South and South-East Asia, vowels are marks, which `\w` leaves out.
_WORD_WITH_MARKS = r"[\u0900-\u0963\u0966-\u0eff\u1000-\u1049\u1780-\u17d3]+"
# A class of CJK ranges would take milliseconds to compile.
_OTHER_WORD = r"[^\W\0-ɏ]+"
_MIXED_CASE_NAME = r"(?<![A-Za-z0-9])(?=[A-Za-z0-9]{1,30}?[A-Z])[A-Za-z0-9]{3,60}(?![A-Za-z0-9])"
_NAME_BREAK = r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z0-9]{2})(?=[A-Z][a-z]{2})"

STOP_WORDS = frozenset(
    """
    a about above after again all also am an and any are aren't as at be because been before
    being below between both but by can can't cannot could couldn't did didn't do does doesn't
    doing don't during each few for from further had hadn't has hasn't have haven't having he
    he's her here here's hers herself him himself his how how's i i'd i'll i'm i've if in into
    is isn't it it's its itself just let's may me might more most must my myself no nor not of
    on once only or other ought our ours ourselves own please same shall she she's should
    shouldn't so some such than that that's the their theirs them themselves then there there's
    these they they're they've this those through to too until us very was wasn't we we'd we'll
    we're we've were weren't what what's when where where's which while who who's whom whose
    why will with won't would wouldn't you you'd you'll you're you've your yours yourself
    """.split()  # noqa: SIM905
)
# Particles, pronouns and question words. They count within bigrams, but not alone.
STOP_CHARACTERS = frozenset("的了是吗呢吧啊呀嘛么什怎哪这那我你他她它们个之与和或在把被就都也")
STOP_BIGRAMS = frozenset(
    """
    什么 怎么 么样 如何 为什 哪个 哪些 哪里 这个 那个 一个 一下 我们 你们 他们 帮我 请问 可以
    是不 不是 有没 没有 能不 是否 多少
    """.split()  # noqa: SIM905
)

_stemmer = Stemmer.Stemmer("english", 0)


def fold(text: str) -> str:
    """Remove differences of letter case, accents and character width."""
    if text.isascii():
        return text.lower()
    plain = re.sub(_ACCENTS, "", unicodedata.normalize("NFKD", text))
    return unicodedata.normalize("NFC", plain).casefold().replace("’", "'")


def normalise(text: str) -> str:
    """The form in which two sentences count as the same: folded, with no closing punctuation."""
    return " ".join(fold(text).split()).rstrip(" .!。")


def is_cjk(word: str) -> bool:
    """Whether a word or term from this module is in a script without spaces."""
    return word >= _FIRST_CJK and (
        "\u3400" <= word < "\ua000" or any(low <= word[0] <= high for low, high in _RARER_CJK)
    )


def is_unspaced_alphabet(word: str) -> bool:
    """Whether a word or term is in an alphabet that is written without spaces, such as Thai."""
    return any(low <= word[:1] <= high for low, high in _UNSPACED_ALPHABETS)


def words(text: str) -> list[str]:
    """Return the folded words in order. An unbroken run of CJK characters is one word."""
    if text.isascii():
        return re.findall(_ASCII_WORD, text.lower())
    return re.findall(f"{_LATIN_WORD}|{_WORD_WITH_MARKS}|{_OTHER_WORD}", fold(text))


def simplify(text: str) -> str:
    """Convert Traditional Chinese characters to Simplified ones."""
    if text.isascii():
        return text
    return text.translate(_simplified_forms())


@cache
def _simplified_forms() -> dict[int, int]:
    traditional, simplified = TRADITIONAL_TABLE.read_text("utf-8").split()
    return str.maketrans(traditional, simplified)


def split_names(text: str, *, keep_whole: bool = False) -> str:
    """Put spaces between the words of each name such as `refreshAccessToken`.

    With `keep_whole` the name follows its words, so that `GitHub` still meets `github`.
    """

    def split(name: re.Match[str]) -> str:
        parts = re.split(_NAME_BREAK, name[0])
        if keep_whole and len(parts) > 1:
            parts.append(name[0])
        return " ".join(parts)

    if text[1:].islower():
        return text
    return re.sub(_MIXED_CASE_NAME, split, text)


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """The English stem of a folded word, in letters and digits only."""
    stemmed: str = _stemmer.stemWord(word)
    if stemmed.isalnum():
        return stemmed
    return stemmed.replace("'", "").replace("++", "pp").replace("#", "sharp")


def terms(text: str, *, stemmed: bool = True) -> list[str]:
    """Return what the text is indexed and searched by, in order and with repeats."""
    found: list[str] = []
    for word in words(simplify(split_names(text, keep_whole=True))):
        if word in STOP_WORDS:
            continue
        if word.isascii() or not (is_cjk(word) or is_unspaced_alphabet(word)):
            found.append(stem(word) if stemmed else word)
        else:
            found += _n_grams(word)
    return found


def _n_grams(word: str) -> list[str]:
    """Return CJK characters and their pairs; in an alphabet, each three letters in a row."""
    if not is_cjk(word):
        return [word[start : start + 3] for start in range(max(1, len(word) - 2))]
    characters = [char for char in word if char not in STOP_CHARACTERS]
    pairs = [pair for pair in map(add, word, word[1:]) if pair not in STOP_BIGRAMS]
    return characters + pairs


def tokens(text: str) -> list[str]:
    """Return stems and unspaced characters in order, stop words too: what a phrase is made of."""
    found: list[str] = []
    for word in words(simplify(text)):
        if word in STOP_WORDS:
            found.append(word)
        elif word.isascii() or not (is_cjk(word) or is_unspaced_alphabet(word)):
            found.append(stem(word))
        else:
            found += word
    return found


def without_stop_words(phrase: list[str]) -> list[str]:
    return [token for token in phrase if token not in STOP_WORDS and token not in STOP_CHARACTERS]


def estimate_tokens(text: str) -> int:
    """A cautious count of model tokens: four ASCII characters, or one of any other, to each."""
    narrow = len(text.encode("ascii", "ignore"))
    return -(-narrow // 4) + len(text) - narrow
