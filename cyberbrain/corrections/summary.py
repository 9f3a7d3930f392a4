"""Cuts a correction down to one short sentence, still in the person's own words."""

from __future__ import annotations

import re
from collections.abc import Sequence

from cyberbrain.corrections.prose import HAN
from cyberbrain.text.display import shorten
from cyberbrain.text.sentences import split_sentences
from cyberbrain.text.terms import terms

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
_ANNOUNCING = re.compile(
    r"(?i)\b(?:(?:ground |house )?rules?|things|notes?|reminders?|follow(?:ing)?|few|couple|some"
    r"|two|three|mind|important|for future reference)\b"
    r"|注意|[以如]下|下面|[这几两三]+[点条]|规则|要求|遵守|今后|从现在开始"
)
_FORBIDS = re.compile(
    r"(?i)\b(?:never|not|no more|don['’]?t|stop|avoid|forbidden|banned)\b"
    r"|不[要准许得能]|别|禁止|避免"
)
_DEPENDENT = re.compile(
    r"(?i)^\W*(?:(?:but |and )?(?:unless|except|only (?:if|when)|not (?:if|when)|otherwise|if so"
    r"|if not|if (?:it|they|that)|as long as|provided)\b|but (?:only|not)\b"
    r"|(?:the )?(?:only )?exception\b|除非|除了|否则|不然|例外|但只|但仅)|^[^,]*\bthere\W*$"
    r"|\b(?:in (?:that|which|such a) case|(?:if|when) (?:that|this) happens)\b"
    r"|[这那]种(?:情况|时候)|[这那]样的话|[这那]时|此时"
)
_POINTS_BACK = re.compile(
    r"(?i)\b(?:do(?:ing)? (?:that|this|it)|like (?:that|this)|(?:that|this) way|that['’]?s)\b"
    r"|\buse (?:that|this|it|those|them)\W*$|再犯|[这那](?:样|么[做干写搞弄改])"
)
# What comes before the lesson, in the sentence as it was typed.
_PREAMBLE = re.compile(
    r"(?i)^(?:(?:(?:no+ ?)+|nope|nah|wait|actually|ugh|hey|oh|ok|okay|hmm+|again|seriously|look"
    r"|also|and|but|so|please|pls|btw|wrong|stop|thanks|remember|that's wrong|for the last time"
    r"|(?:as |like )?i(?:'ve| have)?(?: already)? (?:told you|said)(?: before)?"
    r"|from now on|going forward|for future reference)\s*[,.:;!—–-]+\s+"
    r"|(?:no|and|but|also|please|pls) (?=(?:don'?t|do not|use|always|never|stop|just|we) )"
    r"|(?:不对|不是|不行|不|错了|等等|还有|另外|对了|记住|注意|好的|谢谢|说了多少[次遍]了)[，,。！!：:\s]+)+"
)
_CLAUSE = re.compile(r"[.!?,;:]\s|[。！？，；：—]| and | - ")
_WIDE_GAP = re.compile(r"(?<=[。！？：]) ")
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


def depends_on_last(sentence: str) -> bool:
    """Whether it is an exception to the sentence before it, or takes its condition from there."""
    return bool(_DEPENDENT.search(sentence))


def points_back(text: str) -> bool:
    return bool(_POINTS_BACK.search(text))


def stands_alone(text: str) -> bool:
    """Whether it could be a memory: it is whole, and needs nothing that came before or after."""
    if text.endswith((":", "：", "…")) or any(
        map(depends_on_last, split_sentences(text, informal=True)[:1])
    ):
        return False
    return any(tells(part) and not points_back(part) for part in _CLAUSE.split(text))


def lesson(sentences: Sequence[str], lead_ins: Sequence[str]) -> str:
    """The sentences as one text with no preamble. A lead-in stays if it limits or forbids."""
    first, *others = sentences
    kept = [lead_in for lead_in in lead_ins if tells(lead_in) or _FORBIDS.search(lead_in)]
    parts = [*map(_trimmed, [*kept, first]), *others]
    text = _WIDE_GAP.sub("", " ".join(" ".join(parts).split()))
    # JSON can carry half of a surrogate pair, which UTF-8 cannot.
    return shorten(text, LONGEST).encode("utf-8", "replace").decode()


def tells(text: str) -> bool:
    """Whether it has a subject. "From now on, a few rules:" has none."""
    return bool(subjects(_ANNOUNCING.sub(" ", _INSISTENCE.sub(" ", text))))


def _trimmed(sentence: str) -> str:
    rest = _PREAMBLE.sub("", sentence)
    if not subjects(rest):
        return sentence
    first = rest.partition(" ")[0].replace("'", "")
    if sentence[0].isupper() and first.isalpha() and first.islower():
        return rest[0].upper() + rest[1:]
    return rest
