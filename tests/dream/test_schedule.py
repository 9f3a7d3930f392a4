import subprocess
import sys
import threading
import time
from pathlib import Path

import pytest

from cyberbrain import Brain
from cyberbrain.dream import schedule
from cyberbrain.errors import CyberBrainError
from tests.support.making import load
from tests.support.model_server import configure, serving

TWINS = ["Install packages with uv, never pip.", "Use uv instead of pip to install packages."]


@pytest.fixture
def started(monkeypatch):
    """Dreams are on, and are only counted."""
    calls = []
    monkeypatch.delenv("CYBERBRAIN_AUTO_DREAM")
    monkeypatch.setattr(schedule, "start_detached", lambda *call: not calls.append(call))
    return calls


def later(monkeypatch, seconds):
    then = time.time() + seconds
    monkeypatch.setattr(time, "time", lambda: then)


def test_the_end_of_a_run_starts_a_real_dream_on_the_callers_brain(tmp_path, monkeypatch):
    home, location = tmp_path / "other home", tmp_path / "other.git"
    Brain.init(location, home=tmp_path / "founder").close()
    with Brain.open(location, home=home) as brain:
        load(brain, *TWINS)
        monkeypatch.delenv("CYBERBRAIN_AUTO_DREAM")
        assert brain.dream_soon()
        deadline = time.monotonic() + 60
        while not brain.waiting() and time.monotonic() < deadline:
            time.sleep(0.1)
        assert [waiting.source for waiting in brain.review().candidates] == ["dream"]
        assert list(home.rglob("dream.lock"))
        assert brain.dream().candidates == []


def test_enough_new_memories_start_one_dream(brain, started):
    for n in range(schedule.ENOUGH_MEMORIES + 1):
        assert len(started) == (n >= schedule.ENOUGH_MEMORIES)
        brain.teach(f"Room {n} is free.")
    assert len(started) == 1


def test_a_large_import_counts_in_full(brain, started):
    load(brain, *(f"Room {n} is free." for n in range(schedule.ENOUGH_MEMORIES)))
    assert len(started) == 1


def test_dreams_are_rate_limited_and_rarer_with_nothing_new(brain, started, monkeypatch):
    assert brain.dream_soon()
    brain.teach("Lunch is at noon.")
    assert not brain.dream_soon()
    later(monkeypatch, schedule.PAUSE_SECONDS)
    assert brain.dream_soon()
    later(monkeypatch, schedule.PAUSE_SECONDS)
    assert not brain.dream_soon()
    later(monkeypatch, schedule.IDLE_PAUSE_SECONDS)
    assert brain.dream_soon()


def test_it_can_be_switched_off(brain, cli, started, monkeypatch):
    monkeypatch.setenv("CYBERBRAIN_AUTO_DREAM", "0")
    assert not brain.dream_soon()
    monkeypatch.delenv("CYBERBRAIN_AUTO_DREAM")
    cli("config", "auto-dream", "off")
    assert not Brain.open().dream_soon()


def test_a_failure_is_logged_and_tried_again_but_not_for_ever(brain, started, home):
    Path(brain.location).rename(home / "away")
    for is_retried in (True, False):
        with pytest.raises(CyberBrainError):
            brain.dream()
        assert brain.dream_soon() is is_retried
    assert len(next(home.rglob("dream.log")).read_text().splitlines()) == 2


def test_damaged_or_unwritable_state_never_fails_the_caller(brain, started):
    folder = brain._connection.own.local_folder
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "dream.json").write_text('{"started": "soon", "approved": []}')
    assert brain.dream_soon()
    (folder / "dream.json").unlink()
    (folder / "dream.json").mkdir()
    assert not brain.dream_soon()


def test_dreams_take_turns_and_hold_up_no_writer(brain):
    load(brain, *TWINS)
    asked, answer, reports = threading.Event(), threading.Event(), []

    def slowly(_):
        asked.set()
        answer.wait(60)
        return ""

    def dream():
        with Brain.open() as own:
            reports.append(own.dream())

    with serving(slowly) as server:
        configure(model_url=server.url)
        threads = [threading.Thread(target=dream) for _ in range(2)]
        for thread in threads:
            thread.start()
        assert asked.wait(60)
        assert brain.teach("Lunch is at noon.").status == "approved"
        answer.set()
        for thread in threads:
            thread.join()
    assert sorted(len(report.candidates) for report in reports) == [0, 1]
    assert len(set(server.prompts)) == len(server.prompts)  # The second dream asked nothing again.


def test_the_schedule_loads_none_of_the_dream():
    code = "import sys, cyberbrain.dream.schedule; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"cyberbrain.dream.run", "cyberbrain.llm", "filelock"} & set(loaded)
