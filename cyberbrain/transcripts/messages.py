"""What every reader yields: the words that a human typed, and the moment they came at."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from enum import Enum, auto

from cyberbrain.text.markers import WRAPPER


class Moment(Enum):
    """What the agent had just done when the human typed."""

    OPENING = auto()  # Nothing yet.
    ANSWERED = auto()
    ASKED = auto()  # Its answer ended in a question.
    BUSY = auto()  # It was still at work.
    INTERRUPTED = auto()
    REJECTED = auto()  # The human refused one of its tool calls.


@dataclass(frozen=True, slots=True)
class Message:
    """Two messages that share one of their `marks` are copies of the same one."""

    agent: str
    id: str
    conversation: str
    text: str
    moment: Moment
    time: datetime | None
    folder: str | None
    marks: tuple[int, ...]


@dataclass
class Conversation:
    """Follows one conversation for a reader, and turns what was typed in it into messages."""

    agent: str
    id: str
    folder: str | None = None
    parents: list[str] = field(default_factory=list)
    moment: Moment = Moment.OPENING
    _said: Counter[int] = field(default_factory=Counter)
    _count: int = 0

    def answered(self, text: str = "") -> None:
        """The agent spoke or acted. Its reply to being stopped does not undo the stop."""
        if self.moment not in (Moment.INTERRUPTED, Moment.REJECTED):
            asked = text[-40:].rstrip(" \n*_)").endswith(("?", "？"))
            self.moment = Moment.ASKED if asked else Moment.ANSWERED

    def interrupted(self) -> None:
        # Hosts also log a refused tool call as an interrupt.
        if self.moment is not Moment.REJECTED:
            self.moment = Moment.INTERRUPTED

    def rejected(self) -> None:
        self.moment = Moment.REJECTED

    def note(self, text: str) -> None:
        """Make `has_said` true of text that is not to be reported."""
        self._said[hash(without_injections(text))] += 0

    def has_said(self, text: str) -> bool:
        return hash(without_injections(text)) in self._said

    def typed(
        self,
        text: str,
        message_id: object,
        time: object,
        *,
        moment: Moment | None = None,
        stamp: object = None,
    ) -> Iterator[Message]:
        """Yield the message, unless nothing of it was typed.

        `stamp` is a value that the host keeps when it copies the message, such as a unique id.
        Without one, a copy is the same repetition of the words, in this conversation or a parent.
        """
        if not (text := without_injections(text)):
            return
        words = hash(text)
        self._said[words] += 1
        self._count += 1
        if stamp:
            places = [str(stamp)]
        else:
            places = [f"{name} {self._said[words]}" for name in (self.id, *self.parents)]
        yield Message(
            agent=self.agent,
            id=str(message_id or f"{self.id}:{self._count}"),
            conversation=self.id,
            text=text,
            moment=moment or self.moment,
            time=_parse_time(time),
            folder=self.folder,
            marks=tuple(hash((self.agent, place, words)) for place in places),
        )
        if self.moment is not Moment.OPENING:
            self.moment = Moment.ANSWERED


_INJECTED = "|".join(
    (
        re.escape(WRAPPER),
        "system[-_]reminder",
        "ide_[a-z_]+",
        "pasted_content",
        "attached_files",
        "hook_context",
        "session_context",
        "user-prompt-submit-hook",
    )
)
# Gemini escapes angle brackets. An element that was cut short runs to the end of the text.
_INJECTION = re.compile(
    rf"(?:<|&lt;)({_INJECTED})(?=[\s>&]).*?(?:(?:<|&lt;)/\1[^>&]{{0,80}}(?:>|&gt;)|\Z)", re.DOTALL
)


def without_injections(text: str) -> str:
    """Drop what hosts and hooks, ours included, add to a prompt."""
    if "<" in text or "&lt;" in text:
        text = _INJECTION.sub("\n", text)
    return text.strip()


def inside(tag: str, text: str) -> str | None:
    """The content of the first `<tag>` element, if there is one."""
    _, found, rest = text.partition(f"<{tag}>")
    return rest.partition(f"</{tag}>")[0] if found else None


def _parse_time(value: object) -> datetime | None:
    """Hosts write ISO 8601, seconds or milliseconds."""
    try:
        if isinstance(value, int | float | Decimal):
            seconds = float(value)
            if seconds > 1e11:
                seconds /= 1000
            return datetime.fromtimestamp(seconds, UTC)
        if isinstance(value, str):
            return datetime.fromisoformat(value).astimezone(UTC)
    except (ValueError, OverflowError, OSError):
        pass
    return None
