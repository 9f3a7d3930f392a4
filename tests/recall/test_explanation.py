from datetime import date, timedelta

import pytest

from cyberbrain import NotFoundError
from tests.support.making import ids, load

TASK = "rotate the signing keys of the gateway"


@pytest.fixture
def candidate(brain):
    yesterday = str(date.today() - timedelta(1))
    load(
        brain,
        {"id": "served", "summary": "Rotate the signing keys of the gateway on Mondays."},
        {"id": "second", "summary": "To rotate the gateway's signing keys, ask the platform team."},
        {"id": "weak", "summary": "The gateway logs are kept for a month in the cold archive."},
        {"id": "scoped", "summary": "Rotate signing keys with vault.", "projects": ["acme/bank"]},
        {"id": "old", "summary": "Signing keys rotate by hand this week.", "expires": yesterday},
        {"id": "gone", "summary": "Rotate the signing keys twice."},
        {"id": "far", "summary": "Zebras cross here."},
    )
    brain.retire("gone")
    return brain.propose("Announce it before you rotate signing keys.", id="new").candidate


def test_each_near_miss_has_its_reason_and_a_way_to_bring_it_up(brain, candidate):
    answer = brain.catalog(TASK, limit=1, explain=True)

    (other,) = {"served", "second"} - set(ids(answer))
    missed = {miss.id: miss for miss in answer.missed if miss.id != "weak"}
    assert {name: miss.reason for name, miss in missed.items()} == {
        other: "over the budget",
        "scoped": "out of scope",
        "old": "expired",
        "gone": "retired",
        "new": "awaiting review",
    }
    assert candidate in missed["new"].advice
    assert "acme/bank" in missed["scoped"].advice
    assert brain.catalog(TASK).missed == []


def test_one_memory_is_explained_however_far_off(brain, candidate):
    def reasons(memory_id):
        missed = brain.catalog(TASK, id=memory_id, unasked=True).missed
        return [(miss.id, miss.reason) for miss in missed]

    assert reasons("far") == [("far", "below the bar")]
    assert reasons("weak") == [("weak", "below the bar")]
    assert reasons("new") == reasons(candidate) == [("new", "awaiting review")]
    assert reasons("served") == []
    with pytest.raises(NotFoundError):
        reasons("nothing")


def test_the_command_prints_the_reasons_and_gives_them_as_json(candidate, cli):
    text = cli("catalog", TASK, "--explain").stdout
    assert "- gone: retired." in text
    assert "cyberbrain edit gone --restore" in text
    assert "a hook serves it too" in text

    (miss,) = cli.json("catalog", TASK, "--explain", "--id", "far")["missed"]
    assert (miss["id"], miss["reason"]) == ("far", "below the bar")
    assert "--trigger" in miss["advice"]


def test_a_tool_call_is_explained_by_cues_and_marks_of_noise(brain):
    brain.teach("Zebras cross here.", id="z", commands=["git commit"])
    brain.record_serving(
        brain.catalog("", commands="git commit").items, moment="command", agent="a"
    )
    brain.mark_noise("z")

    def advice(command):
        (miss,) = brain.catalog("", commands=command, unasked=True, id="z").missed
        return miss.advice

    assert "clear_noise" in advice("git commit -a")
    assert "None of its cues matches" in advice("git push")


@pytest.mark.parametrize(
    ("summary", "task", "why"),
    [
        ("每周二发布到生产环境。", "周二能发布到生产环境吗", "matches 发布到生产环境, 周二"),
        ("每周二发布到生产环境。", "發布到生產環境", "matches 發布到生產環境"),
        ("订单的退款要带幂等键。", "处理他的退款", "matches 退款"),
        ("先发到生产，避免循环。", "检查生产环境", "matches 生产"),
        ("猫不能进机房。", "猫", "matches 猫"),
    ],
)
def test_a_match_in_chinese_is_named_by_whole_runs_of_the_task(brain, summary, task, why):
    brain.teach(summary)
    assert [item.why for item in brain.recall(task).items] == [why]
