"""Separates a person's own sentences from what they pasted, and evens out how they type."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import NamedTuple

from cyberbrain.text.sentences import split_sentences
from cyberbrain.text.terms import fold

HAN = "\u3400-\u9fff"

# People put their own words before or after a paste, never in the middle of it.
_EDGE_CHARACTERS = 1200
_FIRST_SENTENCES = 4
_LAST_SENTENCES = 2

# Not Markdown's fences: in a chat, people open and close them in the middle of a line.
_FENCED = re.compile(r"(```|~~~|\"\"\").*?(?:\1|\Z)", re.DOTALL)
_PLACEHOLDER = re.compile(r"\[(?:Image|Pasted text)[^\]\n]{0,200}\]")
_PASTED_LINE = re.compile(
    r"""
    \ {4}|\t|\s*(?:[>$%|│⎿⏺●✗✓❯{}<+]|//|/\*|--|@@|\#+\ |\[(?!redacted)[^\]]{1,40}\])
    |\s*(?:\d+[-:/]\d\d|\d+\s*[|│])
    |\s*(?:at\ \S+.*:\d|File\ "|Traceback|npm\ (?:ERR|WARN|warn|error)|E\ \ |\S+:\d+(?::\d+)?:)
    |\s*(?:[\w.]*(?:Error|Exception|Warning)|error|warning|fatal|hint|help|remote)(?:\[\w+\])?:
    |\s*(?:ERROR|WARN|WARNING|INFO|DEBUG|FATAL|FAIL|FAILED|Uncaught)\b
    |\s*(?:警告|错误|提示|异常)[:：]
    |.*(?:[{}]|\);)\s*$
    """,
    re.VERBOSE,
)
_BULLET = re.compile(r"^\s*(?:[-*•]\s+|\d{1,2}[.)]\s+|\d{1,2}、)")
_LAYOUT = re.compile(r"^\s*(?:#+ |[-*•] |\d{1,2}[.)、]|\*\*)", re.MULTILINE)
# Hosts expand a saved prompt into the message. Nobody types front matter or sections.
_SAVED_PROMPT = re.compile(r"\s*(?:---\r?\n[\w-]+:|#{1,3} .*?\n#{1,3} )", re.DOTALL)

_QUOTED = re.compile(r"`[^`]*`|\"[^\"]*\"|“[^”]*”|「[^」]*」|(?<!\w)'[^']+'(?!\w)|https?://\S+")
_PAUSE = re.compile(
    r"[,;:!]+(?=\s|$|[^\d/:])|\.+(?=\s|$)|\.{2,}|[。()—–…~]|\s-+\s|\s+(?=but |and |so )"
)
_SCRIPT_GAP = re.compile(rf"(?<=[{HAN}]) +(?=[{HAN}])")
_HAN_CHARACTER = re.compile(f"[{HAN}]")
_STRETCHED = re.compile(r"\bno{2,}\b|\bno(?:no)+\b")
_SPELLINGS = {
    "u": "you",
    "ur": "your",
    "r": "are",
    "teh": "the",
    "pls": "please",
    "plz": "please",
    "allways": "always",
    "alway": "always",
    "insted": "instead",
    "intead": "instead",
    "isntead": "instead",
    "dotn": "don't",
    "im": "i'm",
    "ive": "i've",
    "lets": "let's",
    "thats": "that's",
    "youre": "you're",
    "youve": "you've",
    "cant": "can't",
    "wont": "won't",
} | {
    f"{verb}nt": f"{verb}n't"
    for verb in ("do", "did", "does", "is", "are", "was", "were", "should", "would", "have", "must")
}
_NEGATED = re.compile(r"\b(do|did|does|should|must|have) not\b")
_FILLER = re.compile(
    r"; (?:(?:and|but|so|(?<!^; )also|also(?= (?:don't|never|always|stop))|then|please"
    r"|kindly|ok|okay|oh|ah|hey|well|um+|hm+|yeah|yes|btw|dude|man|bro|claude|sorry|fyi|ps|now"
    r"|maybe|i think|i guess) |(?:请你?|麻烦你?|还有|另外|但是?|那么|而且)\s?)+(?=[^; ])"
)


class Line(NamedTuple):
    """`depth` is 0 outside a list, and grows with an item's indent."""

    sentences: list[str]
    depth: int


@dataclass(frozen=True)
class Prose:
    """`length` is in words. `is_document` means laid out like a specification or a report.

    `sentences` are the ones to weigh, and `lines` hold those between them too.
    """

    sentences: tuple[str, ...]
    length: int
    is_document: bool
    lines: tuple[Line, ...] = ()


def own_prose(text: str) -> Prose:
    """The sentences at the start and end of a message, without code, logs or quotations."""
    if _SAVED_PROMPT.match(text):
        return Prose((), 0, is_document=True)
    text = _PLACEHOLDER.sub("", _FENCED.sub("\n", text))
    is_cut = len(text) > 2 * _EDGE_CHARACTERS
    if is_cut:
        tail = text[-_EDGE_CHARACTERS:].partition("\n")[2]
        text = f"{text[:_EDGE_CHARACTERS]}\n{tail}"
    typed = (_line(line) for line in text.splitlines() if line and not _PASTED_LINE.match(line))
    lines = tuple(line for line in typed if line.sentences)
    sentences = [sentence for line in lines for sentence in line.sentences]
    length = count_words(" ".join(sentences))
    del sentences[_FIRST_SENTENCES:-_LAST_SENTENCES]
    return Prose(tuple(sentences), length, len(_LAYOUT.findall(text)) >= 3, lines)


def _line(typed: str) -> Line:
    text = _BULLET.sub("", typed)
    depth = 0 if text == typed else 1 + len(typed) - len(typed.lstrip())
    return Line(split_sentences(text, informal=True), depth)


def count_words(text: str) -> int:
    """Two Chinese characters count as one word."""
    if text.isascii():
        return len(text.split())
    rest, characters = _HAN_CHARACTER.subn(" ", text)
    return len(rest.split()) + characters // 2


def clauses(sentence: str) -> str:
    """The form that cues are matched against: "No, pls dont push!" is "; no ; don't push ; ".

    Each clause follows a semicolon, and anything quoted is the single word `_`.
    """
    text = _QUOTED.sub(" _ ", sentence.replace("’", "'"))
    text = _PAUSE.sub(" ; ", fold(text).replace("*", "")).replace("?", " ? ; ")
    text = _SCRIPT_GAP.sub(" ; ", _STRETCHED.sub("no", text))
    text = " ".join(_SPELLINGS.get(word, word) for word in text.split())
    text = _FILLER.sub("; ", _NEGATED.sub(r"\1n't", f"; {text} ; "))
    return re.sub(r"(?:; ){2,}", "; ", text)
