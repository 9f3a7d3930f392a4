import time

import pytest

from cyberbrain.recall.usage import Usage
from tests.support.by_hand import push_by_hand
from tests.support.making import ids, load

DAY = 86400
OLD = {"created": "2020-01-01", "updated": "2020-01-01"}


@pytest.fixture
def use(brain):
    load(
        brain,
        {"id": "idle", "summary": "Reports are printed on blue paper."} | OLD,
        {"id": "busy", "summary": "Reports are printed with a cover."} | OLD,
        {"id": "always", "summary": "Answer briefly.", "always": True} | OLD,
        {"id": "new", "summary": "Lunch is at noon."},
    )
    usage = Usage(brain._connection.own.local_folder)
    return lambda name, days_ago: usage.record([name], when=time.time() - days_ago * DAY)


def test_a_long_unused_memory_ranks_lower_until_its_next_use(brain, use):
    use("busy", 200)
    use("busy", 10)
    head = brain.status().commit
    assert brain.dream(dry_run=True).faded == ["idle"]
    assert "idle" not in brain.usage()
    report = brain.dream()
    assert (report.faded, report.commit) == (["idle"], head)
    assert ids(brain.recall("printed reports", track=False))[:2] == ["busy", "idle"]
    assert brain.dream().faded == []
    brain.read("idle")
    assert brain.dream().faded == []
    assert not brain.usage()["idle"].faded


def test_nothing_fades_on_a_machine_without_a_long_record_of_use(brain, use):
    assert brain.dream().faded == []
    use("busy", 30)
    assert brain.dream().faded == []


def test_an_undated_file_ages_from_the_first_dream_that_sees_it(brain, use, monkeypatch):
    use("busy", 200)
    push_by_hand(brain.location, {"memories/note.md": "The office closes early in August.\n"})
    assert "note" not in brain.dream().faded
    later = time.time() + 100 * DAY
    monkeypatch.setattr(time, "time", lambda: later)
    assert "note" in brain.dream().faded
