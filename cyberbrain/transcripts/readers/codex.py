"""Codex: one rollout file a thread, in either event form."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cyberbrain.transcripts.json_values import (
    Record,
    string_at,
    text_of,
    texts,
    value_at,
)
from cyberbrain.transcripts.messages import Conversation, Message
from cyberbrain.transcripts.record_stream import Transcript

AGENT = "codex"

_WRAPPED = ("session_meta", "event_msg", "response_item", "turn_context", "compacted")
# The earliest files hold these items with nothing around them.
_BARE = ("message", "reasoning", "function_call", "function_call_output")
_INJECTED = re.compile(r"\s*(?:# AGENTS\.md|<[a-zA-Z_]+[\s>])")
_IDE_CONTEXT = ("# Context from my IDE setup:", "# Files mentioned by the user:")
_REQUEST = re.compile(r"^## My request(?: for Codex)?:", re.MULTILINE)
_REJECTIONS = ("exec command rejected by user", "patch rejected by user")


def recognises(record: Record) -> bool:
    if record.get("type") == "message":
        return "role" in record and isinstance(record.get("content"), list)
    return record.get("type") in _WRAPPED and "payload" in record


def read(transcript: Transcript) -> Iterator[Message]:
    thread = _Thread(transcript.name)
    for record in transcript.records():
        kind = record.get("type")
        payload = record.get("payload")
        if kind in _BARE:
            thread.read_item(record, None)
        elif not isinstance(payload, dict):
            continue
        elif kind == "event_msg":
            yield from thread.read_event(payload, record.get("timestamp"))
        elif kind == "response_item":
            thread.read_item(payload, record.get("timestamp"))
        elif kind == "turn_context":
            thread.set_folder(payload)
        elif kind == "session_meta" and not thread.read_header(payload):
            return
    if not thread.has_events:
        yield from thread.model_copies


class _Thread:
    """A thread's state. Prompts come from events, or with none, from the model's input."""

    def __init__(self, name: str) -> None:
        self.has_events = False
        self.model_copies: list[Message] = []
        self._from_events = Conversation(AGENT, name)
        self._from_model_input = Conversation(AGENT, name)
        self._begun = False

    def read_header(self, meta: Record) -> bool:
        """Read a header; return False for a sub-agent. Any later header is a fork's parent's."""
        for conversation in (self._from_events, self._from_model_input):
            if not self._begun:
                conversation.id = string_at(meta, "id") or conversation.id
            conversation.parents += filter(
                None, (string_at(meta, "id"), string_at(meta, "forked_from_id"))
            )
        if self._begun:
            return True
        self._begun = True
        self.set_folder(meta)
        source = meta.get("source")
        delegated = isinstance(source, dict) and "subagent" in source
        return not delegated and meta.get("thread_source") != "subagent"

    def set_folder(self, context: Record) -> None:
        self._from_events.folder = self._from_model_input.folder = (
            string_at(context, "cwd") or self._from_events.folder
        )

    def read_event(self, event: Record, time: object) -> Iterator[Message]:
        kind = event.get("type")
        item = event.get("item")
        if kind == "user_message":
            yield from self._prompt(string_at(event, "message"), event.get("id"), None, time)
        elif kind == "item_completed" and value_at(item, "type") == "UserMessage":
            text = text_of(value_at(item, "content"))
            yield from self._prompt(text, value_at(item, "id"), event.get("turn_id"), time)
        elif kind == "agent_message" or value_at(item, "type") == "AgentMessage":
            self._from_events.answered(
                string_at(event, "message") or text_of(value_at(item, "content"))
            )
        elif kind == "turn_aborted" and event.get("reason") == "interrupted":
            self._from_events.interrupted()
            self._from_model_input.interrupted()

    def read_item(self, item: Record, time: object) -> None:
        role = item.get("role")
        output = item.get("output")
        if role == "user" and not self.has_events:
            blocks = (text for text in texts(item.get("content")) if not _INJECTED.match(text))
            self.model_copies += self._from_model_input.typed(
                _without_ide_context("\n".join(blocks)), item.get("id"), time
            )
        elif role == "assistant" or output is not None:
            result = (text_of(output) or string_at(output, "content"))[:120]
            for conversation in (self._from_events, self._from_model_input):
                conversation.answered(text_of(item.get("content")))
                if any(rejection in result for rejection in _REJECTIONS):
                    conversation.rejected()

    def _prompt(self, text: str, item_id: object, turn: object, time: object) -> Iterator[Message]:
        self.has_events = True
        if not text.startswith(("<environment_context>", "<user_instructions>", "<hook_prompt")):
            yield from self._from_events.typed(_without_ide_context(text), item_id or turn, time)


def _without_ide_context(prompt: str) -> str:
    if not prompt.lstrip().startswith(_IDE_CONTEXT):
        return prompt
    _, *requests = _REQUEST.split(prompt)
    if not requests:
        return ""
    return requests[-1]
