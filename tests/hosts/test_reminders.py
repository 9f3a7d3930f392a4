"""Reminders in mid-run, after a prompt that calls up nothing."""

import pytest

from cyberbrain.hosts.table import HOSTS

PITFALL = "gooseberry"
HOLD = "persimmon"
RULE = "cardamom"
BLOCKED = "tamarind"


@pytest.fixture(scope="module")
def turn(machine, driver):
    machine.teach(
        {
            "id": "pitfall",
            "summary": f"Join the {PITFALL} network.",
            "errors": ["no route to depot"],
        },
        {
            "id": "hold",
            "summary": f"Tell {HOLD} before you ship.",
            "commands": ["touch shipped"],
            "interrupt": True,
        },
        {"id": "rule", "summary": f"Tests use the {RULE} clock.", "paths": ["test_*.py"]},
        {"id": "blocked", "summary": f"Logs go to {BLOCKED}.", "errors": ["shop/runs.txt"]},
    )
    ship = driver.shell("touch shipped && echo once >> runs.txt")
    return machine.say(
        "yes",
        {"fail": driver.shell("echo No route to depot >&2; false")},
        {"held": ship},
        {"again": ship},
        {"edit": driver.write(machine.project / "test_clock.py", "assert True\n")},
        {"blocked": driver.write(machine.project / "runs.txt" / "log", "Not a folder.\n")},
        flags=driver.allow_shell,
    )


@pytest.fixture
def takes_context(driver):
    if "result" not in HOSTS[driver.agent].hooks.events.values():
        pytest.skip("no tool hook's context reaches its model")


def test_a_failing_command_brings_its_pitfall(turn, takes_context):
    assert turn.first.text.count(PITFALL) == 0
    assert turn.after["fail"].text.count(PITFALL) == turn.last.text.count(PITFALL) == 1


def test_an_interrupt_holds_a_command_once_and_then_lets_it_run(machine, turn):
    assert turn.after["fail"].text.count(HOLD) == 0
    assert turn.after["held"].text.count(HOLD) >= 1
    assert (machine.project / "runs.txt").read_text("utf-8") == "once\n"


def test_editing_a_test_file_brings_the_rule_for_tests(turn, takes_context):
    assert turn.after["again"].text.count(RULE) == 0
    assert turn.after["edit"].text.count(RULE) == 1


def test_a_failing_file_tool_brings_its_pitfall(driver, turn, takes_context):
    if driver.agent in ("claude-code", "codex"):
        pytest.skip("it refuses this write before the tool runs, and tells no hook")
    assert turn.after["edit"].text.count(BLOCKED) == 0
    assert turn.after["blocked"].text.count(BLOCKED) == 1, turn.results["blocked"]
