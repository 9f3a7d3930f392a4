"""This machine's record of what the model has been asked, so that nothing is paid for twice."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from cyberbrain.domain.identity import digest
from cyberbrain.domain.memory import Memory
from cyberbrain.home import read_state, write_state

Question = Literal["cues", "steps"]


class Ledger:
    """It holds hashes, and no text. A memory whose wording changes counts as never asked about."""

    def __init__(self, folder: Path, languages: Sequence[str]) -> None:
        self._file = folder / "enriched.json"
        self._languages = sorted(language.casefold() for language in languages)
        # Whether the reply had an answer, by `_key`.
        self._answered = read_state(self._file)

    def was_asked(self, question: Question, memory: Memory) -> bool:
        return self._key(question, memory) in self._answered

    def was_answered(self, question: Question, memory: Memory) -> bool:
        return bool(self._answered.get(self._key(question, memory)))

    def record(self, question: Question, memory: Memory, *, answered: bool) -> None:
        self._answered[self._key(question, memory)] = answered

    def save(self) -> None:
        write_state(self._file, self._answered)

    def _key(self, question: Question, memory: Memory) -> str:
        languages = self._languages if question == "cues" else []
        return digest([question, memory.id, memory.summary, memory.body_tokens, languages], 12)
