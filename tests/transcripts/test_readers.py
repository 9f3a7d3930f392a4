import io
import json
import sqlite3
from contextlib import closing

import pytest

from cyberbrain.text.markers import WRAPPER
from cyberbrain.transcripts.formats import transcripts_in
from cyberbrain.transcripts.json_stream import list_items
from cyberbrain.transcripts.locations import SCANNED_AGENTS
from cyberbrain.transcripts.messages import AgentState
from tests.transcripts import writers
from tests.transcripts.writers import claude_answer, claude_user, codex_message, codex_record, jsonl

SAID = ["Add a dependency.", "No, use uv here.\u2028好的 🙂"]
RULE = "Never use pip."
REFUSED = "The user doesn't want to proceed with this tool use. Instead, the user said:\n"
every_format = pytest.mark.parametrize("write", writers.AGENT_OF, ids=lambda write: write.__name__)


def read(path):
    return [
        message for transcript, form in transcripts_in(path) for message in form.read(transcript)
    ]


def typed(path):
    return [message.text for message in read(path)]


def moments(path):
    return [(message.text, message.state) for message in read(path)]


@every_format
def test_each_format_gives_what_was_typed_with_its_agent_day_and_folder(write, home, tmp_path):
    first, second = read(write(home, "s", SAID, tmp_path / "work"))

    assert [first.text, second.text] == SAID
    assert (first.state, second.state) == (AgentState.OPENING, AgentState.ANSWERED)
    assert second.agent == writers.AGENT_OF[write]
    assert second.time.astimezone().date().isoformat() in ("2026-08-01", "2026-08-02")
    assert second.folder == (None if second.agent == "chatgpt" else str(tmp_path / "work"))
    has_ids = write not in (writers.codex_legacy, writers.cursor, writers.cursor_text)
    assert second.id == ("s-1" if has_ids else "s:2")


@every_format
def test_a_file_is_recognised_whatever_its_name(write, home, tmp_path):
    assert typed(write(home, "s", SAID).rename(tmp_path / "记录 #1%.bak")) == SAID


@every_format
@pytest.mark.parametrize("left, right", [("<", ">"), ("&lt;", "&gt;")])
def test_our_own_injected_text_is_never_read_back(write, left, right, home):
    injected = f'{left}{WRAPPER} commit="abc"{right}\n- {RULE}\n{left}/{WRAPPER}{right}'

    assert typed(write(home, "s", [f"{injected}\nCarry on.", injected])) == ["Carry on."]


@pytest.mark.parametrize("write", [writers.claude, writers.cursor_text, writers.chatgpt])
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_copy_saved_on_windows_reads_the_same(write, encoding, home):
    path = write(home, "s", SAID)
    path.write_bytes(path.read_bytes().decode().replace("\n", "\r\n").encode(encoding))

    assert typed(path) == SAID


def test_every_agent_that_the_table_calls_scannable_has_a_reader():
    assert set(writers.AGENT_OF.values()) == set(SCANNED_AGENTS)


def test_claude_generated_text_is_not_typed(tmp_path):
    output = {"type": "tool_result", "content": RULE}
    quoting = {"type": "tool_result", "is_error": False, "content": REFUSED + RULE}
    records = [
        claude_user("a", RULE, isMeta=True),
        claude_user("b", RULE, isSidechain=True),
        claude_user("c", RULE, isCompactSummary=True),
        claude_user("d", RULE, origin={"kind": "peer"}),
        claude_user("e", RULE, promptSource="system"),
        claude_user("f", f"Implement the following plan: {RULE}"),
        claude_user("g", f"<local-command-stdout>{RULE}</local-command-stdout>"),
        claude_user("h", f"Stop hook feedback: {RULE}"),
        claude_user("i", [output, quoting]),
        claude_user(
            "j", [{"type": "tool_result", "content": REFUSED + "The user wants to clarify"}]
        ),
        claude_user("k", f"<system-reminder>{RULE}</system-reminder>one"),
        claude_user("l", "<command-name>/fix</command-name><command-args>two</command-args>"),
        claude_user("m", f'<pasted_content id="1">{RULE}</pasted_content id="1"> three'),
        {"type": "last-prompt", "lastPrompt": RULE},
    ]

    assert typed(jsonl(tmp_path / "s.jsonl", records)) == ["one", "two", "three"]
    assert typed(jsonl(tmp_path / "subagents" / "s.jsonl", records)) == []


def test_qwen_generated_text_is_not_typed(tmp_path):
    with_context = f"one<qwen:user-prompt-submit-context>{RULE}</qwen:user-prompt-submit-context>"
    records = [
        writers.qwen_record("user", RULE, provenance="system"),
        writers.qwen_record("user", RULE, isSidechain=True),
        writers.qwen_record("tool_result", RULE),
        writers.qwen_record("user", with_context, systemPayload={"displayText": "one"}),
    ]

    assert typed(jsonl(tmp_path / "s.jsonl", records)) == ["one"]


def test_codebuddy_generated_text_is_not_typed(tmp_path):
    records = [
        writers.codebuddy_message("user", RULE, providerData={"isCompactInternal": True}),
        writers.codebuddy_message("user", "one"),
    ]

    assert typed(jsonl(tmp_path / "s.jsonl", records)) == ["one"]
    assert typed(jsonl(tmp_path / "subagents" / "s.jsonl", records)) == []


def test_kimi_counts_only_the_persons_prompts_and_notes_an_interrupt(tmp_path):
    records = [
        writers.KIMI_HEADER,
        writers.kimi_prompt(RULE, origin={"kind": "system_trigger"}),
        writers.kimi_prompt(RULE, agentId="agent-0"),
        writers.kimi_prompt("one", type="turn.steer"),
        {"type": "turn.cancel", "agentId": "main", "reason": "user_cancelled"},
        writers.kimi_prompt("two"),
    ]

    assert moments(jsonl(tmp_path / "wire.jsonl", records)) == [
        ("one", AgentState.BUSY),
        ("two", AgentState.INTERRUPTED),
    ]


def test_claude_feedback_on_a_denied_permission_counts(tmp_path):
    denied = "Permission for this tool use was denied. The tool use was rejected. "
    results = [
        {"type": "tool_result", "is_error": True, "content": denied + ending}
        for ending in (f"The user said:\n{RULE}", "Try a different approach.")
    ]
    path = jsonl(tmp_path / "s.jsonl", [claude_user(str(n), [r]) for n, r in enumerate(results)])

    assert [(message.text, message.state) for message in read(path)] == [
        (RULE, AgentState.REJECTED)
    ]


def test_claude_feedback_interrupts_and_queued_messages_keep_their_moment(tmp_path):
    def queue(operation, text):
        return {"type": "queue-operation", "operation": operation, "content": text}

    def attached(text, mode):
        command = {"type": "queued_command", "commandMode": mode, "prompt": text}
        return {"type": "attachment", "attachment": command}

    feedback = REFUSED + "one\n\nNote: The user's next message may be a correction."
    records = [
        claude_user("a", [{"type": "tool_result", "is_error": True, "content": feedback}]),
        claude_user("b", [{"type": "text", "text": "[Request interrupted by user]"}]),
        claude_user("c", "two"),
        claude_answer("Shall I push?"),
        claude_user("d", "three"),
        *(queue("enqueue", text) for text in ("four", "five", "taken back", "generated")),
        queue("popAll", "taken back"),
        attached("four", "prompt"),
        attached("generated", "task-notification"),
    ]

    assert moments(jsonl(tmp_path / "s.jsonl", records)) == [
        ("one", AgentState.REJECTED),
        ("two", AgentState.INTERRUPTED),
        ("three", AgentState.ASKED),
        ("four", AgentState.BUSY),
        ("five", AgentState.BUSY),
    ]


def test_codex_without_events_falls_back_on_the_models_copy(tmp_path):
    records = [
        codex_record("session_meta", id="t"),
        codex_message("developer", RULE),
        codex_message("user", f"# AGENTS.md instructions\n{RULE}"),
        codex_message("user", f"<environment_context>{RULE}</environment_context>"),
        codex_message(
            "user", f"# Context from my IDE setup:\n{RULE}\n## My request for Codex:\none"
        ),
        codex_record("event_msg", type="turn_aborted", reason="interrupted"),
        codex_message("user", "two"),
        codex_record("response_item", type="function_call_output", output="patch rejected by user"),
        codex_message("user", "three"),
        codex_record("compacted", replacement_history=[codex_message("user", RULE)]),
    ]

    assert moments(jsonl(tmp_path / "t.jsonl", records)) == [
        ("one", AgentState.OPENING),
        ("two", AgentState.INTERRUPTED),
        ("three", AgentState.REJECTED),
    ]


def test_sub_agents_prompts_are_not_typed(home):
    assert typed(writers.codex(home, "a", SAID, source={"subagent": "review"})) == []
    assert typed(writers.codex(home, "b", SAID, thread_source="subagent")) == []
    assert typed(writers.opencode_1(home, "c", SAID, parent="p")) == []
    assert typed(writers.opencode_2(home, "d", SAID, parent="p")) == []


def test_the_turns_that_a_gemini_compaction_keeps_are_not_said_twice(tmp_path):
    records = [
        {"sessionId": "s", "projectHash": "ab"},
        {"id": "a", "type": "user", "content": RULE},
        {"id": "b", "type": "user", "content": "<state_snapshot>So far</state_snapshot>"},
        {"id": "c", "type": "user", "content": RULE},
        {"$patch": {"removeIds": ["a"]}},
        {"id": "d", "type": "user", "content": RULE},
    ]

    assert [message.id for message in read(jsonl(tmp_path / "s.jsonl", records))] == ["a", "d"]


def test_gemini_replay_and_generated_text(tmp_path):
    def user(key, content, **extra):
        return {"id": key, "type": "user", "content": content} | extra

    denial = {"response": {"error": "[Operation Cancelled] Reason: User denied execution."}}
    records = [
        {"sessionId": "s", "projectHash": "ab"},
        user("a", "draft"),
        user("a", RULE, displayContent=[{"text": "one"}]),
        user("b", [{"functionResponse": denial}]),
        user("c", [{"text": "two"}, {"text": f"<hook_context>{RULE}</hook_context>"}]),
        user("d", "/help"),
        user("e", f"User steering update:\n<user_input>three</user_input>\n{RULE}"),
        {"$set": {"messages": [user("f", "two"), user("g", f"<state_snapshot>{RULE}")]}},
        {"id": "h", "type": "info", "content": "Request cancelled."},
        user("i", f"four\n--- Content from referenced files ---\n{RULE}"),
    ]

    assert moments(jsonl(tmp_path / "s.jsonl", records)) == [
        ("one", AgentState.OPENING),
        ("two", AgentState.REJECTED),
        ("three", AgentState.BUSY),
        ("four", AgentState.INTERRUPTED),
    ]


def test_copilot_feedback_counts_and_generated_messages_do_not(tmp_path):
    event = writers.copilot_event
    denied = {"kind": "denied-interactively-by-user", "feedback": "one"}
    events = [
        event("user.message", content=RULE) | {"agentId": "sub"},
        event("user.message", content=RULE, source="skill-pdf"),
        event("user.message", content=RULE, isAutopilotContinuation=True),
        event("permission.completed", result=denied),
        event("abort", reason="user_initiated"),
        event("user.message", content="two"),
    ]

    assert moments(jsonl(tmp_path / "e.jsonl", events)) == [
        ("one", AgentState.REJECTED),
        ("two", AgentState.INTERRUPTED),
    ]


def test_vscode_changes_are_replayed(tmp_path):
    changes = [
        {"kind": 0, "v": {"requests": [{"message": "draft"}, {"message": "undone"}]}},
        {"kind": 2, "k": ["requests"], "i": 1, "v": [{"message": {"text": "two"}}]},
        {"kind": 1, "k": ["requests", 0, "message", "text"], "v": "one"},
        {"kind": 2, "k": ["requests", 1, "response"], "v": [{"message": RULE}]},
        {"kind": 2, "k": ["requests"], "v": [{"message": RULE, "isSystemInitiated": True}]},
    ]

    assert typed(jsonl(tmp_path / "s.jsonl", changes)) == ["one", "two"]


def test_opencode_feedback_is_read_from_rows_still_in_the_write_ahead_log(home):
    path = writers.opencode_1(home, "s", ["one"])
    error = "The user rejected permission to use this specific tool call"
    error += " with the following feedback: two"
    parts = [
        ("x", "s-0a", {"type": "tool", "state": {"error": error}}),
        ("y", "s-0", {"type": "text", "text": RULE, "synthetic": True}),
    ]
    with closing(sqlite3.connect(path)) as running:
        running.executemany(
            "INSERT INTO part VALUES (?, ?, ?)", [(*p[:2], json.dumps(p[2])) for p in parts]
        )
        running.commit()

        assert moments(path) == [("one", AgentState.OPENING), ("two", AgentState.REJECTED)]


def test_chatgpt_follows_only_the_current_branch(tmp_path):
    chat = writers.chatgpt_conversation("s", ["one", RULE, "two"])
    chat["mapping"]["s-2"]["parent"] = "s-0-answer"

    assert typed(writers.document(tmp_path / "c.json", [chat])) == ["one", "two"]


def test_a_document_is_read_past_half_an_emoji_and_a_huge_number(tmp_path):
    # Long enough for escapes to fall on every side of the parser's buffer.
    emoji = "🙂 x" * 60_000
    chats = [
        writers.chatgpt_conversation("a", ["one \ude00", "two \ud83d"]) | {"size": 10**30},
        writers.chatgpt_conversation("b", [emoji, r"three \ude00"]),
    ]

    assert typed(writers.document(tmp_path / "c.json", chats)) == [
        "one ?",
        "two ?",
        emoji,
        r"three \ude00",
    ]


def test_runaway_nesting_is_refused_early_but_colour_codes_are_not():
    with pytest.raises(ValueError, match="nested too deeply"):
        list(list_items(io.StringIO("[" * 3000)))
    log = "\x1b[m" * 30_000
    assert list(list_items(io.StringIO(json.dumps([log])))) == [log]


def test_a_message_with_a_huge_image_is_still_read(tmp_path):
    image = {"type": "image", "source": {"data": "iVBORw0K" * 1_500_000}}
    records = [claude_user("a", [image, {"type": "text", "text": "one"}]), claude_user("b", "two")]

    assert typed(jsonl(tmp_path / "s.jsonl", records)) == ["one", "two"]


def _damaged(value):
    """The value, with each of its parts in turn replaced by one of another type."""
    yield from (None, 7, "x", [], [[]], {"text": {}})
    if isinstance(value, dict):
        yield from (value | {key: bad} for key in value for bad in _damaged(value[key]))
    elif isinstance(value, list) and value:
        yield from ([bad, *value[1:]] for bad in _damaged(value[0]))


@pytest.mark.parametrize(
    "write",
    [
        writers.claude,
        writers.codex,
        writers.gemini,
        writers.cursor,
        writers.copilot,
        writers.vscode,
    ],
)
def test_records_of_any_shape_never_hide_the_others(write, home):
    path = write(home, "s", ["one", "two"])
    records = [json.loads(line) for line in path.read_text("utf-8").splitlines()]
    odd = [bad for record in records[1:] for bad in _damaged(record)]

    assert "one" in typed(jsonl(path, records + odd + records))
