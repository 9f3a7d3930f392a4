"""A personal brain with a team's beside it."""

import json
import shutil

import pytest

from cyberbrain import Brain, ConflictError, InputError, NotFoundError, StoreError
from tests.support.cli import Cli
from tests.support.making import ids, load
from tests.support.tools import git


@pytest.fixture
def team(brain, tmp_path):
    with Brain.init(home=tmp_path / "team") as team:
        brain.mount("team", team.location)
        yield team


def test_a_pitfall_that_one_person_shares_reaches_anothers_hook(brain, team, cli, tmp_path):
    colleague = Cli(CYBERBRAIN_HOME=tmp_path / "colleague")
    colleague("init")
    colleague("mount", "ours", team.location)
    brain.teach("Granting roles on staging needs the qa-admin account.", id="roles")
    brain.teach("My salary is private.")
    cli("share", "roles", "--to", "team", code=6)
    cid = cli.json("share", "roles", "--to", "team", "--yes")["candidate"]
    assert colleague.ids("recall", "grant roles") == []

    colleague("approve", cid, "--brain", "ours", "--yes")
    prompt = {"hook_event_name": "UserPromptSubmit", "prompt": "grant roles on staging"}
    assert "ours:roles" in colleague("hook", "codex", stdin=json.dumps(prompt)).stdout
    assert "salary" not in git(team.location, "log", "--all", "--patch")


def test_an_anonymous_share_names_nobody(brain, team, monkeypatch):
    monkeypatch.setenv("CYBERBRAIN_USER", "the-author")
    load(brain, {"id": "z", "summary": "Zebras cross here."})
    brain.share("z", to="team", anonymous=True)
    stored = git(team.location, "log", "--all", "--patch", "--format=fuller")
    assert "Zebras" in stored
    assert "the-author" not in stored
    assert "origin" not in stored


def test_scores_are_comparable_and_share_one_budget(brain, team):
    brain.teach("Zebra stripes.", id="weak")
    load(
        team,
        {"id": "strong", "summary": "Zebra crossing permits.", "body": "Ask."},
        *(f"Permit {n} is for parking." for n in range(50)),
    )
    answer = brain.context("zebra crossing permits", budget=100)
    assert (answer.items[0].id, answer.items[0].brain, answer.items[0].body) == (
        "team:strong",
        "team",
        "Ask.",
    )
    assert answer.tokens <= 100
    assert answer.commits == {"personal": answer.commit, "team": team.status().commit}
    assert brain.usage(["strong"]) == {}


def test_each_brain_can_be_pinned(brain, team):
    team.teach("Zebras cross here.", id="z")
    pins = brain.recall("zebra").commits
    team.edit("z", "Zebras cross there.")
    for at in (pins, f"team={pins['team'][:8]}"):
        assert brain.read("team:z", at=at).items[0].summary == "Zebras cross here."
    assert ids(brain.list()) == ["team:z"]


@pytest.mark.parametrize("theirs", ["Build the site with Astro.", "build the site with astro"])
def test_a_mount_gives_way_to_equal_text(brain, team, theirs):
    brain.teach("Build the site with Astro.", id="mine")
    team.teach(theirs)
    assert ids(brain.recall(theirs)) == ["mine"]


@pytest.mark.parametrize(
    ("mine", "theirs"),
    [
        ("Build the site with Astro.", "Build the site with Gatsby."),
        ("Copy backups to the server.", "Copy backups from the server."),
        ("Run the linter before each commit.", "Before each commit, always run the linter."),
        ("Delete branches with `git branch -d`.", "Delete branches with `git branch -D`."),
    ],
)
def test_any_other_wording_is_served_after_the_personal_one(brain, team, mine, theirs):
    brain.teach(mine, id="mine")
    team.teach(theirs, id="theirs", triggers=[theirs])
    assert ids(brain.catalog(theirs)) == ["mine", "team:theirs"]


def test_a_mount_with_another_body_is_served_too(brain, team):
    brain.teach("How to release.", id="mine", body="Tag it.")
    team.teach("How to release.", id="copy", body="Tag it.")
    team.teach("How to release.", id="theirs", body="Ask Dana first.")
    assert ids(brain.recall("how to release")) == ["mine", "team:theirs"]


def test_a_personal_memory_out_of_scope_hides_nothing(brain, team):
    brain.teach("Build the site with Astro.", projects=["acme/other"])
    team.teach("Build the site with Astro.", id="theirs")
    assert ids(brain.recall("build the site")) == ["team:theirs"]


def test_an_unreachable_mount_is_named_and_left_out(brain, team, warned):
    brain.teach("Zebras are mine.", id="mine")
    team.teach("Zebras sleep standing up.", id="z")
    assert len(brain.recall("zebra").items) == 2
    shutil.rmtree(team.location)
    answer = brain.recall("zebra")
    assert (ids(answer), list(answer.unavailable), list(answer.commits)) == (
        ["mine"],
        ["team"],
        ["personal"],
    )
    assert "team" in warned.said[0]
    with pytest.raises(StoreError):
        brain.read("team:z")


def test_always_on_needs_opting_in_and_a_mount_can_be_limited_to_projects(brain, team):
    team.teach("Zebras have right of way.", id="z", always=True)
    assert (ids(brain.catalog("a haiku")), ids(brain.catalog("zebra"))) == ([], ["team:z"])
    brain.mount("team", team.location, always=True, projects=["acme/*"])
    assert ids(brain.catalog("a haiku", project="acme/portal")) == ["team:z"]
    assert ids(brain.catalog("zebra", project="home/blog")) == []


def test_a_plan_chains_steps_across_brains(brain, team):
    team.teach("Register.", id="a", provides="account")
    brain.teach("Order.", id="b", needs="account", provides="order")
    assert [step.id for step in brain.plan("order").steps] == ["team:a", "b"]


def test_what_cannot_be_mounted(brain, team, tmp_path):
    for name, location, error in (
        ("a:b", team.location, InputError),
        ("personal", team.location, InputError),
        ("again", team.location, ConflictError),
        ("me", brain.location, ConflictError),
        ("team", tmp_path / "other", ConflictError),
        ("missing", tmp_path / "other", NotFoundError),
    ):
        with pytest.raises(error):
            brain.mount(name, location)
    assert not (tmp_path / "other").exists()


def test_unmounting_leaves_none_of_its_text_here(brain, team, home):
    team.teach("Zebras cross here.")
    brain.recall("zebra")
    brain.unmount("team")
    assert brain.recall("zebra").items == []
    assert not any(b"Zebras" in file.read_bytes() for file in home.rglob("*") if file.is_file())


def test_doctor_names_a_mount_that_cannot_be_read(brain, team):
    shutil.rmtree(team.location)
    assert [finding.check for finding in brain.doctor().problems] == ["mount"]


def test_two_processes_changing_the_settings_keep_both_changes(brain, team, tmp_path):
    with Brain.open() as other, Brain.init(home=tmp_path / "club") as club:
        brain.unmount("team")
        other.mount("club", club.location)
    with Brain.open() as later:
        assert [mount.name for mount in later.status().mounts] == ["club"]


@pytest.mark.parametrize("mount", ["/a/path", {}, {"location": "/x", "projects": 5}])
def test_a_mount_that_was_mistyped_in_the_settings_is_named(brain, mount):
    brain.home.settings_file.write_text(json.dumps({"mounts": {"team": mount}}))
    with pytest.raises(InputError, match=r"`team` in .*settings\.json"):
        Brain.open()


def test_sharing_an_edited_memory_updates_the_copy_and_keeps_the_teams_edits(brain, team):
    brain.teach("Roles need the qa-admin account.", id="roles", tags=["staging"])
    team.approve(brain.share("roles", to="team").candidate)
    team.edit("roles", tags=["access"])
    brain.edit("roles", "Roles need the qa-root account.", body="Ask in #qa.")
    team.approve(brain.share("roles", to="team").candidate)
    (copy,) = team.read(ids(team.list())).items
    assert (copy.summary, copy.body) == ("Roles need the qa-root account.", "Ask in #qa.")
    assert copy.tags == ["access"]
    assert brain.share("roles", to="team").status == "known"


def test_sharing_never_changes_a_colleagues_memory_of_the_same_id(brain, team):
    team.teach("Roles are reviewed each quarter.", id="roles")
    brain.teach("Roles need the qa-admin account.", id="roles")
    assert brain.share("roles", to="team").action == "add"


def test_the_personal_brain_can_be_named_to_read_it_alone(brain, team, cli):
    team.teach("Zebras cross here.")
    brain.teach("Lunch is at noon.", id="lunch")
    assert cli.ids("list", "--brain", "personal") == ["lunch"]


def test_a_shared_rule_keeps_the_heading_that_limits_it(brain, team, home):
    (home / "AGENTS.md").write_text("## Frontend\n\n- Time out after 60 seconds.\n")
    brain.import_(home / "AGENTS.md", approve=True)
    brain.share(ids(brain.list())[0], to="team")
    assert team.review().candidates[0].summary == 'Under "Frontend": Time out after 60 seconds.'
    team.approve(all=True)
    (home / "AGENTS.md").write_text(team.export("agents-md").files["AGENTS.md"])
    assert team.import_(home / "AGENTS.md").known == 1
