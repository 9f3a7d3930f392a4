"""What the answers to a prompt and to a tool call share: the brain, in time, and the records."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeVar

from cyberbrain.agents.hook.conversations import Conversation, note_served
from cyberbrain.agents.hook.events import Event
from cyberbrain.agents.hook.host_rules import LoadedRules
from cyberbrain.brain import Brain
from cyberbrain.deadline import ROUTE_SECONDS, Cooldown, OutOfTimeError, run_with_deadline
from cyberbrain.errors import CyberBrainError, NoBrainError
from cyberbrain.home import Home
from cyberbrain.processes import start_detached
from cyberbrain.recall.activity_log import ServingMoment
from cyberbrain.recall.answer import Item
from cyberbrain.recall.sources import OWN
from cyberbrain.reporter import Reporter

_T = TypeVar("_T")
_INDEXING = "CyberBrain is bringing its index up to date, so no memories came with this prompt."


class NotReadyError(Exception):
    """The brain cannot answer now. `notice` says why, to the model."""

    def __init__(self, notice: str) -> None:
        super().__init__(notice)
        self.notice = notice


class AlertCollector(Reporter):
    """Drops warnings, as some hosts show a hook's stderr on every prompt. `doctor` has them too."""

    entrance = "cli"

    def __init__(self) -> None:
        self.alerts: list[str] = []

    def warn(self, message: str) -> None:
        pass

    def alert(self, message: str) -> None:
        self.alerts.append(message)


class HookRun:
    """One event, with the brain opened against its `time.monotonic()` deadline."""

    def __init__(self, event: Event, conversation: Conversation, deadline: float) -> None:
        self.event = event
        self.conversation = conversation
        self.deadline = deadline
        self.reporter = AlertCollector()
        self.brain = Brain.open(reporter=self.reporter, deadline=deadline - ROUTE_SECONDS)
        self.host_rules = LoadedRules(event.host, event.folder)

    def has_brain(self) -> bool:
        try:
            return bool(self.brain.location)
        except NoBrainError:
            return False

    def ask(self, question: Callable[[], _T]) -> _T:
        """Return the brain's answer. If it is late, leave the index to a background process."""
        cooldown = _index_cooldown(self.brain.home)
        reason = cooldown.reason
        if reason is not None:
            raise NotReadyError(reason)
        try:
            return run_with_deadline(self.deadline, question)
        except OutOfTimeError as error:
            if cooldown.begin(_INDEXING):
                start_detached(["hook", "--refresh", OWN])
            raise NotReadyError(_INDEXING) from error
        except CyberBrainError as error:
            raise NotReadyError(unavailable_notice(error)) from error

    def record(self, moment: ServingMoment, items: Sequence[Item]) -> None:
        """Count the items as used, and log them for `activity` and `status`."""
        agent = self.event.host.name
        if items:
            self.brain.record_serving(items, moment=moment, agent=agent, cwd=self.event.folder)
            note_served(self.brain.home, agent, [item.id for item in items])


def refresh(name: str) -> None:
    """Bring one brain's index up to date, however long it takes, and let hooks serve it again."""
    notice = None
    with Brain.open(brain=name, reporter=AlertCollector()) as brain:
        try:
            brain.tags()  # Any read catches up, and ends the store's cooldown.
        except CyberBrainError as error:
            notice = unavailable_notice(error)
        cooldown = _index_cooldown(brain.home)
    if name == OWN and cooldown.reason is not None:
        cooldown.end()
        if notice:
            cooldown.begin(notice)


def served_key(item: Item) -> str:
    """Return what a conversation knows a memory by. A new version counts as new."""
    return f"{item.id} {item.version}"


def unavailable_notice(error: CyberBrainError) -> str:
    problem = error.explain("cli")
    return f"CyberBrain is unavailable, so no memories came with this prompt. {problem}"


def _index_cooldown(home: Home) -> Cooldown:
    return Cooldown(home, "indexing")
