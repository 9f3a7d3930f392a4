"""Narrows and orders a list of memories for a person who is browsing them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from cyberbrain.domain.memory import Memory
from cyberbrain.recall.answer import Answer
from cyberbrain.recall.usage import Use
from cyberbrain.text.terms import STOP_WORDS, fold, is_cjk, simplify, stem, terms

_BEFORE_EXCERPT = 40
_EXCERPT = 180
_WORD = re.compile(r"[a-z0-9]+")


class Found(NamedTuple):
    """`exact` have every word of the query, in some form. `close` have at least half of them."""

    exact: list[Memory]
    close: list[Memory]


def latest_first(memories: Sequence[Memory]) -> list[Memory]:
    return sorted(memories, key=lambda memory: memory.updated or "", reverse=True)


def most_used_first(memories: Sequence[Memory], usage: Mapping[str, Use]) -> list[Memory]:
    return sorted(memories, key=lambda memory: -usage.get(memory.id, Use()).uses)


def telling_terms(text: str) -> set[str]:
    """Return a text's search terms, without lone CJK characters: most are parts of many words."""
    return {term for term in terms(text) if len(term) > 1 or not is_cjk(term)}


class Search:
    """A query as a person typed it. Case, accents and Traditional forms make no difference."""

    def __init__(self, query: str) -> None:
        typed = _plain(query).split()
        self._phrase = " ".join(typed)
        self._words = [word for word in typed if word not in STOP_WORDS] or typed
        self._terms = telling_terms(query)

    def find(self, memories: Sequence[Memory], recalled: Answer) -> Found:
        """Return the memories that match, best first. `recalled` is a recall of the query.

        Alone, a recall would miss ids, parts of words, most of a body, and all that is retired.
        """
        ranked = [item.id for item in recalled.items if item.score]
        rank = {memory_id: number for number, memory_id in enumerate(ranked)}
        exact = []
        close = []
        for memory in sorted(memories, key=lambda memory: rank.get(memory.id, len(rank))):
            text = "\n".join([memory.summary, *_details(memory), *memory.tags, memory.id])
            plain = _plain(text)
            if all(word in plain for word in self._words):
                exact.append(memory)
            elif memory.id in rank:
                share = len(self._terms & telling_terms(text)) / max(len(self._terms), 1)
                if share == 1:
                    exact.append(memory)
                elif share >= 0.5 or (memory.body_tokens and not memory.body):
                    # The recall may have matched key words of a body that is not at hand.
                    close.append(memory)
        return Found(sorted(exact, key=self._exactness, reverse=True), close)

    def spans(self, text: str) -> list[tuple[int, int]]:
        """Return where the query's words are in a text, in order and without overlaps."""
        forms = [_plain(char) for char in text]
        plain = "".join(forms)
        origin = [position for position, form in enumerate(forms) for _ in form]
        marked = {origin[at] for start, end in self._matches(plain) for at in range(start, end)}
        flags = "".join("x" if position in marked else " " for position in range(len(text)))
        return [run.span() for run in re.finditer("x+", flags)]

    def excerpt(self, memory: Memory) -> str:
        """Return the part of a body or cue that has a word which the summary lacks, or else ""."""
        summary = _plain(memory.summary)
        elsewhere = [word for word in self._words if word not in summary]
        for line in _details(memory):
            plain = _plain(line)
            positions = [plain.find(word) for word in elsewhere if word in plain]
            if positions:
                start = max(min(positions) - _BEFORE_EXCERPT, 0)
                opening = "…" if start else ""
                closing = "…" if len(line) > start + _EXCERPT else ""
                return opening + line[start : start + _EXCERPT].strip() + closing
        return ""

    def _exactness(self, memory: Memory) -> tuple[bool, bool, int]:
        summary = _plain(memory.summary)
        whole_phrase = rf"(?<![a-z0-9]){re.escape(self._phrase)}(?![a-z0-9])"
        in_summary = sum(word in summary for word in self._words)
        return memory.id == self._phrase, bool(re.search(whole_phrase, summary)), in_summary

    def _matches(self, plain: str) -> Iterator[tuple[int, int]]:
        for part in (*self._words, *filter(is_cjk, self._terms)):
            yield from (match.span() for match in re.finditer(re.escape(part), plain))
        yield from (word.span() for word in _WORD.finditer(plain) if stem(word[0]) in self._terms)


def _plain(text: str) -> str:
    return simplify(fold(text))


def _details(memory: Memory) -> list[str]:
    """Return the lines of a memory that a list of memories does not show."""
    cues = [*memory.triggers, *memory.commands, *memory.errors, *memory.paths]
    return [*memory.body.splitlines(), *cues, *memory.needs, *memory.provides]
