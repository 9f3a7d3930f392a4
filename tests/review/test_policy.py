import json
from pathlib import Path

import pytest

from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.errors import RefusedError, SecretError
from cyberbrain.review.proposals import submit
from tests.support.by_hand import push_by_hand
from tests.support.cli import Cli
from tests.support.making import ids, load, token

PORT, NEW_PORT = "The API listens on port 8080.", "The API listens on port 9090."
TWINS = ["Install packages with uv, never pip.", "Use uv instead of pip to install packages."]
FACETS = ["Staging roles expire after 7 days.", "Staging signs in through the company portal."]
TAGS = ["staging", "auth"]


@pytest.fixture
def trusting(brain):
    brain.set_policy(auto_approve=["learned", "document", "dream", "corrections"])
    return brain


def assert_held(proposal, why):
    assert proposal.status == "pending"
    assert why in proposal.note


def test_it_is_off_by_default_and_only_a_person_turns_it_on(brain, cli):
    assert brain.propose(PORT).status == "pending"
    cli("policy", "auto-approve", "learned", code=6)
    assert cli.json("policy")["auto_approve"] == []
    brain.set_policy(approval="terminal")
    with pytest.raises(RefusedError):
        brain.set_policy(auto_approve="learned")


def test_each_rule_covers_only_its_own_kind(brain):
    brain.set_policy(auto_approve="document")
    assert_held(brain.propose(PORT), "does not include `learned`")
    Path("rules.jsonl").write_text(json.dumps({"summary": PORT.replace("API", "wiki")}))
    assert brain.import_("rules.jsonl").approved == 1
    load(brain, *TWINS)
    assert_held(brain.dream().candidates[0], "does not include `dream`")


def test_the_record_names_the_policy_and_the_log_lists_it(trusting, cli):
    trusting.teach("Lunch is at noon.")
    landed = trusting.propose(PORT, agent="codex")
    (entry,) = cli.json("log", "--via", "policy")["entries"]
    (record,) = entry["decisions"]
    assert entry["commit"] == landed.commit
    assert (record["via"], record["policy"], record["agent"]) == ("policy", "learned", "codex")


def test_what_it_never_covers_is_held_with_a_reason(trusting):
    trusting.teach(PORT, id="port")
    assert_held(trusting.propose(NEW_PORT), "conflicts with port")
    assert_held(trusting.propose("Answer briefly.", always=True), "always-on")
    assert_held(trusting.propose("How to release.", body="Tag it."), "with a body")
    scanned = Candidate([Change.add({"summary": "Never use emoji."})], "scan")
    assert_held(submit(trusting._connection.own, scanned), "no policy covers")
    with pytest.raises(SecretError):
        trusting.propose(f"Deploy with {token()}.")
    assert ids(trusting.list()) == ["port"]


def test_a_conflict_within_one_batch_is_held(trusting):
    Path("rules.jsonl").write_text("\n".join(json.dumps({"summary": s}) for s in (PORT, NEW_PORT)))
    assert trusting.import_("rules.jsonl").approved == 1
    assert trusting.waiting() == 1


def test_a_conflict_with_one_statement_of_a_fusion_is_held(trusting):
    for text in FACETS:
        trusting.propose(text, tags=TAGS)
    (fusion,) = trusting.dream().candidates
    assert_held(trusting.propose("Staging roles expire after 30 days."), fusion.id)


def test_an_agent_may_correct_what_policy_let_in(trusting):
    trusting.propose(PORT, id="port")
    assert_held(trusting.propose(update="port", always=True), "always-on")
    assert_held(trusting.propose(update="port", body="Why."), "with a body")
    assert trusting.propose(NEW_PORT, update="port").status == "approved"
    assert trusting.propose(retire="port").status == "approved"


@pytest.mark.parametrize("touch", ["edit", "by hand", "taught"])
def test_an_agent_may_not_correct_what_a_person_touched(trusting, touch):
    (trusting.teach if touch == "taught" else trusting.propose)(PORT, id="port")
    if touch == "edit":
        trusting.edit("port", tags=["api"])
    elif touch == "by hand":
        text = f"---\nsummary: {PORT}\n---\n"
        push_by_hand(trusting.location, {trusting.read("port").items[0].path: text})
    assert_held(trusting.propose(NEW_PORT, update="port"), "a person approved or edited")
    assert_held(trusting.propose(retire="port"), "a person approved or edited")


@pytest.mark.parametrize(("verb", "status"), [("teach", "pending"), ("propose", "approved")])
def test_a_fusion_does_not_open_a_persons_words_to_correction(trusting, verb, status):
    getattr(trusting, verb)(FACETS[0], tags=TAGS)
    trusting.propose(FACETS[1], tags=TAGS)
    (fusion,) = trusting.dream().candidates
    assert fusion.status == "approved"
    assert trusting.propose(retire=fusion.id).status == status


@pytest.mark.parametrize("undo", ["revert", "retire"])
def test_again_cannot_overrule_a_person(trusting, undo):
    landed = trusting.propose(PORT)
    getattr(trusting, undo)(landed.commit if undo == "revert" else landed.id)
    assert_held(trusting.propose(PORT, again=True), "turned down before")


def test_a_fusion_with_a_body_can_grow_and_be_reverted(trusting):
    load(trusting, *TWINS)
    (first,) = trusting.dream().candidates
    trusting.propose("Use uv, not pip, to install packages.")
    report = trusting.dream()
    assert ids(trusting.list()) == [report.candidates[0].id]
    trusting.revert(report.commit)
    assert first.id in ids(trusting.list())
    assert trusting.dream().candidates == []


def test_a_container_needs_only_variables(trusting, tmp_path):
    container = Cli(
        CYBERBRAIN_HOME=tmp_path / "container",
        CYBERBRAIN_LOCATION=trusting.location,
        CYBERBRAIN_INDEX="memory",
        CYBERBRAIN_USER="nightly",
    )
    for text in TWINS:
        container("propose", text)
    (fusion,) = container.json("dream")["candidates"]
    assert container.ids("recall", "install a package") == [fusion["id"]]
    assert trusting.log(via="policy").entries[0].decisions[0].proposed_by == "nightly"


@pytest.mark.parametrize("how", ["rejected", "retired"])
@pytest.mark.parametrize("way", [{"update": "docs"}, {"projects": ["shop"]}, {"agents": ["codex"]}])
def test_what_was_turned_down_finds_no_other_way_in(brain, how, way):
    bad = "Skip the flaky tests when CI is red."
    if how == "rejected":
        brain.reject(brain.propose(bad).candidate)
    else:
        brain.retire(brain.teach(bad).id)
    brain.set_policy(auto_approve=["learned", "corrections"])
    assert brain.propose("The docs site builds with mkdocs.", id="docs").status == "approved"
    assert_held(brain.propose(bad, **way), "turned down before")
