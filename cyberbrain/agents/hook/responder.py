"""Answers one event of a host, in time."""

from __future__ import annotations

from contextlib import suppress

from cyberbrain.agents.hook.conversations import Conversation, note_served
from cyberbrain.agents.hook.events import Event
from cyberbrain.agents.hook.host_rules import LoadedRules
from cyberbrain.agents.hook.message import (
    compose,
    own_wording_notices,
    reworded_notice,
    waiting_notice,
    within_cap,
)
from cyberbrain.agents.hook.replies import ask_reply, context_reply, deny_reply
from cyberbrain.agents.protected_commands import DENIAL, REASON, decides
from cyberbrain.brain import Brain
from cyberbrain.deadline import Cooldown, OutOfTimeError, run_with_deadline
from cyberbrain.errors import CyberBrainError, NoBrainError
from cyberbrain.home import Home
from cyberbrain.processes import start_detached
from cyberbrain.recall.answer import Answer, Item
from cyberbrain.reporter import Reporter
from cyberbrain.settings import Settings

# Heads are due this long before the deadline, so that a mount that hangs leaves time to answer.
_SECONDS_TO_ROUTE = 0.4
_INDEXING = "CyberBrain is bringing its index up to date, so no memories came with this prompt."


class _AlertCollector(Reporter):
    """Drops warnings, as some hosts show a hook's stderr on every prompt. `doctor` has them too."""

    entrance = "cli"

    def __init__(self) -> None:
        self.alerts: list[str] = []

    def warn(self, message: str) -> None:
        pass

    def alert(self, message: str) -> None:
        self.alerts.append(message)


def respond(event: Event, home: Home, deadline: float) -> str:
    """Return what to print, which is often nothing, by the `time.monotonic()` deadline."""
    if event.moment == "command":
        return _guard(event)
    conversation = Conversation(home, event.conversation, repeats=event.replaces_context)
    if event.resets_context:
        conversation.forget()
    if event.moment == "stop":
        conversation.drop_old()
        run_with_deadline(deadline, Brain.open(reporter=_AlertCollector()).dream_soon)
    if not event.takes_context:
        return ""
    try:
        if event.is_for_sub_agent and not Settings.load(home).sub_agents:
            return ""
        text = _PromptAnswer(event, conversation, deadline).text()
    except CyberBrainError as error:
        text = compose([], [_unavailable(error)])
    return context_reply(event, text) if text else ""


def _guard(event: Event) -> str:
    """Return the reply that keeps an agent from running a deciding command unasked."""
    if not decides(event.command_line):
        return ""
    if event.host.hooks.can_ask:
        return ask_reply(event, REASON)
    return deny_reply(event, DENIAL)


def refresh() -> None:
    """Bring every index up to date, however long it takes, and then let hooks serve again."""
    with Brain.open(reporter=_AlertCollector()) as brain:
        cooldown = _index_cooldown(brain.home)
        try:
            brain.status()
        except CyberBrainError as error:
            cooldown.end()
            cooldown.begin(_unavailable(error))
        else:
            cooldown.end()


class _PromptAnswer:
    """The memories for one prompt, or for the start of a conversation."""

    def __init__(self, event: Event, conversation: Conversation, deadline: float) -> None:
        self._event = event
        self._conversation = conversation
        self._deadline = deadline
        self._reporter = _AlertCollector()
        self._brain = Brain.open(reporter=self._reporter, deadline=deadline - _SECONDS_TO_ROUTE)
        self._host_rules = LoadedRules(event.host, event.folder)

    def text(self) -> str:
        if not self._has_brain():
            return ""
        cooldown = _index_cooldown(self._brain.home)
        if cooldown.reason is not None:
            return compose([], [cooldown.reason])
        try:
            answer = run_with_deadline(self._deadline, self._route)
        except OutOfTimeError:
            if cooldown.begin(_INDEXING):
                start_detached(["hook", "--refresh"])
            return compose([], [_INDEXING])
        items = self._hand_over(within_cap(answer.items))
        return compose(items, self._notices(answer) + self._own_wordings(items))

    def _has_brain(self) -> bool:
        try:
            return bool(self._brain.location)
        except NoBrainError:
            return False

    def _route(self) -> Answer:
        event = self._event
        return self._brain.catalog(
            "" if event.moment == "start" else event.prompt,
            unasked=True,
            agent=event.host.name,
            cwd=event.folder,
            # What was served before keeps its place, so that weaker memories do not move up.
            exclude=lambda _, memory: self._host_rules.already_says(memory),
        )

    def _hand_over(self, items: list[Item]) -> list[Item]:
        """Return the items that are new to this conversation, and count them as used."""
        are_new = self._conversation.claim([f"{item.id} {item.version}" for item in items])
        items = [item for item, is_new in zip(items, are_new, strict=True) if is_new]
        if items:
            ids = [item.id for item in items]
            self._brain.record_use(ids)
            note_served(self._brain.home, self._event.host.name, ids)
        return items

    def _own_wordings(self, items: list[Item]) -> list[str]:
        """Point out where the host's own files have another version of a rule that is served."""
        versions = {item.id: self._host_rules.own_version_of(item) for item in items}
        return own_wording_notices({name: found for name, found in versions.items() if found})

    def _notices(self, answer: Answer) -> list[str]:
        notices = list(self._reporter.alerts)
        if answer.unavailable:
            names = ", ".join(sorted(answer.unavailable))
            notices.append(f"CyberBrain left out shared brains that are unavailable: {names}.")
        for source in answer.changed_sources:
            if self._conversation.claim([f"reworded {source.file} {source.ids}"])[0]:
                project = ["--project", source.project] if source.project else []
                start_detached(["import", "--reworded", *project, "--", *source.paths])
                notices.append(reworded_notice(source))
        is_first_prompt = (
            self._event.stands_in_for_start and self._conversation.claim(["opened"])[0]
        )
        if self._event.opens_conversation or is_first_prompt:
            with suppress(CyberBrainError, OutOfTimeError):
                count = run_with_deadline(self._deadline, self._brain.waiting)
                if count and self._conversation.claim(["waiting"])[0]:
                    notices.append(waiting_notice(count))
        return notices


def _index_cooldown(home: Home) -> Cooldown:
    return Cooldown(home, "indexing")


def _unavailable(error: CyberBrainError) -> str:
    return (
        f"CyberBrain is unavailable, so no memories came with this prompt. {error.explain('cli')}"
    )
