"""A served step brings the steps before it."""

import json

import pytest

from cyberbrain.text.terms import estimate_tokens
from tests.support.making import ids, load

SWITCH = {"id": "switch", "summary": "换人要去 SSO。", "provides": ["账号已切换"]}
CONFIRM = {
    "id": "confirm",
    "summary": "刷新页面，确认右上角的名字。",
    "needs": ["账号已切换"],
    "provides": ["身份已确认"],
}
ENTER = {
    "id": "enter",
    "summary": "员工名册在星图系统的组织菜单下。",
    "triggers": ["员工名册"],
    "needs": ["身份已确认"],
    "provides": ["名册已打开"],
}
TASK = "查看员工名册"
PATH = ["switch", "confirm", "enter"]


def step(name, needs=(), provides=(), **more):
    fields = {"id": name, "summary": f"Do {name}.", "triggers": [f"{name} task"]}
    return fields | {"needs": list(needs), "provides": list(provides), **more}


def test_catalog_and_context_give_the_path_in_order_and_a_search_does_not(brain):
    load(brain, ENTER, CONFIRM | {"body": "按 F5。"}, SWITCH)
    answer = brain.catalog(TASK)
    assert [(item.id, item.step) for item in answer.items] == list(
        zip(PATH, (1, 2, 3), strict=True)
    )
    assert answer.text.startswith("- Step 1: [fact] 换人要去 SSO。 (switch; comes before enter)\n")
    assert [item.body for item in brain.context(TASK).items] == ["", "按 F5。", ""]
    assert ids(brain.recall(TASK)) == ["enter"]


def test_a_path_is_one_of_the_hooks_three_items_and_comes_once(brain, cli):
    others = [{"summary": f"Fact {n}.", "triggers": [f"topic{n} too"]} for n in range(2)]
    load(brain, ENTER, CONFIRM, SWITCH, *others)
    prompt = f"{TASK}, topic0 too, topic1 too"
    event = json.dumps({"hook_event_name": "UserPromptSubmit", "session_id": "s", "prompt": prompt})
    output = json.loads(cli("hook", "claude-code", stdin=event).stdout)
    text = output["hookSpecificOutput"]["additionalContext"]
    assert text.count("\n- ") == 3
    assert (
        "- Step 1: 换人要去 SSO。 (switch)\n"
        "  Step 2: 刷新页面，确认右上角的名字。 (confirm)\n"
        "  Step 3: 员工名册在星图系统的组织菜单下。 (enter)\n"
    ) in text
    assert cli("hook", "claude-code", stdin=event).stdout == ""


def test_steps_that_match_too_take_no_item_of_their_own_from_a_hook(brain):
    chain = [step("alpha", (), "a"), step("beta", "a", "b"), step("gamma", "b", "c")]
    load(brain, *chain, step("delta"), step("omega"))
    task = "alpha task, beta task, gamma task, delta task, omega task"
    assert len(brain.catalog(task, unasked=True).items) == 5


def test_steps_that_match_too_are_given_once_and_together(brain):
    chain = [step("alpha", (), "a"), step("beta", "a", "b"), step("gamma", "b", "c")]
    load(brain, *chain, step("delta"))
    found = ids(brain.catalog("alpha task, beta task, delta task, gamma task"))
    assert found in (["alpha", "beta", "gamma", "delta"], ["delta", "alpha", "beta", "gamma"])


@pytest.mark.parametrize("room", [{"limit": 2}, {"budget": 70}])
def test_a_path_that_does_not_fit_is_left_out_whole(brain, room):
    load(brain, ENTER, CONFIRM, SWITCH)
    assert [(item.id, item.step) for item in brain.catalog(TASK, **room).items] == [("enter", 0)]


def test_no_budget_is_overrun_and_a_long_body_gives_way_to_the_path(brain):
    load(brain, ENTER, CONFIRM | {"body": "按 F5。" * 30}, SWITCH)
    answers = {budget: brain.context(TASK, budget=budget) for budget in range(40, 300, 7)}
    assert all(estimate_tokens(answer.text) <= budget for budget, answer in answers.items())
    assert any(ids(one) == PATH and not one.items[1].body for one in answers.values())


@pytest.mark.parametrize("change", [{"agents": ["codex"]}, {"expires": "2020-01-01"}])
def test_a_step_that_does_not_apply_is_not_served(brain, change):
    load(brain, ENTER, CONFIRM, SWITCH | change)
    assert ids(brain.catalog(TASK)) == ["confirm", "enter"]


def test_of_two_ways_the_cheaper_is_given_and_of_equal_ones_that_which_the_task_names(brain):
    ways = [step("alpha", (), "a"), step("beta", (), "a"), step("costly", (), "a", cost=5)]
    load(brain, *ways, step("goal", "a", "b"))
    for task, way in (("goal task, beta task", "beta"), ("goal task, costly task", "alpha")):
        assert [item.id for item in brain.catalog(task).items if item.step] == [way, "goal"]


def test_a_cycle_does_not_put_a_later_step_first(brain):
    load(brain, step("alpha", "b", "a"), step("beta", "a", "b"))
    assert [(item.id, item.step) for item in brain.catalog("beta", limit=2).items] == [("beta", 0)]
