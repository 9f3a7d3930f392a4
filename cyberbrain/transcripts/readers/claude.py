"""Claude Code: one JSON Lines file a session."""

from __future__ import annotations

import re
from collections.abc import Iterator

from cyberbrain.transcripts.messages import (
    Conversation,
    Message,
    Moment,
    inside,
    without_injections,
)
from cyberbrain.transcripts.record_stream import (
    Record,
    Transcript,
    dig,
    objects,
    string,
    text_of,
    texts,
)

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
    if string(record, "type") in ("user", "assistant"):
        return dig(record, "message", "content") is not None
    return "sessionId" in record and string(record, "type") in _BOOKKEEPING


def read(transcript: Transcript) -> Iterator[Message]:
    if transcript.path.parent.name == "subagents":
        return
    talk = Conversation(AGENT, transcript.name)
    queued: list[Record] = []
    for record in transcript.records(_without_tool_traffic(transcript, talk)):
        kind = string(record, "type")
        if record.get("isSidechain"):
            continue
        talk.folder = string(record, "cwd") or talk.folder
        if kind == "assistant":
            talk.answered(text_of(dig(record, "message", "content")))
        elif kind == "user":
            talk.id = string(record, "sessionId") or talk.id
            yield from _user(talk, record)
        elif dig(record, "attachment", "type") == "queued_command":
            yield from _attached(talk, record)
        elif kind == "queue-operation":
            _follow_queue(queued, record)
    # Older versions keep a message typed during a turn in the queue's log and nowhere else.
    for record in queued:
        if not talk.has_said(_own_text(record.get("content"))):
            yield from _typed(talk, record, record.get("content"), Moment.BUSY)


def _without_tool_traffic(transcript: Transcript, talk: Conversation) -> Iterator[str]:
    """Calls and their output are most of a file, and spotting them is faster than parsing them."""
    for line in transcript.lines():
        if '"tool_result"' in line:
            is_traffic = '"text"' not in line and " this tool use" not in line
        else:
            is_traffic = '"tool_use"' in line
        if is_traffic and line.endswith("}\n"):
            talk.answered()
        else:
            yield line


def _user(talk: Conversation, record: Record) -> Iterator[Message]:
    content = dig(record, "message", "content")
    for block in objects(content):
        if block.get("type") == "tool_result":
            yield from _tool_result(talk, record, block)
    if not (blocks := texts(content)):
        return
    if any(text.startswith(_INTERRUPT) for text in blocks):
        talk.interrupted()
    if _is_human(record):
        yield from _typed(talk, record, content)
    else:
        _disown(talk, content)


def _tool_result(talk: Conversation, record: Record, block: Record) -> Iterator[Message]:
    # A tool's own output can quote these words, but it is then not an error.
    if block.get("is_error") is False or record.get("toolDenialKind") == "permission-rule":
        return
    result = text_of(block.get("content"))
    feedback = _FEEDBACK.search(result) if result.startswith((_REJECTION, _DENIAL)) else None
    if feedback or result.startswith(_REJECTION):
        talk.rejected()
        if feedback:
            yield from _typed(talk, record, feedback[1])


def _attached(talk: Conversation, record: Record) -> Iterator[Message]:
    command = record["attachment"]
    if command.get("commandMode") == "prompt" and _is_human(record) and _is_human(command):
        yield from _typed(talk, record, command.get("prompt"), Moment.BUSY)
    else:
        _disown(talk, command.get("prompt"))


def _disown(talk: Conversation, content: object) -> None:
    """The queue's log does not say who wrote an entry, so note the ones that no human did."""
    talk.note(_own_text(content))


def _follow_queue(queued: list[Record], record: Record) -> None:
    if record.get("operation") == "enqueue":
        queued.append(record)
    elif record.get("operation") == "popAll":  # Taken back to be edited.
        queued[:] = [entry for entry in queued if entry.get("content") != record.get("content")]


def _is_human(record: Record) -> bool:
    return (
        dig(record, "origin", "kind") in (None, "human")
        and record.get("promptSource") != "system"
        and not any(map(record.get, _NOT_TYPED))
    )


def _typed(
    talk: Conversation, record: Record, content: object, moment: Moment | None = None
) -> Iterator[Message]:
    uuid, time = record.get("uuid"), record.get("timestamp")
    return talk.typed(_own_text(content), uuid, time, moment=moment, stamp=uuid or time)


def _own_text(content: object) -> str:
    blocks = (without_injections(text) for text in texts(content))
    text = "\n".join(block for block in blocks if not block.startswith(_INTERRUPT)).strip()
    if text.startswith(("<command-name>", "<command-message>")):
        return inside("command-args", text) or ""
    return "" if text.startswith(_GENERATED) else text
