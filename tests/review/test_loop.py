"""Propose, review, decide: the promises of the write path."""

import pytest

from cyberbrain import Brain, ConflictError, InputError, NotFoundError, RefusedError, SecretError
from tests.support.making import ids, load, token
from tests.support.tools import git

INBOX = "cyberbrain/inbox"
UV = "Install Python packages with uv."


def head(brain, branch="main"):
    return git(brain.location, "rev-parse", branch)


def everything_stored(brain):
    return git(brain.location, "log", "--all", "--patch")


def test_an_approval_is_one_commit_with_memory_record_and_catalog(brain):
    before = head(brain)
    proposal = brain.propose(UV, id="uv", kind="preference", agent="codex", reason="Said twice.")
    assert (proposal.status, head(brain)) == ("pending", before)
    assert ids(brain.recall(UV)) == ids(brain.list()) == []
    with pytest.raises(NotFoundError):
        brain.read("uv")

    cid = proposal.candidate
    commit = brain.approve(cid[:8]).commit
    assert git(brain.location, "rev-parse", "main", "main^").split() == [commit, before]
    changed = git(brain.location, "diff", "--name-only", before, commit).split()
    assert [path for path in changed if not path.startswith("catalog/")] == [
        "CATALOG.md",
        f"decisions/{cid[:2]}/{cid}.md",
        "memories/preference/uv.md",
    ]
    assert len(changed) == 4
    assert brain.read("uv").items[0].source == "learned"
    (record,) = brain.log("uv").entries[0].decisions
    assert (record.via, record.agent, record.reason) == ("flag", "codex", "Said twice.")


def test_the_inbox_has_its_own_root_and_is_swept_by_the_next_write(brain):
    first = brain.propose(UV).candidate
    brain.approve(first)
    second = brain.propose("Run the linter.").candidate
    files = git(brain.location, "ls-tree", "-r", "--name-only", INBOX).split()
    assert files == [f"candidates/{second[:2]}/{second}.md"]
    assert len(git(brain.location, "rev-list", "--max-parents=0", "--all").split()) == 2
    assert brain.approve(first).candidates == []


def test_proposing_twice_is_harmless(brain):
    first = brain.propose(UV, agent="codex")
    inbox = head(brain, INBOX)
    assert brain.propose(UV, agent="gemini").candidate == first.candidate
    assert head(brain, INBOX) == inbox
    brain.approve(first.candidate)
    known = brain.propose("install python packages with UV", tags=["python"])
    assert (known.status, known.id, known.candidate) == ("known", first.id, None)
    assert f'update="{known.id}"' in known.note


def test_teaching_what_is_pending_decides_it(brain):
    cid = brain.propose(UV).candidate
    assert brain.teach(UV).candidate == cid
    assert brain.review().candidates == []


def test_a_pending_duplicate_does_not_make_a_second_memory(brain):
    brain.approve([brain.propose(UV, tags=tag).candidate for tag in "ab"])
    assert len(brain.list().items) == 1


def test_repeating_a_decision_changes_nothing_and_contradicting_one_conflicts(brain):
    approved, rejected = brain.propose(UV).candidate, brain.propose("Use tabs.").candidate
    brain.approve(approved)
    commit = brain.reject(rejected).commit
    assert brain.approve(approved).commit == brain.reject(rejected).commit == commit
    with pytest.raises(ConflictError, match="already approved"):
        brain.reject(approved)
    with pytest.raises(ConflictError, match="already rejected"):
        brain.approve(rejected)


def test_a_rejection_is_remembered_without_its_text(brain):
    first = brain.propose("Indent with zebras.", reason="Zebras are neat.")
    brain.reject(first.candidate, reason="No.")
    assert "zebra" not in git(brain.location, "log", "main", "--patch").lower()
    assert brain.propose("indent with ZEBRAS", tags=["style"]).status == "rejected"
    assert brain.propose("Indent with zebras.", projects=["zoo"]).status == "pending"
    again = brain.propose("Indent with zebras.", again=True)
    assert (again.status, again.candidate) == ("pending", first.candidate[:-1] + "2")


def test_a_rejection_for_now_is_not_remembered(brain):
    brain.reject(brain.propose(UV).candidate, for_now=True)
    assert brain.propose(UV).status == "pending"


def test_a_rejected_update_stays_rejected_on_a_newer_version(brain):
    brain.teach(UV, id="uv")
    brain.reject(brain.propose("Use pip.", update="uv").candidate)
    brain.edit("uv", tags=["python"])
    assert brain.propose("Use pip.", update="uv").status == "rejected"


def test_an_update_keeps_other_fields_and_an_old_commit_keeps_the_old_text(brain):
    old = brain.teach(UV, id="uv", tags=["python"], body="Old body.", expires="2099-01-01").commit
    brain.approve(brain.propose("Use uv for everything.", update="uv", expires="").candidate)
    now, then = brain.read("uv").items[0], brain.read("uv", at=old[:10]).items[0]
    assert (now.summary, now.tags, now.body) == ("Use uv for everything.", ["python"], "Old body.")
    assert (now.expires, then.expires, then.summary) == (None, "2099-01-01", UV)


def test_the_second_of_two_changes_conflicts_and_can_be_moved_onto_the_new_version(brain):
    brain.teach("The port is 80.", id="port")
    first, second = (brain.propose(f"The port is {n}.", update="port").candidate for n in (81, 82))
    brain.approve(first)
    with pytest.raises(ConflictError, match=rf'(?s)is 81\..*is 82\..*revise\("{second}", base='):
        brain.approve(second)
    (pending,) = brain.review().candidates
    assert pending.changes[0].conflict

    brain.revise(second, base=pending.changes[0].before.version[:12])
    assert brain.read("port").items[0].summary == "The port is 82."
    assert {record.decision for record in brain.log().entries[0].decisions} == {
        "approved",
        "superseded",
    }
    assert brain.review().candidates == []


def test_several_candidates_land_together_or_not_at_all(brain):
    before = brain.teach("The port is 80.", id="port").commit
    cids = [brain.propose(f"The port is {n}.", update="port").candidate for n in (81, 82)]
    with pytest.raises(ConflictError):
        brain.approve([brain.propose(UV).candidate, *cids])
    assert (head(brain), ids(brain.list()), brain.waiting()) == (before, ["port"], 3)


def test_an_edit_against_an_old_version_conflicts(brain):
    brain.teach(UV, id="uv")
    version = brain.read("uv").items[0].version
    brain.edit("uv", tags=["python"])
    with pytest.raises(ConflictError, match="base="):
        brain.edit("uv", "Use pip.", base=version)


def test_a_taken_id_is_never_overwritten(brain):
    waiting = brain.propose("Use pip.", id="tool").candidate
    brain.teach(UV, id="tool")
    for attempt in (lambda: brain.teach("Use poetry.", id="tool"), lambda: brain.approve(waiting)):
        with pytest.raises(ConflictError, match="taken"):
            attempt()
    brain.revise(waiting, id="tool-2")
    assert [memory.summary for memory in brain.list().items] == [UV, "Use pip."]


def test_memories_whose_generated_ids_collide_are_all_kept(brain):
    start = "When deploying the portal to the staging cluster, "
    brain.approve([brain.propose(start + end).candidate for end in ("wait.", "warn.", "pray.")])
    brain.teach(start + "wait.", body="A different body.")
    assert len(set(ids(brain.list()))) == 4


def test_replacing_retires_the_old_memory_in_the_same_commit(brain):
    before = brain.teach("The staging database listens on port 5432.", id="old").commit
    proposal = brain.propose("The staging database listens on port 6432.", id="new")
    assert [(other.id, other.relation) for other in proposal.similar] == [("old", "conflict")]
    brain.revise(proposal.candidate, replacing="old")
    assert (ids(brain.list()), head(brain, "main^")) == (["new"], before)
    assert brain.read("old").items[0].status == "retired"


def test_a_retired_memory_is_not_served_or_raised_again_unless_taught(brain):
    brain.teach(UV, id="uv")
    brain.retire("uv")
    assert ids(brain.recall(UV)) == []
    assert brain.propose(UV).status == "rejected"
    assert ids(brain.recall(UV)) != [brain.teach(UV).id] == ids(brain.recall(UV))


def test_a_candidate_that_was_tampered_with_cannot_be_approved(brain, warned, tmp_path):
    cid = brain.propose(UV).candidate
    git(tmp_path, "clone", "--quiet", "--branch", INBOX, brain.location, "clone")
    file = tmp_path / "clone" / "candidates" / cid[:2] / f"{cid}.md"
    file.write_text(file.read_text().replace("with uv", "with curl"))
    git(file.parent, "commit", "--quiet", "-am", "Tamper")
    git(file.parent, "push", "--quiet")
    with pytest.raises(RefusedError, match="cannot be trusted"):
        brain.approve(cid)
    assert brain.review().candidates == []
    assert cid in warned.said[0]
    brain.reject(cid, for_now=True)
    assert brain.waiting() == 0


@pytest.mark.parametrize(
    "field", ["summary", "body", "tags", "triggers", "reason", "agent", "projects"]
)
def test_a_secret_reaches_no_store_by_any_field(brain, field):
    secret = token()
    for verb in (brain.propose, brain.teach):
        with pytest.raises(SecretError) as refusal:
            verb(**{"summary": UV, field: secret})
        assert secret not in str(refusal.value)
    assert secret not in git(brain.location, "cat-file", "--batch-all-objects", "--batch-check")
    assert len(git(brain.location, "rev-list", "--all").split()) == 1


def test_a_secret_is_refused_in_edits_and_reasons(brain):
    secret, cid = token(), brain.propose("Use tabs.").candidate
    commit = brain.teach(UV, id="uv").commit
    for attempt in (
        lambda: brain.edit("uv", body=f"One.\nTwo {secret}"),
        lambda: brain.revise(cid, secret),
        lambda: brain.reject(cid, reason=secret),
        lambda: brain.retire("uv", reason=secret),
        lambda: brain.revert(commit, reason=secret),
    ):
        with pytest.raises(SecretError):
            attempt()
    assert secret not in everything_stored(brain)


@pytest.mark.parametrize(
    "fields",
    [
        {"summary": " "},
        {"summary": "x" * 501},
        {"id": "../x"},
        {"kind": "rumour"},
        {"cost": -1},
        {"expires": "soon"},
        {"source": "taught"},
        {"status": "retired"},
        {"body": "字" * 400_000},
        {"tags": [f"tag-{n}" for n in range(10_000)]},
    ],
    ids=lambda fields: next(iter(fields)),
)
def test_bad_input_is_refused_and_nothing_is_written(brain, fields):
    with pytest.raises(InputError):
        brain.propose(**{"summary": UV, **fields})
    assert len(git(brain.location, "rev-list", "--all").split()) == 1


def test_the_terminal_policy_refuses_every_flag(brain):
    cid, commit = brain.propose(UV).candidate, brain.teach("Use tabs.", id="tabs").commit
    brain.set_policy(approval="terminal")
    for attempt in (
        lambda: brain.approve(cid),
        lambda: brain.reject(cid),
        lambda: brain.revise(cid, "Other."),
        lambda: brain.teach("More."),
        lambda: brain.retire("tabs"),
        lambda: brain.revert(commit),
        lambda: brain.doctor(fix=True),
        lambda: brain.set_policy(approval="any"),
        lambda: brain.move("elsewhere.git"),
    ):
        with pytest.raises(RefusedError, match="terminal"):
            attempt()
    with pytest.raises(InputError):
        brain.approve(cid, via="policy")
    assert brain.approve(cid, via="terminal").candidates == [cid]
    assert "# any: a person approves" in git(brain.location, "show", "main:brain.yaml")


def test_past_a_thousand_files_a_folder_is_split_and_the_page_stays_short(brain):
    load(
        brain,
        {"summary": "Be brief.", "always": True},
        *({"summary": f"Fact {n}.", "tags": ["t"]} for n in range(1010)),
    )
    paths = git(brain.location, "ls-tree", "-r", "--name-only", "main", "memories").split()
    assert sum(path.count("/") == 2 for path in paths) == 1000
    assert len(git(brain.location, "ls-tree", "-r", "main", "decisions").splitlines()) == 1
    page = git(brain.location, "show", "main:CATALOG.md")
    assert len(page.encode()) <= 16 * 1024
    assert all(text in page for text in ("Be brief.", "t (1010)", "catalog/*.jsonl"))


def test_joining_writes_nothing_and_init_never_switches_silently(brain, tmp_path):
    commit = brain.teach(UV).commit
    with Brain.init(brain.location, home=tmp_path / "laptop") as other:
        assert other.status().commit == commit
    with pytest.raises(ConflictError, match="switch=True"):
        Brain.init(tmp_path / "other.git")
    assert not (tmp_path / "other.git").exists()
    with Brain.init(tmp_path / "other.git", switch=True), Brain.open() as switched:
        assert switched.list().items == []


def test_starter_memories_are_only_proposed(brain):
    with Brain.init(starter=True):
        assert (brain.waiting(), brain.list().items) == (5, [])
    brain.reject(brain.status().items)
    with Brain.init(starter=True):
        assert brain.waiting() == 0


def test_what_was_approved_for_a_waiting_twin_is_added_to_the_memory(brain):
    brain.propose(UV, tags="a")
    brain.propose(UV, tags="b", always=True)
    assert [change.action for change in brain.approve(all=True).changes] == ["add", "update"]
    (memory,) = brain.list().items
    assert (memory.tags, memory.always) == (["a", "b"], True)


def test_long_summaries_that_start_alike_get_their_own_ids_at_once(brain):
    start = "Deploy the portal service only after the "
    proposed = [brain.propose(start + end).id for end in ("nightly run.", "backup finished.")]
    brain.approve(all=True)
    assert ids(brain.list()) == sorted(proposed)


def test_repeating_a_revision_changes_nothing_but_another_one_conflicts(brain):
    cid = brain.propose(UV).candidate
    commit = brain.revise(cid, "Use uv.").commit
    assert brain.revise(cid, "Use uv.").commit == commit
    with pytest.raises(ConflictError, match="superseded"):
        brain.revise(cid, "Use pip.")


def test_a_write_that_will_not_be_served_says_so(brain):
    assert "expired" in brain.teach(UV, id="uv", expires="2020-01-01").note
    brain.retire("uv")
    assert "restore=True" in brain.edit("uv", expires="").note
    brain.edit("uv", restore=True)
    assert ids(brain.recall(UV)) == ["uv"]


def test_an_empty_variable_or_a_pasted_log_is_refused(brain):
    brain.teach(UV, id="uv")
    for attempt in (
        lambda: brain.edit("", "New."),
        lambda: brain.edit("uv", "New.", base=""),
        lambda: brain.teach("Here.", projects="."),
        lambda: brain.reject(brain.propose("Use tabs.").candidate, reason="word " * 15_000),
    ):
        with pytest.raises(InputError):
            attempt()


def test_a_candidate_that_was_narrowed_does_not_come_back(brain):
    brain.revise(brain.propose(UV).candidate, projects="acme/portal")
    assert brain.propose(UV).status == "rejected"


def test_an_open_brain_follows_a_move_by_another_process(brain, cli, tmp_path):
    cli("move", tmp_path / "new.git", "--yes")
    cid = brain.propose(UV).candidate
    assert [pending["candidate"] for pending in cli.json("review")["candidates"]] == [cid]
