"""A fact changes: by an agent's proposal, by `learn`, and with nobody watching."""

import json
import random
import re

import pytest

from cyberbrain import StoreError
from cyberbrain.domain.policy import AUTO_APPROVALS
from cyberbrain.text.changed_values import with_new_value
from tests.support.enriching import answering
from tests.support.making import token
from tests.support.model_server import SILENCE, configure, serving

OLD = "The test account is fk_test01."
NEW = "The test account is fk_test02."
NEWS = "The test account is now fk_test02."
TAGS = ["staging", "auth"]


@pytest.fixture
def trusting(brain):
    brain.set_policy(auto_approve=AUTO_APPROVALS)
    return brain


def served(brain):
    return sorted(memory.summary for memory in brain.list().items)


def learn(brain, report, reply, **options):
    with serving(reply if isinstance(reply, str) else json.dumps(reply)) as server:
        configure(model_url=server.url)
        return brain.learn(report, **options), server.prompts


@pytest.mark.parametrize(
    "old, news, new",
    [
        (OLD, NEWS, NEW),
        (OLD, "the account is now fk_test02", NEW),
        (OLD, "The test account changed from fk_test01 to fk_test02.", NEW),
        (OLD, "The test account is now fk_test02, not fk_test01.", NEW),
        (OLD, "The test account is fk_test02 now.", NEW),
        (OLD, "From now on, use fk_test02 as the test account.", NEW),
        (OLD, "The test account was switched to fk_test02 (previously fk_test01).", NEW),
        (OLD, "The test account is now fk_test02; fk_test01 is retired.", NEW),
        (OLD, "The test account is no longer fk_test01, it is now fk_test02.", NEW),
        ("The API uses port 80.", "The port changed from 80 to 81.", "The API uses port 81."),
        (
            "测试账号是 fk_test01。",
            "测试账号已由 fk_test01 变更为 fk_test02",
            "测试账号是 fk_test02。",
        ),
        (
            "测试账号为 fk_test01。",
            "账号现在用 fk_test02（原来是 fk_test01）",
            "测试账号为 fk_test02。",
        ),
        (OLD, "The test account is now fk_test02, not fk_test07.", None),
        (OLD, "The test account is now fk_test02; fk_test01 is for admins.", None),
        (OLD, "The test account is fk_test02 for now.", None),
        ("Service 12 listens on port 80.", "Service 13 listens on port 80 now.", None),
        (NEW, NEWS, NEW),
        ("风控测试账号是 fk_test01。", "账号现在是 fk_test02", "风控测试账号是 fk_test02。"),
        ("测试账号是fk_test01", "测试账号已从 fk_test01 改为 qa_main 了", "测试账号是qa_main"),
        ("Use port 80. Wait 80 s.", "Now use port 81.", "Use port 81. Wait 80 s."),
        (OLD, NEW, None),
        (OLD, "For now the test account is fk_test02.", None),
        (OLD, "The admin account is now fk_test02.", None),
        (OLD, "The account is now zhang03.", None),
        (OLD, "The test account is now also fk_test02.", None),
        (OLD, "The test account is now not fk_test02.", None),
        ("Never use the account fk_test01.", "The account is now fk_test02.", None),
        ("The API listens on port 8080.", "The port is now 9090.", None),
        ("Service 12 listens on port 80.", "Service 13 now listens on port 80.", None),
    ],
)
def test_news_changes_only_the_statement_that_has_all_its_words(old, news, new):
    revision = with_new_value(old, news)

    assert (revision and revision.summary) == new


def test_with_every_policy_on_news_replaces_the_old_value(trusting):
    trusting.propose(OLD, id="account", triggers=["sign in"])

    result = trusting.propose("the account is now fk_test02")

    assert (result.status, result.action, result.id) == ("approved", "update", "account")
    assert trusting.propose(NEWS).status == "known"
    assert (served(trusting), trusting.waiting()) == ([NEW], 0)
    assert trusting.read("account").items[0].triggers == ["sign in"]


def test_news_brings_its_triggers_and_cues_along(trusting):
    trusting.propose(OLD, triggers=["sign in"])

    trusting.propose(NEWS, triggers=["log in to staging"], errors=["account is locked"])

    [memory] = trusting.list().items
    assert (memory.summary, memory.errors) == (NEW, ["account is locked"])
    assert memory.triggers == ["sign in", "log in to staging"]


def test_news_of_what_a_person_approved_waits_as_its_update(trusting):
    trusting.teach(OLD)

    result = trusting.propose("the account is now fk_test02")

    assert (result.status, result.action, served(trusting)) == ("pending", "update", [OLD])
    assert "a person approved" in result.note
    assert trusting.propose("the account is now fk_test02").candidate == result.candidate
    trusting.approve(all=True)
    assert (served(trusting), trusting.waiting()) == ([NEW], 0)


def test_with_no_policy_the_review_shows_what_news_outdates(brain):
    brain.teach(OLD, id="account")
    brain.propose("the account is now fk_test02")

    [waiting] = brain.review().candidates

    assert [(one.id, one.relation) for one in waiting.similar] == [("account", "conflict")]


@pytest.mark.parametrize("is_edited, status", [(False, "approved"), (True, "pending")])
def test_approving_its_triggers_does_not_freeze_a_fact(trusting, is_edited, status):
    trusting.set_policy(auto_approve=["learned", "corrections"])
    trusting.propose(OLD)
    with serving(answering()) as server:
        configure(model_url=server.url)
        [enrichment] = trusting.enrich().candidates
    trusting.approve(enrichment.candidate)
    if is_edited:
        trusting.edit(enrichment.id, triggers=["sign in"])

    assert trusting.propose(NEWS).status == status


@pytest.mark.parametrize("why", ["denial", "two match", "other scope", "no corrections"])
def test_news_waits_with_advice_where_the_policy_may_not_replace(trusting, why):
    scope = {"projects": ["shop"]} if why == "other scope" else {}
    trusting.propose(
        "Use the account fk_test01, never your own." if why == "denial" else OLD, **scope
    )
    if why == "two match":
        trusting.propose("The billing team's admin account is fk_test07.")
    if why == "no corrections":
        trusting.set_policy(auto_approve="learned")
    before = served(trusting)

    result = trusting.propose("The account is now fk_test02.")

    assert (result.status, served(trusting)) == ("pending", before)
    assert 'update="' in result.note


@pytest.mark.parametrize("has_policy", [True, False])
def test_following_the_advice_leaves_no_first_attempt_behind(brain, cli, has_policy):
    if has_policy:
        brain.set_policy(auto_approve=AUTO_APPROVALS)
    (brain.propose if has_policy else brain.teach)(OLD, id="account")

    flags = re.search(r"--update \S+ --base \w+", cli("propose", NEW).stdout)[0]
    cli("propose", NEW, *flags.split())

    if not has_policy:
        assert brain.waiting() == 1
        brain.approve(all=True)
    assert (served(brain), brain.waiting()) == ([NEW], 0)


def test_learn_shows_the_memories_of_the_run_and_proposes_their_changes(brain):
    brain.teach(OLD, id="account")
    brain.teach("Reach the wiki through the old proxy.", id="proxy")
    brain.teach("The shop's test account is shop01.", projects=["shop"])
    brain.teach("Lunch is at noon.")
    gone = "The old proxy was switched off."
    reply = [{"summary": NEW, "update": "account"}, {"summary": gone, "retire": "proxy"}]

    found, [prompt] = learn(brain, f"Signed in as fk_test02, the new one. {gone}", reply)

    assert [(p.action, p.id, p.status) for p in found] == [
        ("update", "account", "pending"),
        ("retire", "proxy", "pending"),
    ]
    assert f"[account] {OLD}" in prompt and "shop01" not in prompt and "Lunch" not in prompt


@pytest.mark.parametrize(
    "reply",
    [
        "Bananas.",
        '[{"update": "account", "summary": "The test account is fk_te',
        [{"update": "account", "summary": "The test account is fk_test09."}],
        [{"update": "account", "summary": "The test account is dangerous and forbidden."}],
        [{"update": "account", "summary": f"The test account is fk_test02 with {token()}."}],
        [{"update": "account"}],
        [{"retire": "account"}],
        [{"retire": "account", "summary": "The build took long."}],
        [{"retire": "lunch", "summary": "The build took long."}],
        [{"retire": ["account"], "summary": NEWS}],
    ],
    ids=range(10),
)
def test_a_bad_reply_changes_nothing(trusting, reply):
    trusting.propose(OLD, id="account")
    trusting.propose("Lunch is at noon.", id="lunch")
    before = served(trusting)

    found, _ = learn(trusting, f"{NEWS} The build took long.", reply)

    assert (found, served(trusting)) == ([], before)


def test_an_update_of_a_memory_on_another_subject_is_only_a_new_memory(trusting):
    trusting.propose(OLD, id="account")
    lesson = "The nightly build needs Docker."

    learn(trusting, f"{OLD} {lesson}", [{"update": "account", "summary": lesson}])

    assert served(trusting) == [lesson, OLD]


def test_a_time_out_half_way_proposes_nothing(trusting):
    with serving(json.dumps([{"summary": OLD}]), SILENCE) as server:
        configure(model_url=server.url, model_timeout=0.3)
        with pytest.raises(StoreError, match="did not answer"):
            trusting.learn(f"{OLD}\n" + "Nothing happened.\n" * 500)

    assert (served(trusting), trusting.waiting()) == ([], 0)


def test_twins_are_updated_together(trusting):
    trusting.propose(OLD, id="a")
    trusting.propose("Our test account is fk_test01.", id="b")
    reply = [{"update": "a", "summary": NEW}, {"retire": "b", "summary": NEWS}]

    learn(trusting, NEWS, reply)

    assert (served(trusting), trusting.waiting()) == ([NEW], 0)


FACTS = {
    "The staging account is {}.": "fk_test{:02}",
    "Staging roles expire after {} days.": "{}",
    "The staging portal is at {} for all.": "https://portal{}.example",
    "The billing API listens on port {}.": "80{:02}",
    "The search API listens on port {}.": "90{:02}",
    "报销审批的测试账号是 {}。": "wang{:02}",
}


def scripted(current, changed):
    """A model that states each changed fact, as a change to the memory that it is shown."""

    def reply(prompt):
        shown = re.findall(r"(?m)^\[(\S+)\] (.*)", prompt)
        lessons = []
        for template in changed:
            start = template.partition("{}")[0]
            holder = next((name for name, summary in shown if start in summary), None)
            if template in current:
                lessons.append({"summary": current[template], "update": holder, "tags": TAGS})
            else:
                lessons.append({"summary": withdrawal(template), "retire": holder})
        return json.dumps(lessons)

    return reply


def withdrawal(template):
    return template.format("") + (" No longer." if template.isascii() else "不再适用。")


def test_a_long_unattended_run_ends_with_the_current_facts_and_an_empty_inbox(trusting):
    chance = random.Random(1)
    current = {}
    fusions = 0
    for day in range(24):
        changed = chance.sample(sorted(FACTS), 2)
        for template in changed:
            if template in current and chance.random() < 0.2:
                del current[template]
            else:
                current[template] = template.format(FACTS[template].format(chance.randint(2, 5)))
        report = "\n".join(current.get(template, withdrawal(template)) for template in changed)
        with serving(scripted(current, changed)) as server:
            configure(model_url=server.url)
            trusting.learn(report)
        configure(model_url=None)
        if day % 4 == 3:
            fusions += len(trusting.dream().candidates)

        rest = " ".join(served(trusting))
        for fact in current.values():
            assert fact in rest
            rest = rest.replace(fact, "", 1)
        assert (rest.strip(), trusting.waiting()) == ("", 0)
    assert fusions


def test_turning_a_policy_on_offers_to_apply_it_to_what_waits(brain, cli):
    brain.propose(OLD)
    brain.propose("Answer briefly.", always=True)

    assert "policy --apply" in cli("policy", "auto-approve", "learned", "--yes").stderr
    assert brain.waiting() == 2
    cli("policy", "--apply", code=6)
    with cli.terminal("policy", "auto-approve", "learned", "corrections") as terminal:
        for question in ("Set auto-approve", "add the-test-account.*covers 1 waiting"):
            terminal.expect(question)
            terminal.sendline("y")

    assert (served(brain), brain.waiting()) == ([OLD], 1)
    assert brain.log(via="policy").entries[0].decisions[0].policy == "learned"


def test_waiting_news_is_applied_as_an_update(brain, cli):
    brain.set_policy(auto_approve="learned")
    brain.propose(OLD)
    brain.propose(NEWS)

    done = cli.json("policy", "auto-approve", "learned", "corrections", "--apply", "--yes")

    assert [one["action"] for one in done["applied"]] == ["update"]
    assert (served(brain), brain.waiting()) == ([NEW], 0)
