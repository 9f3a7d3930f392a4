"""Cuts a correction down to one short sentence, still in the person's own words."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cyberbrain.text.display import shorten
from cyberbrain.text.terms import terms
from cyberbrain.transcripts.corrections.cues import languages_of
from cyberbrain.transcripts.corrections.prose import HAN

LONGEST = 200
MASK = "[redacted]"

# Words that scold or insist, and name no subject.
_EMPTY = frozenset(
    terms("""
    no nope never always ever stop wrong wait actually remember forget told said tell say asked
    meant want times time many next future last second third keep right like revert undo back put
    way thing one ugh seriously dont thats rule exceptions anymore already
    """)
)
_EMPTY_CHINESE = re.compile(
    "不对|不是|不要|错了|以后|下次|记住|这样|那样|说了|多少[次遍]|不行|撤销|别再?|[做干搞弄]"
)
_INSISTENCE = re.compile(
    r"\b(?:please|pls|always|again|ever|just|here|from now on|going forward|in (?:the )?future"
    r"|next time|remember(?: that| to)?|in this (?:repo|project|codebase)|we|you (?:should|must)"
    r"|i(?:'ve| have)?(?: already)? (?:told you|said)(?: before)?(?: to)?)\b"
    r"|以后|下次|记住|记得|我们|一律|请|都",
    re.IGNORECASE,
)
_REFUSAL = re.compile(r"\b(?:stop|quit|dont|do not|never)\b", re.IGNORECASE)
_COURTESY = re.compile(
    r"^(?:\W|(?:ok|okay|now|please|next|then|let's|(?:can|could|would) you"
    r"|i (?:want|need)(?: you)? to)\b"
    r"|请|帮我|帮忙|麻烦|给我)+",
    re.IGNORECASE,
)
_PHRASE = re.compile(rf"[{HAN}]{{2,6}}|[a-z]+(?: [a-z]+\b(?![-_/@=]|\.\w))+", re.IGNORECASE)


def subjects(sentence: str) -> set[str]:
    """The terms that say what a sentence is about. "Never do that again" has none."""
    return set(terms(_EMPTY_CHINESE.sub(" ", sentence))) - _EMPTY


def gist(sentence: str) -> str:
    """The sentence without the insistence that differs from one telling to the next."""
    return " ".join(_INSISTENCE.sub(" ", _REFUSAL.sub("don't", sentence)).split()).strip(" ,，")


def opening_phrase(text: str) -> str:
    """The first few words of a task, such as "add a dependency". Empty if they say too little."""
    found = _PHRASE.match(_COURTESY.sub("", text))
    words = found[0].lower().split() if found else []
    phrases = (" ".join(words[:length]) for length in range(1, 6))
    return next((phrase for phrase in phrases if len(subjects(phrase)) >= 2), "")


def lesson(sentences: Sequence[str], best: int) -> str:
    """The best sentence without its preamble. One that is only a scolding borrows a neighbour."""
    chosen = _trimmed(sentences[best])
    if not subjects(chosen):
        after, before = sentences[best + 1 :], sentences[:best]
        if follower := next(filter(subjects, after), None):
            chosen = _trimmed(follower)
        elif before and subjects(before[-1]):
            chosen = f"{_trimmed(before[-1])} {chosen}"
    # JSON can carry half of a surrogate pair, which UTF-8 cannot.
    return shorten(" ".join(chosen.split()), LONGEST).encode("utf-8", "replace").decode()


def _trimmed(sentence: str) -> str:
    rest = sentence
    for language in languages_of(sentence):
        rest = language.preamble.sub("", rest)
    if not subjects(rest):
        return sentence
    first = rest.partition(" ")[0].replace("'", "")
    if sentence[0].isupper() and first.isalpha() and first.islower():
        return rest[0].upper() + rest[1:]
    return rest
