"""Turns text into search terms: English stems, and CJK single characters plus bigrams."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from itertools import filterfalse
from operator import add

import Stemmer

# Kana, hangul and rare Han: like common Han, searched by character rather than by word.
_RARER_CJK = (("\u3041", "\u30ff"), ("\uac00", "\ud7af"), ("\U00020000", "\U0003134f"))
_FIRST_CJK = "\u3041"
_ACCENTS = "[\u0300-\u036f]"
# A Latin word, or a run of other letters. A class of CJK ranges takes milliseconds to compile.
_WORD = re.compile(r"[a-z0-9ß-öø-ɏ]+(?:'[a-z]+|\+\+|(?<=(?<![a-z0-9])[cf])#)?|[^\W\0-ɏ]+")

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


def words(text: str) -> list[str]:
    """Folded words in order. An unbroken run of CJK characters is one word."""
    return list(_long_words(text)) if len(text) > 2000 else _WORD.findall(fold(text))


@lru_cache(maxsize=1)  # A long task is read for its terms, its triggers and its spellings.
def _long_words(text: str) -> list[str]:
    return _WORD.findall(fold(text))


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """The English stem of a folded word, in letters and digits only."""
    stemmed: str = _stemmer.stemWord(word)
    if stemmed.isalnum():
        return stemmed
    return stemmed.replace("'", "").replace("++", "pp").replace("#", "sharp")


def terms(text: str) -> list[str]:
    """What the text is indexed and searched by, with repeats."""
    if text.isascii():
        return _stems(text)
    found: list[str] = []
    for word in words(text):
        if word >= _FIRST_CJK and is_cjk(word):
            found += [char for char in word if char not in STOP_CHARACTERS]
            found += [pair for pair in map(add, word, word[1:]) if pair not in STOP_BIGRAMS]
        elif word not in STOP_WORDS:
            found.append(stem(word))
    return found


def units(text: str) -> list[str]:
    """Stems and CJK characters in order, without stop words: what a phrase is matched by."""
    if text.isascii():
        return _stems(text)
    found: list[str] = []
    for word in words(text):
        if is_cjk(word):
            found += (char for char in word if char not in STOP_CHARACTERS)
        elif word not in STOP_WORDS:
            found.append(stem(word))
    return found


def _stems(text: str) -> list[str]:
    return list(map(stem, filterfalse(STOP_WORDS.__contains__, words(text))))


def estimate_tokens(text: str) -> int:
    """A cautious count of model tokens: four ASCII characters, or one of any other, to each."""
    narrow = len(text.encode("ascii", "ignore"))
    return -(-narrow // 4) + len(text) - narrow
