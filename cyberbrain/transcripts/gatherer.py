"""Reads transcripts one after another, and keeps nothing of them but the corrections."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from datetime import date
from functools import lru_cache
from pathlib import Path

from cyberbrain.corrections.prose import own_prose
from cyberbrain.corrections.summary import opening_phrase
from cyberbrain.secrets import mask_secrets
from cyberbrain.transcripts.detector import Correction, find_corrections, may_hold_a_rule
from cyberbrain.transcripts.formats import transcripts_in
from cyberbrain.transcripts.messages import AgentState, Message

_LONGEST_CACHED = 2000
_EXCERPT_EDGE = 300


@dataclass(frozen=True)
class Finding:
    """A message with corrections, or one that is shortlisted for a model.

    `message` has no text, and `task` is a few words of the one before. `excerpt` is for the model.
    """

    corrections: list[Correction]
    message: Message
    task: str
    excerpt: str


@dataclass
class Gatherer:
    """With `for_model`, it also keeps doubtful messages, and an excerpt of each."""

    agent: str | None = None
    since: date | None = None
    for_model: bool = False
    findings: list[Finding] = field(default_factory=list)
    files: int = 0
    messages: int = 0
    skipped_records: int = 0
    _fingerprints: set[int] = field(default_factory=set)

    def read(self, path: Path) -> bool:
        """Read one file, and return whether it is a transcript. An error loses only the rest."""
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
            is_new = self._fingerprints.isdisjoint(message.fingerprints) and self._is_recent(
                message
            )
            self._fingerprints.update(message.fingerprints)
            corrections = []
            if is_new:
                self.messages += 1
                corrections = _corrections_in(message)
                if corrections or (self.for_model and may_hold_a_rule(message.text)):
                    self._keep(corrections, message, task)
            if not corrections:
                task = message

    def _keep(self, corrections: list[Correction], message: Message, task: Message | None) -> None:
        task_phrase = _task_phrase(task.text[:200]) if task else ""
        excerpt = _excerpt(message.text) if self.for_model else ""
        self.findings.append(Finding(corrections, replace(message, text=""), task_phrase, excerpt))

    def _is_recent(self, message: Message) -> bool:
        if self.since is None or message.time is None:
            return True
        return message.time.astimezone().date() >= self.since


@lru_cache(maxsize=1024)
def _task_phrase(start: str) -> str:
    return opening_phrase(mask_secrets(start))


def _excerpt(text: str) -> str:
    """Return the start and end of the person's own words, with secrets masked."""
    own = " ".join(own_prose(mask_secrets(text)).sentences)
    if len(own) > 2 * _EXCERPT_EDGE:
        own = f"{own[:_EXCERPT_EDGE]} … {own[-_EXCERPT_EDGE:]}"
    return own.encode(errors="replace").decode()


def _corrections_in(message: Message) -> list[Correction]:
    # People repeat their short messages all day; long ones would only fill the cache.
    if len(message.text) < _LONGEST_CACHED:
        return _cached_corrections(message.text, message.state)
    return _masked_corrections(message.text, message.state)


def _masked_corrections(text: str, state: AgentState) -> list[Correction]:
    corrections = find_corrections(text, state)
    if not corrections:
        return []
    # The whole message is masked, since the words that mark a secret may be in another sentence.
    masked = mask_secrets(text)
    if masked != text:
        corrections = find_corrections(masked, state)
    return [replace(one, sentence=mask_secrets(one.sentence)) for one in corrections]


_cached_corrections = lru_cache(maxsize=1024)(_masked_corrections)
