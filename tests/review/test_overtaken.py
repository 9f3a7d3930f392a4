"""A decision does what the person saw, whatever has happened since the proposal."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cyberbrain import ConflictError
from cyberbrain.domain.memory import Memory
from cyberbrain.review.merge import merge_update
from tests.support.making import fuse, ids, load


def only_change(brain):
    (pending,) = brain.review().candidates
    return pending.changes[0]


def merged(key, was, now, proposed, keep=()):
    base, current = (Memory(**{"id": "m", "summary": "M.", key: value}) for value in (was, now))
    merge = merge_update({key: proposed}, base, current, keep)
    return merge.fields[key], [(clash.current, clash.proposed) for clash in merge.clashes]


@pytest.mark.parametrize(
    ("was", "now", "proposed", "expected", "clashes"),
    [
        ("a b c", "A b c", "a b C", "A b C", []),
        ("a b", "A b", "a B", "A B", []),
        ("a", "a now", "a new", "a now new", []),
        ("a", "a same", "a same more", "a same more", []),
        ("", "now", "new", "now new", []),
        ("a b c", "a c", "a b c d", "a c d", []),
        ("a b c d", "a now c D", "a new c d", "a new c D", [("now", "new")]),
        ("a b c", "a c", "a new c", "a new c", [("", "new")]),
        ("a b c", "a B c", "a c", "a c", [("B", "")]),
    ],
)
def test_bodies_are_merged_by_line(was, now, proposed, expected, clashes):
    texts = [text.replace(" ", "\n") for text in (was, now, proposed)]
    assert merged("body", *texts) == (expected.replace(" ", "\n"), clashes)


@given(*[st.lists(st.sampled_from("abcdefgh"), unique=True)] * 3)
def test_a_line_that_either_side_added_is_lost_only_in_a_clash(was, now, proposed):
    body, clashes = merged("body", *map("\n".join, (was, now, proposed)))
    shown = body + "".join(current for current, _ in clashes)
    assert set(now + proposed) - set(was) <= set(shown)


def test_lists_are_merged_by_item_but_a_scope_is_never_widened():
    assert merged("tags", ["a", "b"], ["a", "b", "c"], ["b", "d"]) == (["b", "c", "d"], [])
    assert merged("projects", ["a", "b"], ["a"], ["b"]) == (["b"], [("a", "b")])
    assert merged("summary", "Was.", "Now.", "New.", keep=["summary"])[0] == "Now."


@pytest.mark.parametrize("base_length", [40, 8])
def test_an_overtaken_update_keeps_the_other_ones_lines_and_tags(brain, base_length):
    brain.teach("Deploy.", id="deploy", tags=["ops"], body="Build.\nPush.")
    base = brain.read("deploy").items[0].version[:base_length]
    brain.edit("deploy", "Deploy on Mondays.", tags=["ops", "ci"], body="Test.\nBuild.\nPush.")
    fields = {"tags": ["ops", "k8s"], "body": "Build.\nPush.\nWatch."}
    cid = brain.propose("Deploy on Fridays.", update="deploy", base=base, **fields).candidate
    change = only_change(brain)
    assert [clash.field for clash in change.clashes] == ["summary"]

    how = {"base": change.before.version, "keep": "summary"}
    commit = brain.revise(cid, **how).commit

    (memory,) = brain.read("deploy").items
    assert (memory.summary, memory.tags) == ("Deploy on Mondays.", ["ops", "ci", "k8s"])
    assert memory.body == change.after.body == "Test.\nBuild.\nPush.\nWatch."
    assert brain.revise(cid, **how).commit == commit


@pytest.mark.parametrize("fields", [{"update": "port", "summary": "81."}, {"retire": "port"}])
def test_a_change_to_a_memory_that_was_fused_meanwhile_is_refused(brain, fields):
    load(brain, {"id": "port", "summary": "The port is 80."}, {"id": "host", "summary": "Host."})
    cid = brain.propose(**fields).candidate
    fusion = brain.approve(fuse(brain, "both", "port", "host")).commit
    change = only_change(brain)
    assert (change.obstacle, change.fused_into) == ("fused", "both")

    for how in ({}, {"base": change.before.version}):
        with pytest.raises(ConflictError, match="fused into both"):
            brain.revise(cid, **how)
    with pytest.raises(ConflictError, match="fused into both"):
        brain.revise(brain.propose("Other.").candidate, replacing="host")

    brain.revert(fusion)
    assert brain.approve(cid).changes


def test_an_update_to_a_memory_that_was_retired_meanwhile_needs_it_restored(brain, cli):
    brain.teach("The port is 80.", id="port")
    cid = brain.propose("The port is 81.", update="port").candidate
    brain.retire("port")
    version = only_change(brain).before.version

    assert "--restore" in cli("approve", cid, "--base", version, "--yes", code=4).stderr
    cli("approve", cid, "--restore", "--yes")

    assert [memory.summary for memory in brain.list().items] == ["The port is 81."]


def test_two_updates_to_one_memory_land_together_unless_they_clash(brain):
    brain.teach("The port is 80.", id="port")
    tagged = [brain.propose(update="port", tags=[tag]).candidate for tag in "ab"]
    rivals = [brain.propose(update="port", cost=cost).candidate for cost in (2, 3)]
    doubtful = {one.candidate for one in brain.review().candidates if one.is_doubtful}
    assert doubtful == set(rivals)

    with pytest.raises(ConflictError, match="changed twice") as refusal:
        brain.approve(all=True)
    assert all(cid in str(refusal.value) for cid in rivals)
    assert "version" not in str(refusal.value)

    brain.approve([*tagged, rivals[0]])
    (memory,) = brain.list().items
    assert (sorted(memory.tags), memory.cost) == (["a", "b"], 2)


def test_contradictions_are_flagged_in_a_long_list_and_between_agents(brain):
    brain.teach("The staging database listens on port 5432.")
    load(brain, *(f"Rule {n} is about topic{n}." for n in range(210)), approve=False)
    stated = ["The staging database listens on port 6432.", "Deploy on Fridays."]
    stated.append("Never deploy on Fridays.")
    cids = [brain.propose(summary).candidate for summary in stated]

    assert {one.candidate for one in brain.review().candidates if one.is_doubtful} == set(cids)
    assert brain.review(cids[1]).candidates[0].similar[0].id == cids[2]


@pytest.mark.parametrize(
    ("old", "new", "is_narrower"),
    [
        ({}, {"projects": "acme/shop"}, True),
        ({"agents": "codex, gemini"}, {"agents": "codex"}, True),
        ({"folders": "web"}, {"folders": "web/app"}, True),
        ({"folders": "web/app"}, {"folders": "web"}, False),
        ({"projects": "acme/shop"}, {"projects": "acme/*"}, False),
    ],
)
def test_replacing_a_wider_memory_is_never_silent(brain, warned, old, new, is_narrower):
    brain.teach("Install Python packages with pip.", id="pip", **old)
    cid = brain.propose("Never install Python packages with pip.", id="no-pip", **new).candidate
    assert brain.review().candidates[0].wider == ["pip"] * is_narrower
    if is_narrower:
        with pytest.raises(ConflictError, match="more widely"):
            brain.revise(cid, replacing="pip", allow_narrowing=False)

    brain.revise(cid, replacing="pip")

    assert (ids(brain.list()), len(warned.said)) == (["no-pip"], is_narrower)
