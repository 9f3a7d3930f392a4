"""What every reader yields: the words that a human typed, and the agent's state then."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from decimal import Decimal
from enum import Enum, auto

from cyberbrain.text.markers import SENT_BY_US, WRAPPER


class AgentState(Enum):
    """What the agent had just done when the human typed."""

    OPENING = auto()  # Nothing yet.
    ANSWERED = auto()
    ASKED = auto()  # Its answer ended in a question.
    BUSY = auto()  # It was still at work.
    INTERRUPTED = auto()
    REJECTED = auto()  # The human refused one of its tool calls.


@dataclass(frozen=True, slots=True)
class Message:
    """Two messages that share one of their `fingerprints` are copies of the same one."""

    agent: str
    id: str
    conversation: str
    text: str
    state: AgentState
    time: datetime | None
    folder: str | None
    fingerprints: tuple[int, ...]


@dataclass
class Conversation:
    """Follows one conversation for a reader, and turns what was typed in it into messages."""

    agent: str
    id: str
    folder: str | None = None
    parents: list[str] = field(default_factory=list)
    state: AgentState = AgentState.OPENING
    _said: Counter[int] = field(default_factory=Counter)
    _count: int = 0

    def answered(self, text: str = "") -> None:
        """Record that the agent spoke or acted. After an interruption, the state stays."""
        if self.state not in (AgentState.INTERRUPTED, AgentState.REJECTED):
            asked = text[-40:].rstrip(" \n*_)").endswith(("?", "？"))
            self.state = AgentState.ASKED if asked else AgentState.ANSWERED

    def interrupted(self) -> None:
        # Hosts also log a refused tool call as an interrupt.
        if self.state is not AgentState.REJECTED:
            self.state = AgentState.INTERRUPTED

    def rejected(self) -> None:
        self.state = AgentState.REJECTED

    def mark_said(self, text: str) -> None:
        """Mark text as said without reporting it as a message."""
        self._said.setdefault(hash(without_injections(text)), 0)

    def has_said(self, text: str) -> bool:
        return hash(without_injections(text)) in self._said

    def typed(
        self,
        text: str,
        message_id: object,
        time: object,
        *,
        state: AgentState | None = None,
        stamp: object = None,
    ) -> Iterator[Message]:
        """Yield the message, unless nothing of it was typed.

        `stamp` is a value that the host keeps when it copies the message, such as a unique id.
        Without one, a copy is the same repetition of the words, in this conversation or a parent.
        """
        text = without_injections(text)
        if not text or SENT_BY_US in text:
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
            state=state or self.state,
            time=_parse_time(time),
            folder=self.folder,
            fingerprints=tuple(hash((self.agent, place, words)) for place in places),
        )
        if self.state is not AgentState.OPENING:
            self.state = AgentState.ANSWERED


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
    """Return the content of the first `<tag>` element, if there is one."""
    _, found, rest = text.partition(f"<{tag}>")
    if not found:
        return None
    return rest.partition(f"</{tag}>")[0]


def _parse_time(value: object) -> datetime | None:
    """Parse ISO 8601, or seconds or milliseconds since the epoch."""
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
