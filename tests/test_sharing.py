"""Many memories at once, a standing order, and a team that lets them in."""

import shutil

import pytest

from cyberbrain import Brain, NotFoundError, RefusedError
from tests.support.making import ids
from tests.support.tools import git

ROLES = "Granting roles needs the account qa01."


@pytest.fixture
def team(brain, tmp_path):
    with Brain.init(home=tmp_path / "team") as team:
        brain.mount("team", team.location)
        brain.teach(ROLES, id="roles", tags=["staging"])
        brain.teach("The portal builds with pnpm.", id="pnpm", projects=["acme/portal"])
        brain.teach("My salary is private.", id="salary")
        yield team


def waiting(team):
    return sorted(pending.changes[0].id for pending in team.review().candidates)


@pytest.mark.parametrize(
    "choice",
    [["roles", "pnpm"], ["--tag", "Staging", "--project", "acme/*"]],
    ids=["ids", "filter"],
)
def test_many_are_shared_at_once_and_no_other(brain, team, cli, choice):
    cli("share", *choice, "--to", "team", code=6)

    shared = cli.json("share", *choice, "--to", "team", "--yes")["candidates"]

    assert [proposal["status"] for proposal in shared] == ["pending", "pending"]
    brain.teach("Staging resets on Fridays.", tags=["staging"])
    assert waiting(team) == ["pnpm", "roles"]


@pytest.mark.parametrize(
    "choice", [[], ["roles", "--tag", "staging"], ["roles", "--standing"], ["--tag", "none"]]
)
def test_an_unclear_choice_is_refused(team, cli, choice):
    cli("share", *choice, "--to", "team", "--yes", code=2)


def test_one_wrong_id_shares_nothing(brain, team):
    with pytest.raises(NotFoundError):
        brain.share_many(["roles", "missing"], to="team")
    assert waiting(team) == []


def test_a_standing_order_shares_what_is_approved_until_it_is_stopped(brain, team, cli):
    cli("share", "--tag", "staging", "--standing", "--anonymous", "--to", "team", "--yes")
    brain.mount("team", team.location, always=True)
    proposal = brain.propose("Staging resets on Fridays.", id="resets", tags=["staging"])
    assert waiting(team) == ["roles"]
    assert "shares staging" in cli("status").stdout

    brain.approve(proposal.candidate)
    assert waiting(team) == ["resets", "roles"]
    assert {pending.proposed_by for pending in team.review().candidates} == {""}

    cli("share", "--stop", "--to", "team")
    brain.teach("Staging has no mail server.", tags=["staging"])
    assert waiting(team) == ["resets", "roles"]
    assert "salary" not in git(team.location, "log", "--all", "--patch")


def test_a_standing_order_is_a_persons_decision(brain, team):
    brain.set_policy(approval="terminal")
    with pytest.raises(RefusedError):
        brain.keep_sharing("team", tags="staging")


def test_a_mount_that_is_down_stops_no_approval_and_catches_up(brain, team, tmp_path, warned):
    brain.keep_sharing("team", tags="staging")
    shutil.move(team.location, tmp_path / "away")
    assert brain.teach("Staging resets on Fridays.", id="resets", tags=["staging"]).changed
    assert "Nothing was shared with team" in warned.said[-1]
    shutil.move(tmp_path / "away", team.location)

    brain.teach("Lunch is at noon.")

    assert waiting(team) == ["resets", "roles"]


def test_a_fusion_carries_no_other_statement_along(brain, team):
    brain.keep_sharing("team", tags="public")
    brain.teach("Staging roles expire after 7 days.", tags=["stage", "auth", "public"])
    brain.teach("Staging signs in through my private portal.", tags=["stage", "auth"])

    brain.approve(brain.dream().candidates[0].candidate)

    assert "private portal" not in git(team.location, "log", "--all", "--patch")


def test_a_teams_policy_lets_in_shared_fragments_and_their_updates(brain, team):
    team.set_policy(auto_approve="shared")
    brain.keep_sharing("team", tags="staging")
    brain.edit("roles", ROLES.replace("01", "02"))
    assert [memory.summary for memory in team.list().items] == [ROLES.replace("01", "02")]

    brain.teach("How to reset.", id="how", body="Drop it all.", tags=["staging"])
    team.edit("roles", tags=["ours"])
    brain.edit("roles", ROLES.replace("01", "03"))
    team.propose("Lunch is at noon.", id="lunch")

    assert (ids(team.list()), waiting(team)) == (["roles"], ["how", "lunch", "roles"])
