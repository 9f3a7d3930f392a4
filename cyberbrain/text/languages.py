"""Grammar words and stems of languages other than English and Chinese.

A memory's language is told when it is indexed: a sentence has enough grammar words to go by, and a
prompt of two words has not. A prompt is then stemmed in each language that the brain has.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache

import Stemmer

from cyberbrain.text.terms import STOP_WORDS, TABLES, terms, words

GRAMMAR_TABLE = TABLES / "grammar.tsv"

# Some list has almost any short word, so a few of them in ASCII letters show nothing.
_FEWEST_ASCII_WORDS = 3
_LEAST_SHARE = 0.15
_SHORTEST_HEAD = 4
_LONGEST_HEAD = 16
_SHORTEST_TAIL = 6


def language_of(text: str) -> str | None:
    """Return the code of the language with most grammar words in the text, unless it is English."""
    spelt = words(text)
    english = sum(word in STOP_WORDS for word in spelt)
    if english >= len(spelt) / 4:
        return None
    found = set(spelt)
    if not text.isascii():
        found.update(terms(text, stemmed=False))
    needed = max(_FEWEST_ASCII_WORDS, english + 1, _LEAST_SHARE * len(found))
    # Chinese characters alone do not make a text Japanese.
    found = {word for word in found if not "\u3400" <= word < "\ua000"} & _all_grammar_words()
    if _votes(found) < needed:
        return None
    votes = {language: _votes(found & grammar_words(language)) for language in _grammar_lines()}
    language = max(votes, key=votes.__getitem__)
    if votes[language] < needed:
        return None
    return language


def _votes(grammar_words: set[str]) -> int:
    return sum(1 if word.isascii() else _FEWEST_ASCII_WORDS for word in grammar_words)


def terms_in(language: str, text: str) -> list[str]:
    """Return the text's terms without that language's grammar words, stemmed by its rules.

    A long word may be a compound, such as `Datenbankmigration`, so its tails are terms too.
    """
    grammar = grammar_words(language)
    kept = [term for term in terms(text, stemmed=False) if term not in grammar]
    stems = stems_in(language, kept)
    return stems + [tail for stem in stems for tail in _tails(stem)]


def _tails(stem: str) -> list[str]:
    last_start = len(stem) - _SHORTEST_TAIL
    return [stem[start:] for start in range(_SHORTEST_HEAD, min(last_start, _LONGEST_HEAD) + 1)]


@cache
def grammar_words(language: str) -> frozenset[str]:
    return frozenset(_grammar_lines()[language].decode().split())


def stems_in(language: str, spellings: Sequence[str]) -> list[str]:
    """Return the Snowball stem of each word; the word itself if the language has no stemmer."""
    try:
        return list(Stemmer.Stemmer(language, 0).stemWords(spellings))
    except KeyError:
        return list(spellings)


@cache
def _grammar_lines() -> dict[str, bytes]:
    """Return each language's line of the table. A prompt decodes only those that it needs."""
    lines = (line.split(b"\t") for line in GRAMMAR_TABLE.read_bytes().splitlines())
    return {language.decode(): listed for language, listed in lines}


@cache
def _all_grammar_words() -> set[str]:
    return set[str]().union(*map(grammar_words, _grammar_lines()))
