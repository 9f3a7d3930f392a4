"""Dismissing a contradiction that a dream flags."""

import pytest

from cyberbrain import Brain, InputError, NotFoundError, RefusedError
from tests.support.making import ids, load


@pytest.fixture
def flagged(brain):
    brain.teach("The API is on port 80.", id="old")
    brain.teach("The API is on port 81.", id="new")
    return brain


def flags(brain):
    return [flag.ids for flag in brain.dream().contradictions]


def test_a_dismissal_is_one_recorded_commit_that_holds_on_every_machine(flagged, tmp_path):
    assert flags(flagged) == [["new", "old"]]
    dismissal = flagged.dismiss("old", "new", reason="It listens on both.")
    entry = flagged.log().entries[0]
    (record,) = entry.decisions
    assert (entry.commit, record.decision, record.via) == (dismissal.commit, "dismissed", "flag")
    assert record.reason == "It listens on both."
    with Brain.open(flagged.location, home=tmp_path / "laptop") as laptop:
        report = laptop.dream()
    assert (report.contradictions, report.candidates) == ([], [])
    assert sorted(ids(flagged.list())) == ["new", "old"]
    assert flagged.doctor().problems == []


def test_dismissing_again_writes_nothing(flagged):
    first = flagged.dismiss("old", "new")
    again = flagged.dismiss("new", "old")
    assert (first.changed, again.changed, again.commit) == (True, False, first.commit)


def test_a_dismissal_outlasts_new_tags_but_not_new_words(flagged):
    flagged.dismiss("old", "new")
    flagged.edit("new", tags=["api"])
    assert flags(flagged) == []
    flagged.edit("new", "The API is on port 82.")
    assert flags(flagged) == [["new", "old"]]


def test_a_dismissal_outlasts_a_fusion(brain):
    load(
        brain,
        {"id": "week", "summary": "Staging roles expire after 7 days.", "tags": ["sso", "auth"]},
        {"id": "who", "summary": "Dana hands out staging logins.", "tags": ["sso", "auth"]},
        {"id": "month", "summary": "Staging roles expire after 30 days."},
    )
    brain.dismiss("week", "month")
    (fusion,) = brain.dream().candidates
    brain.approve(fusion.candidate)
    assert flags(brain) == []


def test_only_a_flagged_pair_can_be_dismissed(flagged):
    flagged.teach("Lunch is at noon.", id="lunch")
    for other in ("lunch", "old"):
        with pytest.raises(InputError, match="not flagged"):
            flagged.dismiss("old", other)
    with pytest.raises(NotFoundError):
        flagged.dismiss("old", "missing")


def test_it_is_a_persons_decision(flagged, cli):
    assert "cyberbrain dismiss" in cli("dream").stderr
    cli("dismiss", "old", "new", code=6)
    flagged.set_policy(approval="terminal")
    with pytest.raises(RefusedError):
        flagged.dismiss("old", "new")
    with cli.terminal("dismiss", "old", "new") as terminal:
        terminal.expect("port 81.*Can both hold")
        terminal.sendline("y")
        terminal.expect("Dismissed")
    assert flags(flagged) == []
