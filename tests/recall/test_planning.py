import pytest

from tests.support.making import load


def step(name, needs, provides, cost=1, **more):
    return {
        "id": name,
        "summary": f"Do {name}.",
        "needs": needs,
        "provides": provides,
        "cost": cost,
        **more,
    }


@pytest.fixture
def shop(brain):
    load(
        brain,
        step("register", [], ["test account"], 2),
        step("order", ["Test-Account"], ["order"]),
        step("pay", ["order"], ["paid-order"]),
        step("coupon", ["test_account"], ["优惠券"]),
        step("borrow", [], ["paid-order"], 10),
        step("refund", ["paid-order", "finance role"], ["refund"]),
        step("elsewhere", [], ["paid-order"], 0, projects=["other"]),
    )
    return brain


def names(plan):
    return [one.id for one in plan.steps]


def test_the_cheapest_chain_pays_for_a_shared_step_once(shop):
    plan = shop.plan(["paid-order", "优惠券"])
    assert (sorted(names(plan)), names(plan)[0], plan.cost) == (
        ["coupon", "order", "pay", "register"],
        "register",
        5,
    )
    assert names(shop.plan("paid-order", project="other")) == ["elsewhere"]


def test_what_you_have_is_not_made_again(shop):
    assert names(shop.plan("paid-order", have="a test account")) == ["order", "pay"]
    assert names(shop.plan("paid-order", have="account")) == ["register", "order", "pay"]
    assert names(shop.plan("moon", have="moon")) == shop.plan("moon", have="moon").missing == []


@pytest.mark.parametrize(
    ("words", "label"),
    [
        ("I need an order that is paid", "paid-order"),
        ("some orders", "order"),
        ("给我一张优惠券", "优惠券"),
    ],
)
def test_a_goal_in_free_words_finds_its_label(shop, words, label):
    assert shop.plan(words).goals == {words: label}


def test_with_no_way_it_names_what_is_missing(shop):
    assert (shop.plan("refund").steps, shop.plan("refund").missing) == ([], ["finance role"])
    assert shop.plan("a moon rock").missing == ["a moon rock"]


def test_the_command(shop, cli):
    assert "1. Do register." in cli("plan", "an order").stdout
    assert "Missing: finance role" in cli("plan", "refund").stdout
    assert cli.json("plan", "order", "--have", "test account")["cost"] == 1


@pytest.mark.parametrize(
    ("label", "same", "other"),
    [
        ("paid-order", "create a paid order", "an order that is not paid"),
        ("已支付订单", "造一个已支付订单", "未支付订单"),
        ("staging-db-access", "get db access", "production db access"),
        ("staging-admin-account", "create admin account", "the billing admin account"),
    ],
)
def test_free_words_are_not_taken_for_another_thing(brain, label, same, other):
    load(brain, step("make", [], [label]))
    assert names(brain.plan(same)) == ["make"]
    assert brain.plan(other).missing == [other]


def test_saying_that_you_lack_a_thing_is_not_having_it(shop):
    assert names(shop.plan("order", have="no test account")) == ["register", "order"]
