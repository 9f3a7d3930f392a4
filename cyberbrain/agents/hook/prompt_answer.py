"""Serves the memories for a prompt, or for the start of a conversation or sub-agent."""

from __future__ import annotations

from contextlib import suppress
from zlib import crc32

from cyberbrain.agents.hook.conversations import pin_turn
from cyberbrain.agents.hook.fields import session_id
from cyberbrain.agents.hook.hook_run import HookRun, NotReadyError, served_key
from cyberbrain.agents.hook.message import (
    RULE_NOTICE,
    compose,
    own_wording_notices,
    reworded_notice,
    waiting_notice,
    within_cap,
)
from cyberbrain.agents.hook.replies import Reply
from cyberbrain.corrections import states_a_rule
from cyberbrain.deadline import OutOfTimeError, run_with_deadline
from cyberbrain.errors import CyberBrainError
from cyberbrain.processes import start_detached
from cyberbrain.recall.answer import Answer, Item
from cyberbrain.text.typed_words import own_words


class PromptAnswer:
    """Asks the store for its head, and pins the turn's tool calls to that."""

    def __init__(self, run: HookRun) -> None:
        self._run = run
        self._event = run.event

    def reply(self) -> Reply:
        try:
            answer = self._run.ask(self._route)
        except NotReadyError as error:
            self._pin({})
            return Reply(compose([], [error.notice]))
        self._pin(answer.commits)
        items = self._hand_over(within_cap(answer.items))
        return Reply(compose(items, self._notices(answer) + self._own_wordings(items)), items)

    def _pin(self, commits: dict[str, str]) -> None:
        # A sub-agent works within its parent's turn.
        if not self._event.is_for_sub_agent:
            pin_turn(self._run.brain.home, session_id(self._event.fields), commits)

    def _route(self) -> Answer:
        event = self._event
        return self._run.brain.catalog(
            "" if event.moment == "start" else event.prompt,
            unasked=True,
            agent=event.host.name,
            cwd=event.folder,
            # What was served before keeps its place, so that weaker memories do not move up.
            exclude=lambda _, memory: self._run.host_rules.already_says(memory),
        )

    def _hand_over(self, items: list[Item]) -> list[Item]:
        """Return the items that are new to this conversation, and record them as served."""
        are_new = self._run.conversation.claim([served_key(item) for item in items])
        items = [item for item, is_new in zip(items, are_new, strict=True) if is_new]
        self._run.record("prompt" if self._event.moment == "prompt" else "start", items)
        return items

    def _own_wordings(self, items: list[Item]) -> list[str]:
        """Point out where the host's own files have another version of a rule that is served."""
        versions = {item.id: self._run.host_rules.own_version_of(item) for item in items}
        return own_wording_notices({name: found for name, found in versions.items() if found})

    def _notices(self, answer: Answer) -> list[str]:
        notices = list(self._run.reporter.alerts)
        if answer.unavailable:
            names = ", ".join(sorted(answer.unavailable))
            notices.append(
                f"CyberBrain left out shared brains that are behind or unavailable: {names}."
            )
        for source in answer.changed_sources:
            if self._run.conversation.claim([f"reworded {source.file} {source.ids}"])[0]:
                project = ["--project", source.project] if source.project else []
                start_detached(["import", "--reworded", *project, "--", *source.paths])
                notices.append(reworded_notice(source))
        is_first_prompt = (
            self._event.stands_in_for_start and self._run.conversation.claim(["opened"])[0]
        )
        if self._event.opens_conversation or is_first_prompt:
            with suppress(CyberBrainError, OutOfTimeError):
                count = run_with_deadline(self._run.deadline, self._run.brain.waiting)
                if count and self._run.conversation.claim(["waiting"])[0]:
                    notices.append(waiting_notice(count))
        if self._states_a_new_rule():
            notices.append(RULE_NOTICE)
        return notices

    def _states_a_new_rule(self) -> bool:
        """Whether the person's prompt reads like a rule, and no other hook has said so."""
        event = self._event
        if event.moment != "prompt" or event.is_for_sub_agent:
            return False
        if not states_a_rule(own_words(event.prompt)):
            return False
        checksum = crc32(event.prompt.encode(errors="replace"))
        return self._run.conversation.claim([f"rule {checksum}"])[0]
