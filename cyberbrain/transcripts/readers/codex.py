"""Codex: one rollout file a thread, in either event form."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cyberbrain.transcripts.messages import Conversation, Message
from cyberbrain.transcripts.record_stream import Record, Transcript, dig, string, text_of, texts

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
        kind, payload = record.get("type"), record.get("payload")
        if kind in _BARE:
            thread.item(record, None)
        elif not isinstance(payload, dict):
            continue
        elif kind == "event_msg":
            yield from thread.event(payload, record.get("timestamp"))
        elif kind == "response_item":
            thread.item(payload, record.get("timestamp"))
        elif kind == "turn_context":
            thread.place(payload)
        elif kind == "session_meta" and not thread.begin(payload):
            return
    if not thread.has_events:
        yield from thread.model_copies


class _Thread:
    """Prompts come from events. The model's own copies count only in a file with none."""

    def __init__(self, name: str) -> None:
        self.has_events = False
        self.model_copies: list[Message] = []
        self._talk = Conversation(AGENT, name)
        self._copy = Conversation(AGENT, name)
        self._begun = False

    def begin(self, meta: Record) -> bool:
        """False for a sub-agent's thread. A later header is that of the thread it forked from."""
        for talk in (self._talk, self._copy):
            if not self._begun:
                talk.id = string(meta, "id") or talk.id
            talk.parents += filter(None, (string(meta, "id"), string(meta, "forked_from_id")))
        if self._begun:
            return True
        self._begun = True
        self.place(meta)
        source = meta.get("source")
        delegated = isinstance(source, dict) and "subagent" in source
        return not delegated and meta.get("thread_source") != "subagent"

    def place(self, context: Record) -> None:
        self._talk.folder = self._copy.folder = string(context, "cwd") or self._talk.folder

    def event(self, event: Record, time: object) -> Iterator[Message]:
        kind, item = event.get("type"), event.get("item")
        if kind == "user_message":
            yield from self._prompt(string(event, "message"), event.get("id"), None, time)
        elif kind == "item_completed" and dig(item, "type") == "UserMessage":
            text = text_of(dig(item, "content"))
            yield from self._prompt(text, dig(item, "id"), event.get("turn_id"), time)
        elif kind == "agent_message" or dig(item, "type") == "AgentMessage":
            self._talk.answered(string(event, "message") or text_of(dig(item, "content")))
        elif kind == "turn_aborted" and event.get("reason") == "interrupted":
            self._talk.interrupted()
            self._copy.interrupted()

    def item(self, item: Record, time: object) -> None:
        role, output = item.get("role"), item.get("output")
        if role == "user" and not self.has_events:
            blocks = (text for text in texts(item.get("content")) if not _INJECTED.match(text))
            self.model_copies += self._copy.typed(_request("\n".join(blocks)), item.get("id"), time)
        elif role == "assistant" or output is not None:
            result = (text_of(output) or string(output, "content"))[:120]
            for talk in (self._talk, self._copy):
                talk.answered(text_of(item.get("content")))
                if any(rejection in result for rejection in _REJECTIONS):
                    talk.rejected()

    def _prompt(self, text: str, item_id: object, turn: object, time: object) -> Iterator[Message]:
        self.has_events = True
        if not text.startswith(("<environment_context>", "<user_instructions>", "<hook_prompt")):
            yield from self._talk.typed(_request(text), item_id or turn, time)


def _request(prompt: str) -> str:
    if not prompt.lstrip().startswith(_IDE_CONTEXT):
        return prompt
    _, *requests = _REQUEST.split(prompt)
    return requests[-1] if requests else ""
