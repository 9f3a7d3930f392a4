"""Undoing a part of a commit, returning candidates to the inbox, and the words of the log."""

import pytest

from cyberbrain import ConflictError, NotFoundError
from tests.support.making import fuse, ids, load


def waiting(brain):
    return sorted(pending.summary for pending in brain.review().candidates)


def test_an_undone_approval_can_return_its_candidates_even_once_they_are_swept(brain):
    brain.teach("The port is 80.", id="port")
    brain.propose("The port is 81.", update="port", agent="codex", reason="It moved.")
    brain.propose("Use uv.")
    commit = brain.approve(all=True).commit
    brain.reject(brain.propose("This sweeps the inbox.").candidate)

    undone = brain.revert(commit, reopen=True)

    assert (len(undone.reopened), waiting(brain)) == (2, ["The port is 81.", "Use uv."])
    assert ("codex", "It moved.") in [(p.agent, p.reason) for p in brain.review().candidates]
    brain.reject(undone.reopened, for_now=True)
    assert brain.revert(commit, reopen=True).reopened == []
    assert brain.propose("Use uv.").status == "pending"


def test_a_replacement_and_a_rejection_come_back_as_they_were_proposed(brain, cli):
    brain.teach("Use pip.", id="pip")
    commit = brain.revise(brain.propose("Use uv.").candidate, "Use uv!!", replacing="pip").commit
    brain.revert(commit, reopen=True)
    (pending,) = brain.review().candidates
    assert (pending.summary, len(pending.changes), ids(brain.list())) == ("Use uv.", 1, ["pip"])

    rejection = brain.reject(pending.candidate).commit
    assert "--reopen" in cli("revert", rejection, "--yes", code=2).stderr
    assert "Returned 1 candidate" in cli("revert", rejection, "--reopen", "--yes").stdout
    brain.reject(all=True, for_now=True)
    assert brain.propose("Use uv.").status == "pending"
    assert brain.doctor().problems == []


def test_one_memory_of_an_import_can_be_undone_and_the_rest_later(brain):
    load(brain, *({"id": name, "summary": f"Rule {name}."} for name in "abc"))
    commit = brain.status().commit
    (step,) = brain.preview_revert(commit, only="b").steps
    assert (step.effect, step.summary) == ("remove", "Rule b.")

    brain.revert(commit, only="b")

    assert ids(brain.list()) == ["a", "c"]
    assert brain.revert(commit, only="b").candidates == []
    assert [change.id for change in brain.revert(commit).changes] == ["a", "c"]
    assert brain.preview_revert(commit, only="a").steps == []
    with pytest.raises(NotFoundError):
        brain.revert(commit, only="z")


def test_what_landed_as_one_is_undone_as_one(brain):
    load(brain, *({"id": name, "summary": f"Rule {name}."} for name in "ab"))
    brain.propose("Unrelated.", id="other")
    fuse(brain, "both", "a", "b")
    commit = brain.approve(all=True).commit

    effects = {step.id: step.effect for step in brain.preview_revert(commit, only="a").steps}
    brain.revert(commit, only="a", reopen=True)

    assert effects == {"both": "remove", "a": "serve_again", "b": "serve_again"}
    assert (ids(brain.list()), waiting(brain)) == (["a", "b", "other"], ["Both."])
    brain.edit("other", tags=["new"])
    with pytest.raises(ConflictError, match=r"“Unrelated\.” has changed"):
        brain.preview_revert(commit)


def test_the_log_names_each_memory_by_its_sentence(brain, cli):
    brain.revert(brain.teach("退款要经理批准。").commit)
    brain.reject(brain.propose("周五不发布。").candidate, for_now=True)
    brain.reject(brain.propose("用制表符缩进。").candidate)
    load(brain, *(f"Rule {n}." for n in range(7)))

    printed = cli("log").stdout

    for line in (
        "Added: 退款要经理批准。",
        "Removed: 退款要经理批准。",
        "Rejected for now: 周五不发布。",
        "Rejected for good: 用制表符缩进。",
        "Added: 7 memories",
        "... and 2 more.",
    ):
        assert line in printed
