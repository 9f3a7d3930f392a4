"""The languages that the owner writes prompts in, and whether a memory has triggers in them."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence

from cyberbrain.domain.memory import Memory
from cyberbrain.text.languages import language_of
from cyberbrain.text.terms import is_cjk, words

# Each language adds to every reply, so a stray memory must not bring its own in.
_LEAST_SHARE = 0.05
_MOST_LANGUAGES = 3
_SAMPLE_SIZE = 1000
_CJK_LANGUAGES = ("chinese", "zh", "japanese", "ja", "korean", "ko")


def languages_of(memories: Sequence[Memory]) -> list[str]:
    """Return the main languages of these memories: `English`, `Chinese`, or a two-letter code."""
    sample = memories[:: len(memories) // _SAMPLE_SIZE + 1]
    counts = Counter(_language(memory.summary) for memory in sample)
    commonest = counts.most_common(_MOST_LANGUAGES)
    return sorted(name for name, count in commonest if count >= _LEAST_SHARE * len(sample))


def lacks_triggers(memory: Memory, languages: Sequence[str]) -> bool:
    """Whether it has no trigger in the script of one of the languages.

    A trigger is too short to tell German from English by, so only CJK and the rest are told apart.
    """
    present = set(map(has_cjk, memory.triggers))
    return not present.issuperset(map(_is_written_in_cjk, languages))


def has_cjk(text: str) -> bool:
    return any(map(is_cjk, words(text)))


def _language(sentence: str) -> str:
    return language_of(sentence) or ("Chinese" if has_cjk(sentence) else "English")


def _is_written_in_cjk(language: str) -> bool:
    return has_cjk(language) or any(word in _CJK_LANGUAGES for word in words(language))
