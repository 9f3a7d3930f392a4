"""Answers one event of a host, in time."""

from __future__ import annotations

from contextlib import suppress
from typing import cast

from cyberbrain.agents.hook.conversations import Conversation, note_served
from cyberbrain.agents.hook.deadline import HurriedStore, OutOfTimeError, Pause, finish_by
from cyberbrain.agents.hook.events import Event, ask_reply, context_reply
from cyberbrain.agents.hook.host_rules import LoadedRules
from cyberbrain.agents.hook.message import briefing, waiting_notice, within_cap
from cyberbrain.agents.protected_commands import REASON, decides
from cyberbrain.brain import Brain
from cyberbrain.connection import Connection
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import CyberBrainError
from cyberbrain.processes import start_detached
from cyberbrain.recall.answer import Item
from cyberbrain.recall.sources import OWN
from cyberbrain.recall.usage import Usage
from cyberbrain.reporter import Reporter
from cyberbrain.repository import Repository
from cyberbrain.settings import Home
from cyberbrain.stores.base import Store

# Heads are due this long before the deadline, so that a mount that hangs leaves time to answer.
_SECONDS_TO_ROUTE = 0.4
_COLD = "CyberBrain is bringing its index up to date, so no memories came with this prompt."


class _Quiet(Reporter):
    """Some hosts show a hook's stderr on every prompt. `doctor` reports the same things."""

    def __init__(self) -> None:
        self.alerts: list[str] = []

    def warn(self, message: str) -> None:
        pass

    def alert(self, message: str) -> None:
        self.alerts.append(message)


def respond(event: Event, home: Home, deadline: float) -> str:
    """What to print, which is often nothing. It returns by the `time.monotonic()` deadline."""
    if event.moment == "command":
        return ask_reply(event, REASON) if decides(event.command_line) else ""
    conversation = Conversation(home, event.conversation)
    if event.resets_context:
        conversation.forget()
    if event.moment == "stop":
        conversation.drop_old()
        finish_by(deadline, Brain(Connection(home, _Quiet())).dream_soon)
    if not event.takes_context:
        return ""
    try:
        text = _Serving(event, conversation, home).text(deadline)
    except CyberBrainError as error:
        text = briefing([], [_unavailable(error)])
    return context_reply(event, text) if text else ""


def refresh(home: Home) -> None:
    """Bring every index up to date, however long it takes, and then let hooks serve again."""
    connection = Connection(home, _Quiet())
    with Brain(connection) as brain:
        pause = _pause_of(connection.own)
        try:
            brain.status()
        except CyberBrainError as error:
            pause.end()
            pause.begin(_unavailable(error))
        else:
            pause.end()


class _Serving:
    """The memories for one prompt, or for the start of a conversation."""

    def __init__(self, event: Event, conversation: Conversation, home: Home) -> None:
        self._event, self._conversation, self._reporter = event, conversation, _Quiet()
        self._connection = Connection(home, self._reporter)
        self._brain = Brain(self._connection)
        self._loaded = LoadedRules(event.host, event.folder)

    def text(self, deadline: float) -> str:
        if self._connection.location is None:
            return ""
        own = self._connection.own
        if (reason := _pause_of(own).reason) is not None:
            return briefing([], [reason])
        brains = {OWN: own} | {mount.name: mount.repository for mount in self._connection.mounts}
        resting = [name for name in brains if _pause_of(brains[name]).reason is not None]
        self._connection.passed_over.update(resting)
        for repository in brains.values():
            hurried = HurriedStore(repository.store, deadline - _SECONDS_TO_ROUTE)
            repository.store = cast(Store, hurried)
        try:
            items, failed = finish_by(deadline, self._route)
        except OutOfTimeError:
            if _pause_of(own).begin(_COLD):
                start_detached(["hook", "--refresh"], {"CYBERBRAIN_GIT_TIMEOUT": ""})
            return briefing([], [_COLD])
        except CyberBrainError as error:
            _back_off(own, _unavailable(error))
            raise
        for name in failed:
            _back_off(brains[name], "")
        items = self._hand_over(items, brains)
        return briefing(items, self._notices([*resting, *failed], deadline))

    def _route(self) -> tuple[list[Item], list[str]]:
        event = self._event
        task = event.prompt if event.moment == "prompt" else ""
        answer = self._brain.catalog(
            task, agent=event.host.name, cwd=event.folder, exclude=self._is_superfluous
        )
        return within_cap(answer.items), list(answer.unavailable)

    def _is_superfluous(self, memory_id: str, memory: Memory) -> bool:
        # Matches that were served keep their places, so that weaker ones do not move up.
        if memory.always and self._conversation.has(f"{memory_id} {memory.version}"):
            return True
        return self._loaded.state(memory)

    def _hand_over(self, items: list[Item], brains: dict[str, Repository]) -> list[Item]:
        """The items that are new to this conversation, which count as used."""
        are_new = self._conversation.claim([f"{item.id} {item.version}" for item in items])
        items = [item for item, is_new in zip(items, are_new, strict=True) if is_new]
        for name, repository in brains.items():
            ids = [item.id.rpartition(":")[2] for item in items if item.brain == name]
            Usage(repository.local_folder).record(ids)
        note_served(self._connection.home, self._event.host.name, [item.id for item in items])
        return items

    def _notices(self, missing_mounts: list[str], deadline: float) -> list[str]:
        notices = list(self._reporter.alerts)
        if missing_mounts:
            names = ", ".join(sorted(missing_mounts))
            notices.append(f"CyberBrain left out shared brains that are unavailable: {names}.")
        if self._event.moment == "start" and not self._event.resets_context:
            with suppress(CyberBrainError, OutOfTimeError):
                count = finish_by(deadline, self._brain.waiting)
                if count and self._conversation.claim(["waiting"])[0]:
                    notices.append(waiting_notice(count))
        return notices


def _pause_of(repository: Repository) -> Pause:
    return Pause(repository.home, repository.location.key)


def _back_off(repository: Repository, reason: str) -> None:
    if repository.store.remote:
        _pause_of(repository).begin(reason)


def _unavailable(error: CyberBrainError) -> str:
    return f"CyberBrain is unavailable, so no memories came with this prompt. {error}"
