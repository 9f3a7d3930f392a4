"""Evens out how people type, so that a cue needs only one spelling."""

from __future__ import annotations

import re

from cyberbrain.text.terms import fold

PAUSE = ";"

_QUOTED = r"`[^`]*`|\"[^\"]*\"|https?://\S+"
_QUOTES = str.maketrans("“”「」’", '""""\'', "*")
# A mark inside a word, as in `app.py` or `12:30`, is no pause.
_PAUSE = r"[,;!()\n]|[.:](?![a-z0-9/])|\s-+\s"
_OTHER_PAUSES = str.maketrans(dict.fromkeys("。—–~•", PAUSE))
_CONJUNCTIONS = frozenset(["and", "but", "so"])
# Dropped where they open a clause.
_FILLER_WORDS = """
    and but so also then please kindly ok okay oh ah hey well um hm hmm yeah yes btw sorry fyi
    maybe actually claude
"""
_FILLERS = frozenset(_FILLER_WORDS.split())
_CHINESE_FILLERS = ("请你", "请", "麻烦你", "麻烦", "还有", "另外", "但是", "而且")
_CONTRACTIONS = "don't didn't doesn't isn't shouldn't can't that's you're i've let's"
_SPELLINGS = {"u": "you", "ur": "your", "pls": "please", "plz": "please"}
_SPELLINGS |= {word.replace("'", ""): word for word in _CONTRACTIONS.split()}


def clauses(text: str) -> str:
    """Return the form in which cues are sought: "No, pls dont push!" is "; no ; don't push ; ".

    Each clause stands between semicolons, and anything quoted is the single word `_`.
    """
    plain = re.sub(_QUOTED, " _ ", fold(text).translate(_QUOTES))
    plain = re.sub(_PAUSE, PAUSE, plain).translate(_OTHER_PAUSES)
    words = [PAUSE]
    for typed in plain.replace("?", " ?;").replace(PAUSE, " ; ").split():
        word = _SPELLINGS.get(typed, typed)
        if words[-1] != PAUSE and (word in _CONJUNCTIONS or _is_chinese_gap(words[-1], word)):
            words.append(PAUSE)
        if words[-1] == PAUSE:
            word = _without_filler(word)
        if word:
            words.append(word)
    if words[-1] != PAUSE:
        words.append(PAUSE)
    return " ".join([*words, ""]).replace(" do not ", " don't ")


def _is_chinese_gap(before: str, after: str) -> bool:
    """Whether a space stands between two Chinese characters, where it serves as a comma."""
    return not (before[-1].isascii() or after[0].isascii())


def _without_filler(word: str) -> str:
    if word == PAUSE or word in _FILLERS:
        return ""
    for filler in _CHINESE_FILLERS:
        word = word.removeprefix(filler)
    return word
