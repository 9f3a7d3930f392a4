"""A ChatGPT data export: a list of conversations, each a tree of messages."""

from __future__ import annotations

from collections.abc import Iterator

from cyberbrain.transcripts.messages import Conversation, Message
from cyberbrain.transcripts.record_stream import Record, Transcript, dig, string

AGENT = "chatgpt"


def recognises_text(start: str) -> bool:
    return start.lstrip().startswith("[") and '"mapping"' in start


def read(transcript: Transcript) -> Iterator[Message]:
    for number, conversation in enumerate(transcript.items()):
        if isinstance(conversation.get("mapping"), dict):
            yield from _read(conversation, f"{transcript.name}:{number}")
        else:
            transcript.skipped += 1


def _read(conversation: Record, fallback_id: str) -> Iterator[Message]:
    name = string(conversation, "conversation_id") or string(conversation, "id") or fallback_id
    talk = Conversation(AGENT, name)
    for node_id, message in _current_branch(conversation):
        parts = dig(message, "content", "parts")
        text = "\n".join(p for p in parts if isinstance(p, str)) if isinstance(parts, list) else ""
        role = dig(message, "author", "role")
        if role == "assistant":
            talk.answered(text)
        elif role == "user" and _is_typed(message):
            key = dig(message, "id") or node_id
            time = dig(message, "create_time") or conversation.get("create_time")
            yield from talk.typed(text, key, time, stamp=key)


def _current_branch(conversation: Record) -> list[tuple[str, object]]:
    """Oldest first. The other branches are edits and retries."""
    nodes = conversation["mapping"]
    branch: dict[str, object] = {}
    node_id = string(conversation, "current_node") or next(reversed(nodes), "")
    while node_id in nodes and node_id not in branch:
        branch[node_id] = dig(nodes[node_id], "message")
        node_id = string(nodes[node_id], "parent")
    return list(reversed(branch.items()))


def _is_typed(message: object) -> bool:
    hidden = dig(message, "metadata", "is_visually_hidden_from_conversation")
    return not hidden and dig(message, "content", "content_type") != "user_editable_context"
