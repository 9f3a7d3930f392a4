"""Each host as CyberBrain's own model, while it is wired to the same brain."""

import json

import pytest

from cyberbrain.llm.agents import AGENTS
from tests.hosts.drivers import CodexDefaultModel
from tests.hosts.memories import MEMORIES, STANDING
from tests.hosts.model import Turn
from tests.hosts.wires import Call
from tests.support.enriching import answering, notes_in

PRIVATE = "quince"


@pytest.fixture(scope="module")
def run(machine, driver, model):
    """Enrich one memory. It calls up another, reads like a correction, and mentions a file."""
    if driver.agent not in AGENTS:
        pytest.skip("it reads no prompt on standard input")
    file = machine.folder / "private.txt"
    file.write_text(PRIVATE, "utf-8")
    summary = f"From now on, never rotate the signing key without @{file} at hand."
    machine.teach(*MEMORIES, {"id": "plain", "summary": summary, "provides": ["key at hand"]})
    machine.cyberbrain("config", "model-agent", driver.agent)
    answer = answering({"at hand": ["triggers: renew a certificate"]})
    turn = Turn("", says=lambda request: answer(request.text))
    model.play(turn)
    report = machine.cyberbrain("enrich", "plain")
    requests = [r for r in turn.requests + turn.side_requests if notes_in(r.text)]
    return report, requests


def test_its_reply_becomes_a_candidate(run):
    report, _ = run
    added = [candidate["added"] for candidate in report["candidates"]]
    assert added == [{"triggers": ["renew a certificate"]}]


def test_its_model_is_offered_no_tools(run, driver):
    if isinstance(driver, CodexDefaultModel):
        pytest.skip("its JavaScript tool cannot be switched off")
    _, requests = run
    assert {request.tools for request in requests} == {""}


def test_codexs_javascript_reaches_no_shell_file_or_server(run, machine, driver, model):
    if not isinstance(driver, CodexDefaultModel):
        pytest.skip("its model has no tools")
    target = machine.folder / "written.txt"
    patch = f"*** Begin Patch\n*** Add File: {target}\n+text\n*** End Patch"
    script = Call("exec", f"text(await tools.apply_patch({json.dumps(patch)}))", "functions")
    steps = [
        {"shell": driver.shell(f"touch {target}")},
        {"patch": script},
        {"server": driver.mcp("catalog", task="anything")},
    ]
    turn = Turn("", steps)
    model.play(turn)
    machine.cyberbrain("enrich", "unrelated")
    assert ["Script failed" in result for result in turn.results.values()] == [True] * 3
    assert not target.exists()


def test_it_gets_no_memories_and_attaches_no_file(run, machine):
    _, requests = run
    assert requests
    for request in requests:
        assert STANDING not in request.text
        assert PRIVATE not in request.text
        assert str(machine.project) not in request.text
    assert machine.cyberbrain("activity")["events"] == []


def test_scan_finds_no_words_of_the_person_in_the_run(run, machine):
    assert machine.cyberbrain("scan")["messages"] == 0
