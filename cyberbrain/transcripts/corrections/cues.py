"""A cue is a turn of phrase that speaks for or against a message being a correction.

They are listed in `phrases/`, under headings of the form `[role weight] description`. Each line is
a regular expression over the output of `prose.clauses`, and an indented line continues the one
above. A phrase that begins with `; ` must start a clause, one that begins with `^` must start the
message, and `<name>` stands for the words under the heading `[class name]`.
"""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from enum import StrEnum, auto
from functools import cache
from importlib.resources import files

# The weight at which cues alone make a correction. A lighter cue needs company.
ENOUGH = 10

_SECTION = re.compile(r"^\[([a-z_]+)(?: (-?\w+))?\](?: .*)?\n((?:.+\n)+)", re.MULTILINE)
_CLASS = re.compile(r"<([a-z_]+)>")
_GROUP = re.compile(r"(?<!\\)\((?!\?)")
_ASPECTS = ("idioms", "for_now", "particular", "general")


class Role(StrEnum):
    STANDING = auto()  # Says outright that it holds beyond the task: "from now on".
    RULE = auto()  # Sounds like a rule, but so does a task's requirement: "always".
    ORDER = auto()  # Says what to do or avoid. It lasts if it names nothing in particular.
    OUTCRY = auto()  # Shows disagreement, but not with what: "no", "wait".
    REPROACH = auto()  # Objects to one thing that was done.
    FRAME = auto()  # Sets a task or cites a source, to which the rules and orders then belong.
    OTHER = auto()  # Marks a question, a bug report or a go-ahead. Its weight is negative.


@dataclass(frozen=True, eq=False)
class Cue:
    role: Role
    weight: int


@dataclass(frozen=True)
class Language:
    """The patterns after `cues` are described where they are listed."""

    cues: tuple[tuple[re.Pattern[str], Cue], ...]
    idioms: re.Pattern[str]
    for_now: re.Pattern[str]
    particular: re.Pattern[str]
    general: re.Pattern[str]
    preamble: re.Pattern[str]

    def cues_in(self, clauses: str) -> set[Cue]:
        return {cue for pattern, cue in self.cues if pattern.search(clauses)}


def languages_of(text: str) -> tuple[Language, ...]:
    english = _language("english", gap=" ")
    return (english,) if text.isascii() else (_language("chinese", gap=""), english)


@cache
def _language(name: str, *, gap: str) -> Language:
    """`gap` is what stands between two words."""
    classes: dict[str, str] = {}
    aspects: dict[str, re.Pattern[str]] = {}
    cues: list[tuple[re.Pattern[str], Cue]] = []
    for heading, argument, text in _sections(name):
        phrases = _CLASS.sub(lambda used: classes[used[1]], _GROUP.sub("(?:", text)).splitlines()
        if heading == "class":
            classes[argument] = f"(?:{'|'.join(phrases)})"
        elif heading == "preamble":
            aspects[heading] = re.compile(f"^(?:{'|'.join(phrases)})+", re.IGNORECASE)
        elif heading in _ASPECTS:
            aspects[heading] = _any_of(gap, phrases, gap)
        else:
            cue = Cue(Role(heading), int(argument))
            cues += ((pattern, cue) for pattern in _patterns(phrases, gap))
    return Language(tuple(cues), **aspects)


def _sections(language: str) -> list[tuple[str, str, str]]:
    folder = files(__package__) / "phrases"
    text = "\n".join(
        (folder / f"{language}-{part}.txt").read_text("utf-8") for part in ("words", "cues")
    )
    return _SECTION.findall(text.replace("\n    ", ""))


def _patterns(phrases: list[str], gap: str) -> Iterator[re.Pattern[str]]:
    """One pattern for each kind of start, since a literal start makes the search much faster."""
    by_start: dict[str, list[str]] = defaultdict(list)
    for phrase in phrases:
        if phrase.startswith("^"):
            by_start["^; "].append(phrase[1:])
        else:
            by_start["; " if phrase.startswith("; ") else gap].append(phrase.removeprefix("; "))
    return (_any_of(start, rest, gap) for start, rest in by_start.items())


def _any_of(start: str, phrases: list[str], gap: str) -> re.Pattern[str]:
    return re.compile(f"{start}(?:{'|'.join(phrases)})(?={gap})")
