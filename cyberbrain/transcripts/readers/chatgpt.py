"""A ChatGPT data export: a list of conversations, each a tree of messages."""

from __future__ import annotations

from collections.abc import Iterator

from cyberbrain.transcripts.json_values import (
    Record,
    string_at,
    value_at,
)
from cyberbrain.transcripts.messages import Conversation, Message
from cyberbrain.transcripts.record_stream import Transcript

AGENT = "chatgpt"


def recognises_text(start: str) -> bool:
    return start.lstrip().startswith("[") and '"mapping"' in start


def read(transcript: Transcript) -> Iterator[Message]:
    for number, chat in enumerate(transcript.items()):
        if isinstance(chat.get("mapping"), dict):
            yield from _read(chat, f"{transcript.name}:{number}")
        else:
            transcript.skipped += 1


def _read(chat: Record, fallback_id: str) -> Iterator[Message]:
    name = string_at(chat, "conversation_id") or string_at(chat, "id") or fallback_id
    conversation = Conversation(AGENT, name)
    for node_id, message in _current_branch(chat):
        parts = value_at(message, "content", "parts")
        if not isinstance(parts, list):
            parts = []
        text = "\n".join(part for part in parts if isinstance(part, str))
        role = value_at(message, "author", "role")
        if role == "assistant":
            conversation.answered(text)
        elif role == "user" and _is_typed(message):
            key = value_at(message, "id") or node_id
            time = value_at(message, "create_time") or chat.get("create_time")
            yield from conversation.typed(text, key, time, stamp=key)


def _current_branch(chat: Record) -> list[tuple[str, object]]:
    """Return the messages on screen, oldest first. Other branches are edits and retries."""
    nodes = chat["mapping"]
    branch: dict[str, object] = {}
    node_id = string_at(chat, "current_node") or next(reversed(nodes), "")
    while node_id in nodes and node_id not in branch:
        branch[node_id] = value_at(nodes[node_id], "message")
        node_id = string_at(nodes[node_id], "parent")
    return list(reversed(branch.items()))


def _is_typed(message: object) -> bool:
    hidden = value_at(message, "metadata", "is_visually_hidden_from_conversation")
    return not hidden and value_at(message, "content", "content_type") != "user_editable_context"
