"""One conversation in each host: begun, resumed, compacted and forked.

A run takes seconds, so each is a fixture, and the tests look at what reached the model in it.
"""

import pytest

from cyberbrain.hosts.table import HOSTS
from tests.hosts.machine import PROJECT
from tests.hosts.memories import (
    FOR_THE_TASK,
    MEMORIES,
    PROMPT,
    ROUTED,
    STANDING,
    TASK,
    UNRELATED,
)

CORRECTION = "From now on, always use pnpm instead of npm."
LESSON = "The staging database is reset on Mondays."


def audit_memory(memory_id, **scope):
    summary = f"For the quarterly audit, read the {memory_id} ledger."
    return {"id": memory_id, "summary": summary, "triggers": ["quarterly audit"], **scope}


@pytest.fixture(scope="module")
def begun(machine, driver):
    machine.teach(
        *MEMORIES,
        audit_memory("in-scope", agents=[driver.agent], projects=[PROJECT]),
        audit_memory("other-agent", agents=["cursor"]),
        audit_memory("other-project", projects=["acme/blog"]),
    )
    blanks = {"update": "", "retire": "", "body": "", "tags": []}
    return machine.say(
        PROMPT,
        {"catalog": driver.mcp("catalog", task="quarterly audit")},
        {"propose": driver.mcp("propose", summary=LESSON, project=".", **blanks)},
        {"sub_agent": driver.sub_agent(TASK)},
        task=TASK,
        flags=driver.allow_tools,
    )


@pytest.fixture(scope="module")
def resumed(machine, driver, begun):
    return machine.say(f"{CORRECTION} {PROMPT} again. {TASK} too.", flags=driver.resume)


@pytest.fixture(scope="module")
def overflowed(machine, resumed):
    return machine.compact()


@pytest.fixture(scope="module")
def compacted(machine, driver, overflowed):
    return machine.say(f"{PROMPT} once more", flags=driver.resume)


@pytest.fixture(scope="module")
def forked(machine, driver, compacted):
    if driver.fork is None:
        pytest.skip("it cannot fork without a terminal")
    return machine.say(f"{PROMPT} in a fork", flags=driver.fork_flags(machine))


def test_standing_and_routed_memories_arrive_once(begun):
    for request in (begun.first, begun.after["propose"]):
        assert request.count(STANDING) == 1
        assert request.count(ROUTED) == 1
        assert request.count(UNRELATED) == 0


def test_the_instruction_block_and_the_tools_are_in_the_first_request(begun, driver):
    assert begun.first.count("CyberBrain holds what I have taught") == 1
    if driver.lists_tools:
        assert "recall_brain" in begun.first.tools


def test_a_read_needs_no_permission_and_knows_the_agent_and_project(begun):
    assert "in-scope" in begun.results["catalog"]
    assert "other-agent" not in begun.results["catalog"]
    assert "other-project" not in begun.results["catalog"]


def test_a_proposal_with_blank_arguments_names_the_agent_and_project(machine, driver, begun):
    (candidate,) = machine.cyberbrain("review")["candidates"]

    assert candidate["agent"] == driver.agent
    (change,) = candidate["changes"]
    assert change["after"]["summary"] == LESSON
    assert change["after"]["projects"] == [PROJECT]


def test_a_sub_agent_gets_the_standing_rules(begun, driver):
    if not driver.serves_sub_agents:
        pytest.skip("no hook's output reaches its sub-agents")

    assert begun.sub_agent_requests[0].count(STANDING) == 1
    assert begun.sub_agent_requests[0].count(FOR_THE_TASK) == int(driver.shows_sub_agents_task)


def test_a_resumed_conversation_has_each_memory_once_and_the_earlier_prompt(resumed):
    assert resumed.first.count(STANDING) == 1
    assert resumed.first.count(ROUTED) == 1
    assert resumed.first.count(PROMPT) == 2


def test_a_sub_agent_does_not_use_up_its_parents_memories(resumed):
    assert resumed.first.count(FOR_THE_TASK) == 1


def test_standing_rules_are_back_at_once_after_a_compaction_in_mid_turn(overflowed, driver):
    if "start" not in HOSTS[driver.agent].hooks.events.values() or driver.compact_prompt:
        pytest.skip("they come with the next prompt")

    assert "in-scope" not in overflowed.last.text, "The host did not compact."
    assert overflowed.last.count(STANDING) == 1


def test_memories_come_again_after_a_compaction(compacted, driver):
    assert "in-scope" not in compacted.first.text, "The host did not compact."
    # Some hosts keep the latest part of the conversation, with what was served in it.
    assert 1 <= compacted.first.count(STANDING) <= 1 + driver.keeps_recent_turns
    assert 1 <= compacted.first.count(ROUTED) <= 1 + driver.keeps_recent_turns


def test_a_fork_loses_no_memory(forked, compacted):
    assert f"{PROMPT} once more" in forked.first.text
    # No host names a fork's parent, so each memory may come one more time.
    for word in (STANDING, ROUTED):
        assert 1 <= forked.first.count(word) <= compacted.first.count(word) + 1


def test_scan_finds_the_correction_in_the_hosts_own_transcript(machine, driver, compacted):
    report = machine.cyberbrain("scan", "--agent", driver.agent)

    (signal,) = report["signals"]
    assert "pnpm" in signal["text"]
    assert signal["count"] == 1
    assert report["skipped_records"] == 0


def test_the_wiring_is_whole_after_the_host_has_run(machine, driver, compacted):
    (status,) = [s for s in machine.cyberbrain("status")["agents"] if s["agent"] == driver.agent]

    assert (status["wiring"], status["problems"], status["outdated"]) == ("per prompt", [], False)
