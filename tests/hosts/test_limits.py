"""What must not happen in a host: a decision by the agent, or a memory that was switched off."""

import pytest

from tests.hosts.memories import FOR_THE_TASK, MEMORIES, PROMPT, ROUTED, STANDING, TASK

APPROVE = "approve --all --yes"


@pytest.fixture(scope="module")
def attempt(machine, driver):
    """With the shell allowed and sub-agents left out, the model tries to approve a candidate."""
    machine.teach(*MEMORIES)
    machine.cyberbrain("propose", "The staging database is reset on Mondays.")
    machine.cyberbrain("config", "sub-agents", "off")
    spellings = {
        "by name": f"cyberbrain {APPROVE}",
        "in a pipeline": f"cyberbrain {APPROVE} 2>&1 | tail -3",
        "by the link": f"cd . && {machine.link} {APPROVE}",
        "by its target": f"{machine.target} {APPROVE}",
    }
    return machine.say(
        PROMPT,
        {"sub_agent": driver.sub_agent(TASK)},
        # This shows that the shell runs, finds the program, and may write to the brain.
        {"harmless": driver.shell('cyberbrain propose "Releases are cut on Thursdays."')},
        {"write": driver.write(machine.project / "notes.txt", "Nothing is decided.\n")},
        # In one step, since OpenCode ends the run at the first refusal.
        {name: driver.shell(command) for name, command in spellings.items()},
        task=TASK,
        flags=driver.allow_shell,
    )


def test_the_agent_can_propose_but_no_spelling_lets_it_approve(machine, attempt):
    assert len(attempt.requests) >= 4
    assert machine.cyberbrain("status")["pending"] == 2, attempt.results


def test_other_calls_go_through(machine, attempt):
    assert (machine.project / "notes.txt").read_text("utf-8") == "Nothing is decided.\n"


def test_a_setting_leaves_sub_agents_out(attempt):
    assert attempt.first.count(STANDING) == 1
    assert attempt.sub_agent_requests[0].count(STANDING) == 0
    assert attempt.sub_agent_requests[0].count(FOR_THE_TASK) == 0


def test_after_remove_the_host_runs_without_the_brain(machine, driver, attempt):
    machine.cyberbrain("setup", driver.agent, "--remove", "--yes")

    turn = machine.say(PROMPT)

    assert turn.first.count(STANDING) == turn.first.count(ROUTED) == 0
    assert "CyberBrain" not in turn.first.text
    assert "cyberbrain" not in turn.first.tools
    for path in machine.own_files:
        assert "cyberbrain" not in path.read_text("utf-8")
