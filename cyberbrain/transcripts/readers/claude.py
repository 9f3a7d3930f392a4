"""Claude Code: one JSON Lines file a session."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cyberbrain.transcripts.json_values import (
    Record,
    objects_at,
    string_at,
    text_of,
    texts,
    value_at,
)
from cyberbrain.transcripts.messages import (
    AgentState,
    Conversation,
    Message,
    inside,
    without_injections,
)
from cyberbrain.transcripts.record_stream import Transcript

AGENT = "claude-code"

# Enough to recognise a session in which nothing was said.
_BOOKKEEPING = frozenset(
    """
    agent-name agent-setting ai-title attachment custom-title file-history-snapshot last-prompt
    mode permission-mode pr-link progress queue-operation summary system tag
    """.split()  # noqa: SIM905
)
_NOT_TYPED = ("isMeta", "isCompactSummary", "isVisibleInTranscriptOnly", "planContent")
_GENERATED = (
    "This session is being continued",
    "Implement the following plan",
    "The user wants to clarify",
    "Stop hook feedback:",
    "Caveat: The messages below",
    "Base directory for this skill",
    "<local-command-",
    "<bash-",
    "<task-notification",
    "<teammate-message",
    "<agent-notification",
)
_INTERRUPT = "[Request interrupted by user"
_REJECTION = "The user doesn't want to proceed with this tool use"
# A rule or a hook can deny too, so this is the person's doing only when it quotes them.
_DENIAL = "Permission for this tool use was denied"
_FEEDBACK = re.compile(r"[Tt]he user said:(.*?)(?:Note: The user's next message|\Z)", re.DOTALL)


def recognises(record: Record) -> bool:
    if string_at(record, "type") in ("user", "assistant"):
        return value_at(record, "message", "content") is not None
    return "sessionId" in record and string_at(record, "type") in _BOOKKEEPING


def read(transcript: Transcript) -> Iterator[Message]:
    if transcript.path.parent.name == "subagents":
        return
    conversation = Conversation(AGENT, transcript.name)
    queued: list[Record] = []
    for record in transcript.records(_without_tool_traffic(transcript, conversation)):
        kind = string_at(record, "type")
        if record.get("isSidechain"):
            continue
        conversation.folder = string_at(record, "cwd") or conversation.folder
        if kind == "assistant":
            conversation.answered(text_of(value_at(record, "message", "content")))
        elif kind == "user":
            conversation.id = string_at(record, "sessionId") or conversation.id
            yield from _read_user_record(conversation, record)
        elif value_at(record, "attachment", "type") == "queued_command":
            yield from _read_queued_command(conversation, record)
        elif kind == "queue-operation":
            _follow_queue(queued, record)
    # Older versions keep a message typed during a turn in the queue's log and nowhere else.
    for record in queued:
        if not conversation.has_said(_own_text(record.get("content"))):
            yield from _typed(conversation, record, record.get("content"), AgentState.BUSY)


def _without_tool_traffic(transcript: Transcript, conversation: Conversation) -> Iterator[str]:
    """Yield the lines worth parsing. Tool calls and their output are most of a file."""
    for line in transcript.lines():
        if '"tool_result"' in line:
            is_traffic = '"text"' not in line and " this tool use" not in line
        else:
            is_traffic = '"tool_use"' in line
        if is_traffic and line.endswith("}\n"):
            conversation.answered()
        else:
            yield line


def _read_user_record(conversation: Conversation, record: Record) -> Iterator[Message]:
    content = value_at(record, "message", "content")
    for block in objects_at(content):
        if block.get("type") == "tool_result":
            yield from _read_tool_result(conversation, record, block)
    blocks = texts(content)
    if not blocks:
        return
    if any(text.startswith(_INTERRUPT) for text in blocks):
        conversation.interrupted()
    if _is_human(record):
        yield from _typed(conversation, record, content)
    else:
        _mark_generated(conversation, content)


def _read_tool_result(
    conversation: Conversation, record: Record, block: Record
) -> Iterator[Message]:
    # A tool's own output can quote these words, but it is then not an error.
    if block.get("is_error") is False or record.get("toolDenialKind") == "permission-rule":
        return
    result = text_of(block.get("content"))
    if not result.startswith((_REJECTION, _DENIAL)):
        return
    feedback = _FEEDBACK.search(result)
    if feedback or result.startswith(_REJECTION):
        conversation.rejected()
    if feedback:
        yield from _typed(conversation, record, feedback[1])


def _read_queued_command(conversation: Conversation, record: Record) -> Iterator[Message]:
    command = record["attachment"]
    if command.get("commandMode") == "prompt" and _is_human(record) and _is_human(command):
        yield from _typed(conversation, record, command.get("prompt"), AgentState.BUSY)
    else:
        _mark_generated(conversation, command.get("prompt"))


def _mark_generated(conversation: Conversation, content: object) -> None:
    """Keep this text from being reported later from the queue's log, which names no author."""
    conversation.mark_said(_own_text(content))


def _follow_queue(queued: list[Record], record: Record) -> None:
    if record.get("operation") == "enqueue":
        queued.append(record)
    elif record.get("operation") == "popAll":  # Taken back to be edited.
        queued[:] = [entry for entry in queued if entry.get("content") != record.get("content")]


def _is_human(record: Record) -> bool:
    return (
        value_at(record, "origin", "kind") in (None, "human")
        and record.get("promptSource") != "system"
        and not any(map(record.get, _NOT_TYPED))
    )


def _typed(
    conversation: Conversation, record: Record, content: object, state: AgentState | None = None
) -> Iterator[Message]:
    uuid = record.get("uuid")
    time = record.get("timestamp")
    return conversation.typed(_own_text(content), uuid, time, state=state, stamp=uuid or time)


def _own_text(content: object) -> str:
    blocks = (without_injections(text) for text in texts(content))
    text = "\n".join(block for block in blocks if not block.startswith(_INTERRUPT)).strip()
    if text.startswith(("<command-name>", "<command-message>")):
        return inside("command-args", text) or ""
    if text.startswith(_GENERATED):
        return ""
    return text
