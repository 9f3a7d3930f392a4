"""What the real hosts' suite showed of each host's events, replayed without the host."""

import json
import os
import time

import pytest

from cyberbrain.agents.hook.events import read_event
from cyberbrain.agents.hook.fields import parse_fields
from cyberbrain.agents.hook.responder import respond
from cyberbrain.home import Home
from cyberbrain.hosts.table import HOSTS

STANDING = "Answer in British English."
ROUTED = "Granting roles on staging needs the qa-admin account."
TASK = "grant a role on staging"
GEMINI_COMPACTION = {
    "type": "gemini",
    "content": [{"text": "Got it. Thanks for the additional context!"}],
}


@pytest.fixture(autouse=True)
def taught(brain):
    brain.teach(STANDING, always=True)
    brain.teach(ROUTED, triggers=["grant a role"])


def reply(agent, name, **fields):
    data = json.dumps({"hook_event_name": name, "session_id": "one", **fields}).encode()
    return respond(read_event(HOSTS[agent], parse_fields(data)), Home.find(), time.monotonic() + 30)


def served(agent, name, **fields):
    output = reply(agent, name, **fields)
    return [memory for memory in (STANDING, ROUTED) if memory in output]


@pytest.mark.parametrize(
    ("agent", "start", "prompt", "again"),
    [
        ("claude-code", "SessionStart", "UserPromptSubmit", []),
        ("copilot", "sessionStart", "userPromptTransformed", [STANDING]),
        ("qwen-code", "SessionStart", "UserPromptSubmit", [STANDING]),
    ],
)
def test_a_resume_brings_back_what_the_host_did_not_save(agent, start, prompt, again):
    assert served(agent, start, source="startup") == [STANDING]
    assert served(agent, prompt, prompt=TASK) == [ROUTED]

    assert served(agent, start, source="resume") == again
    assert served(agent, prompt, prompt=TASK) == []


def test_codebuddy_is_served_with_its_prompt_and_again_after_a_resume():
    assert reply("codebuddy", "SessionStart", source="startup") == ""
    assert served("codebuddy", "UserPromptSubmit", prompt=TASK) == [STANDING, ROUTED]
    assert served("codebuddy", "UserPromptSubmit", prompt=TASK) == []

    assert reply("codebuddy", "SessionStart", source="resume") == ""
    assert served("codebuddy", "UserPromptSubmit", prompt=TASK) == [STANDING, ROUTED]
    assert served("codebuddy", "SessionStart", source="compact") == [STANDING]


@pytest.mark.skipif(os.name != "posix", reason="the hook's parent is not the host")
def test_codebuddy_is_served_again_even_if_its_prompt_hook_beats_its_start_hook(monkeypatch):
    for process in (100, 200):
        monkeypatch.setattr(os, "getppid", lambda process=process: process)

        assert served("codebuddy", "UserPromptSubmit", prompt=TASK) == [STANDING, ROUTED]


def test_a_host_with_no_start_hears_of_candidates_with_its_first_prompt(brain):
    brain.propose("Releases are cut on Thursdays.")

    assert "1 candidate" in reply("gemini", "BeforeAgent", prompt="hello")
    assert reply("gemini", "BeforeAgent", prompt="hello") == ""


def test_each_start_of_opencodes_plugin_begins_afresh():
    for _ in range(2):
        assert served("opencode", "start") == [STANDING]
        assert served("opencode", "prompt", prompt=TASK) == [ROUTED]


def test_gemini_is_served_with_its_prompt_and_again_only_after_a_compaction(tmp_path):
    transcript = tmp_path / "session.jsonl"
    prompt = {"prompt": TASK, "transcript_path": str(transcript)}

    assert reply("gemini", "SessionStart", source="startup") == ""
    assert served("gemini", "BeforeAgent", **prompt) == [STANDING, ROUTED]
    assert reply("gemini", "PreCompress", trigger="auto") == ""
    assert served("gemini", "BeforeAgent", **prompt) == []

    transcript.write_text(json.dumps(GEMINI_COMPACTION) + "\n")
    assert served("gemini", "BeforeAgent", **prompt) == [STANDING, ROUTED]
    assert served("gemini", "BeforeAgent", **prompt) == []


def test_each_sub_agent_is_served_apart_from_its_parent():
    assert served("codex", "SessionStart") == [STANDING]
    for agent_id in ("a", "b"):
        assert served("codex", "SubagentStart", agent_id=agent_id) == [STANDING]
        assert served("codex", "UserPromptSubmit", agent_id=agent_id, prompt=TASK) == [ROUTED]

    assert served("codex", "UserPromptSubmit", prompt=TASK) == [ROUTED]


@pytest.mark.parametrize(
    ("agent", "name", "tool", "key"),
    [
        ("gemini", "BeforeTool", "invoke_agent", "tool_input"),
        ("codebuddy", "PreToolUse", "Agent", "updatedInput"),
    ],
)
def test_memories_join_a_sub_agents_task_and_grant_nothing(agent, name, tool, key):
    output = json.loads(reply(agent, name, tool_name=tool, tool_input={"prompt": TASK, "x": 1}))

    assert set(output["hookSpecificOutput"]) == {"hookEventName", key}
    arguments = output["hookSpecificOutput"][key]
    assert arguments["x"] == 1
    assert arguments["prompt"].startswith(TASK)
    assert STANDING in arguments["prompt"]
    assert ROUTED in arguments["prompt"]


def test_a_setting_leaves_sub_agents_out(cli):
    cli("config", "sub-agents", "off")
    task = {"prompt": TASK}

    assert reply("claude-code", "SubagentStart", agent_id="a") == ""
    assert reply("codex", "UserPromptSubmit", agent_id="a", **task) == ""
    assert reply("gemini", "BeforeTool", tool_name="invoke_agent", tool_input=task) == ""
    assert reply("copilot", "userPromptTransformed", agentId="a", parentAgentId="p", **task) == ""
    assert served("codex", "UserPromptSubmit", **task) == [STANDING, ROUTED]


def test_a_prompt_may_come_as_parts():
    parts = [{"type": "image_url"}, {"type": "text", "text": TASK}, None]

    assert served("kimi-code", "UserPromptSubmit", prompt=parts) == [STANDING, ROUTED]


def test_qwens_event_after_a_tool_result_is_no_prompt():
    assert reply("qwen-code", "UserPromptSubmit", prompt="") == ""


@pytest.mark.parametrize(
    ("agent", "decision"),
    [("codex", "deny"), ("kimi-code", "deny"), ("qwen-code", "ask"), ("codebuddy", "deny")],
)
def test_a_host_that_cannot_ask_is_made_to_deny(agent, decision):
    deciding = {"command": "cyberbrain approve --all --yes 2>&1 | tail -3"}

    output = json.loads(reply(agent, "PreToolUse", tool_name="Bash", tool_input=deciding))

    assert output["hookSpecificOutput"]["permissionDecision"] == decision
    assert reply(agent, "PreToolUse", tool_name="Bash", tool_input={"command": "ls"}) == ""
