"""Reads transcripts one after another, and keeps nothing of them but the corrections."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from pathlib import Path

from cyberbrain.secrets import mask_secrets
from cyberbrain.transcripts.corrections import Correction, find_corrections
from cyberbrain.transcripts.corrections.summary import opening_phrase
from cyberbrain.transcripts.formats import transcripts_in
from cyberbrain.transcripts.messages import Message, Moment

_SHORT = 2000


@dataclass(frozen=True)
class Remark:
    """One correction. Its `message` has no text, and `task` is a few words of the one before."""

    correction: Correction
    message: Message
    task: str


@dataclass
class Gatherer:
    agent: str | None = None
    since: date | None = None
    remarks: list[Remark] = field(default_factory=list)
    files: int = 0
    messages: int = 0
    skipped_records: int = 0
    _marks: set[int] = field(default_factory=set)

    def read(self, path: Path) -> bool:
        """False if the file is no transcript. What came before an error is kept."""
        is_transcript = False
        for transcript, found in transcripts_in(path):
            is_transcript = True
            if self.agent in (None, found.agent):
                self.files += 1
                try:
                    self._gather(found.read(transcript))
                finally:
                    self.skipped_records += transcript.skipped
        return is_transcript

    def _gather(self, messages: Iterator[Message]) -> None:
        task: Message | None = None
        for message in messages:
            if task and task.conversation != message.conversation:
                task = None
            is_new = self._marks.isdisjoint(message.marks) and self._is_recent(message)
            self._marks.update(message.marks)
            self.messages += is_new
            if is_new and (corrections := _corrections_in(message)):
                words = _task_phrase(task.text[:200]) if task else ""
                wordless = replace(message, text="")
                self.remarks += (Remark(one, wordless, words) for one in corrections)
            else:
                task = message

    def _is_recent(self, message: Message) -> bool:
        if self.since is None or message.time is None:
            return True
        return message.time.astimezone().date() >= self.since


@lru_cache(maxsize=1024)
def _task_phrase(start: str) -> str:
    return opening_phrase(mask_secrets(start))


def _corrections_in(message: Message) -> list[Correction]:
    # People repeat their short messages all day; long ones would only fill the cache.
    find = _remembered_corrections if len(message.text) < _SHORT else _masked_corrections
    return find(message.text, message.moment)


def _masked_corrections(text: str, moment: Moment) -> list[Correction]:
    corrections = find_corrections(text, moment)
    # The whole message is masked, since the words that mark a secret may be in another sentence.
    if corrections and (masked := mask_secrets(text)) != text:
        corrections = find_corrections(masked, moment)
    return [replace(one, sentence=mask_secrets(one.sentence)) for one in corrections]


_remembered_corrections = lru_cache(maxsize=1024)(_masked_corrections)
