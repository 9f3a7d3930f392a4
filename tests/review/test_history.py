import pytest

from cyberbrain import ConflictError, InputError, NotFoundError
from tests.support.by_hand import push_by_hand
from tests.support.making import ids, token
from tests.support.tools import git


def checks(findings):
    return sorted(finding.check for finding in findings)


def test_the_log_says_who_proposed_and_who_approved(brain, monkeypatch):
    monkeypatch.setenv("CYBERBRAIN_USER", "proposer")
    cid = brain.propose("Use uv.", id="uv", agent="codex", from_project="acme/portal").candidate
    monkeypatch.setenv("CYBERBRAIN_USER", "approver")
    brain.approve([cid, *(brain.propose(f"Fact {n}.").candidate for n in range(21))])
    by_hand = push_by_hand(brain.location, {"memories/fact/uv.md": "Use uv, always."})
    edited, approved = brain.log("uv").entries
    assert (edited.commit, edited.author, edited.decisions) == (by_hand, "Test", [])
    (record,) = approved.decisions
    assert (record.proposed_by, record.by, record.project) == (
        "proposer",
        "approver",
        "acme/portal",
    )
    assert [entry.commit for entry in brain.log(via="flag").entries] == [approved.commit]


def test_diff_between_commits_and_between_versions(brain):
    old = brain.teach("The port is 80.", id="port").commit
    version = brain.read("port").items[0].version
    new = brain.edit("port", "The port is 81.").commit
    brain.teach("Unrelated.")
    for found in (
        brain.diff(old, new),
        brain.diff(memory_id="port"),
        brain.diff(version[:10], memory_id="port"),
    ):
        (change,) = found.changes
        assert "-summary: The port is 80.\n+summary: The port is 81." in change.diff
    assert len(brain.diff(old).changes) == 2


def test_a_revert_is_a_new_recorded_commit_and_is_remembered(brain):
    commit = brain.approve(brain.propose("Use uv.", id="uv").candidate).commit
    undone = brain.revert(commit[:8], reason="Wrong.")
    assert git(brain.location, "rev-parse", "main^") == commit
    assert (ids(brain.list()), brain.doctor().problems) == ([], [])
    assert [entry.decisions[0].decision for entry in brain.log("uv").entries] == [
        "reverted",
        "approved",
    ]
    assert brain.revert(commit).commit == undone.commit
    assert brain.propose("use uv").status == "rejected"
    brain.revert(undone.commit)
    assert ids(brain.list()) == ["uv"]


def test_reverting_an_update_restores_the_bytes(brain):
    push_by_hand(brain.location, {"memories/笔记.md": "# Mine\r\n\r\nText.\r\n"})
    before = brain.read(ids(brain.list())).items[0]
    brain.revert(brain.approve(brain.propose(update=before.id, tags=["a"]).candidate).commit)
    assert brain.read(before.id).items == [before]
    assert brain.propose(update=before.id, tags=["a"]).status == "rejected"


def test_a_revert_conflicts_if_the_memory_has_changed_since(brain):
    commit = brain.teach("Use uv.", id="uv").commit
    brain.edit("uv", tags=["python"])
    with pytest.raises(ConflictError, match="has changed since"):
        brain.revert(commit)


def test_what_cannot_be_reverted(brain):
    first = brain.status().commit
    rejection = brain.reject(brain.propose("Use uv.").candidate).commit
    for commit in (first, rejection, "--output=x"):
        with pytest.raises(InputError):
            brain.revert(commit)
    with pytest.raises(NotFoundError):
        brain.revert(git(brain.location, "rev-parse", "cyberbrain/inbox"))


def test_a_secret_in_history_is_neither_shown_nor_brought_back(brain):
    secret = token()
    push_by_hand(brain.location, {"memories/a.md": f"Use {secret}."}, message=f"Add {secret}")
    cleaned = push_by_hand(brain.location, {"memories/a.md": "Use the vault."})
    assert secret not in repr(brain.diff()) + repr(brain.log())
    with pytest.raises(Exception, match="secret"):
        brain.revert(cleaned)


def test_doctor_finds_each_kind_of_problem_and_fix_mends_the_catalog(brain):
    brain.teach("Use uv.", id="uv")
    assert (brain.doctor().problems, brain.doctor().notices) == ([], [])
    secret = token()
    push_by_hand(
        brain.location,
        {
            "memories/twin.md": "---\nid: uv\nsummary: Another.\n---\n",
            "memories/broken.md": "---\nsummary: [\n",
            "memories/leak.md": f"The token is {secret}",
            "notes.txt": secret,
        },
    )
    health = brain.doctor()
    assert checks(health.problems) == ["catalog", "duplicate-id", "secret", "secret", "unreadable"]
    assert checks(health.notices) == ["no-record"]
    assert secret not in repr(health)

    fixed = brain.doctor(fix=True)
    assert git(brain.location, "rev-parse", "main^") == health.commit
    assert "catalog" not in checks(fixed.problems)
    assert not brain.doctor(fix=True).fixed


def test_doctor_notices_a_row_that_lies(brain):
    brain.teach("Use uv.", id="uv")
    shard = git(brain.location, "ls-tree", "-r", "--name-only", "main", "catalog")
    row = git(brain.location, "show", f"main:{shard}")
    push_by_hand(brain.location, {shard: row.replace("Use uv", "Use pip") + "\n"})
    assert checks(brain.doctor().problems) == ["catalog"]
    assert brain.doctor(fix=True).problems == []
    assert git(brain.location, "show", f"main:{shard}") == row


def test_the_log_follows_a_file_that_was_moved_by_hand(brain):
    taught = brain.teach("Use uv.", id="uv").commit
    text = git(brain.location, "show", "main:memories/fact/uv.md")
    moved = push_by_hand(brain.location, {"memories/fact/uv.md": None, "memories/tools.md": text})
    assert [entry.commit for entry in brain.log("uv").entries] == [moved, taught]


def test_a_slip_in_the_policy_hides_no_memory_and_grants_nothing(brain):
    brain.teach("Use uv.", id="uv")
    push_by_hand(brain.location, {"brain.yaml": "format: 1\nauto_approve [learned]\n"})
    assert (ids(brain.recall("uv")), brain.policy().approval) == (["uv"], "terminal")
    assert [finding.path for finding in brain.doctor().problems] == ["brain.yaml"]


def test_a_secret_in_a_files_name_is_repeated_nowhere(brain):
    secret = token()
    push_by_hand(brain.location, {f"memories/{secret}.md": "Zebras."})
    assert secret not in repr(brain.diff())
    assert checks(brain.doctor(fix=True).problems) == ["secret"]
    brain.teach("Unrelated.")
    assert secret not in git(brain.location, "grep", "-h", "", "main")


def test_the_log_shows_the_commit_that_deleted_a_memory_by_hand(brain):
    added = brain.teach("Deploy on Tuesdays.", id="deploy").commit
    deleted = push_by_hand(brain.location, {"memories/fact/deploy.md": None})
    assert [entry.commit for entry in brain.log("deploy").entries] == [deleted, added]
