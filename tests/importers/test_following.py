"""Imported rules at the hook: their budget, and what happens when their file or project changes."""

import json
import time

import pytest

from cyberbrain import NotFoundError
from tests.support.tools import git

BEFORE = "## Ops\n- Deploys go out with `make ship-old`.\n- The ledger numbers invoices.\n"
AFTER = "## Ops\n- Deploys go out with `make ship`.\n"
DEPLOY = "how do deploys go out with make"


@pytest.fixture
def project(brain, checkout, write, monkeypatch):
    project = checkout("portal")
    brain.import_(write(project / "CLAUDE.md", BEFORE), approve=True)
    monkeypatch.chdir(project)
    return project


@pytest.fixture
def hook(cli):
    def hook(host, prompt=None, session=None):
        event = {"hook_event_name": "SessionStart", "source": "startup"}
        if prompt:
            event = {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
        event["session_id"] = session or str(time.monotonic())
        return cli("hook", host, stdin=json.dumps(event)).stdout

    return hook


def served(brain, task=DEPLOY):
    return [item.summary for item in brain.catalog(task).items]


def test_the_old_wording_is_served_to_nobody_and_its_update_is_proposed(brain, project, hook):
    assert "ship-old" in hook("codex", DEPLOY)
    (project / "CLAUDE.md").write_text(AFTER + "- Alerts page the owner on call.\n")

    told = hook("claude-code", DEPLOY)

    assert "ship" not in told and "changed in CLAUDE.md" in told
    assert served(brain) == [] and "CLAUDE.md" in brain.catalog(DEPLOY).note
    assert served(brain, "ledger numbers invoices") == ["The ledger numbers invoices."]
    for _ in range(600):
        if brain.waiting():
            break
        time.sleep(0.1)
    [update] = brain.review().candidates
    brain.approve(update.candidate)
    assert served(brain) == ["Deploys go out with `make ship`."]


def test_a_person_who_rejects_the_update_has_the_old_wording_back(brain, project):
    (project / "CLAUDE.md").write_text(AFTER)
    assert served(brain) == []
    assert brain.catalog(DEPLOY, explain=True).missed[0].reason == "reworded"
    assert "ship-old" in brain.catalog(DEPLOY, at=brain.status().commit).text

    brain.import_(project)
    brain.reject(brain.review().candidates[0].candidate)

    assert served(brain) == ["Deploys go out with `make ship-old`."]


@pytest.mark.parametrize(
    ("text", "is_served"),
    [
        (BEFORE.replace("Ops", "Operations"), True),
        (BEFORE.replace("old`.\n", "old`.\n  - Ask first\n"), True),
        ("", True),
        (BEFORE.replace("Deploys", "~~Deploys").replace("old`.", "old`.~~"), False),
    ],
    ids=["moved", "added to", "removed", "struck out"],
)
def test_only_new_words_or_a_strike_hold_a_rule_back(brain, project, text, is_served):
    (project / "CLAUDE.md").write_text(text)

    assert bool(served(brain)) == is_served


@pytest.mark.parametrize(
    ("edit", "is_served"),
    [({"triggers": ["release"]}, False), ({"summary": "Deploys go out with `make old`."}, True)],
)
def test_a_persons_own_words_stand_but_a_new_trigger_is_none(brain, project, edit, is_served):
    brain.edit(brain.catalog(DEPLOY).items[0].id, **edit)
    (project / "CLAUDE.md").write_text(AFTER)

    assert bool(served(brain)) == is_served


def test_global_and_included_files_are_followed(brain, home, write):
    write(home / ".claude/CLAUDE.md", "- Answer in French.\n@git.md")
    write(home / ".claude/git.md", "- Sign commits with the blue key.")
    brain.import_(home, approve=True)
    assert len(served(brain, "hello")) == 2

    write(home / ".claude/git.md", "- Sign commits with the red key.")

    assert served(brain, "hello") == ["Answer in French."]


def test_a_namesake_in_another_project_holds_nothing_back(brain, checkout, write):
    brain.import_(write(checkout("portal") / "notes.md", "Deploys use make."), approve=True)
    other = checkout("shop", "acme/shop")
    write(other / "notes.md", "Deploys use just.")

    assert "Deploys use make." in brain.catalog("deploys use make", cwd=other).text


def test_a_host_is_told_when_its_own_file_has_another_version(brain, project, write, hook):
    brain.import_(write("GEMINI.md", "- Deploys go out with `make ship-new`."), approve=True)

    told = hook("claude-code", DEPLOY)

    assert "ship-new" in told and "CLAUDE.md, which you have" in told and "ship-old" in told


def test_standing_rules_fill_their_budget_and_the_rest_is_routed(brain, home, write, cli, hook):
    filler = "and keep to that in every reply that you write"
    rules = [f"- Call thing{n} by its name, {filler}." for n in range(100)]
    rules.append(f"- Spell zeppelin airships with care, {filler}, {filler}.")
    brain.import_(write(home / ".claude/CLAUDE.md", "\n".join(rules)), approve=True)
    standing = brain.status().standing

    start = hook("codex", session="s")

    assert 40 < start.count("Call thing") == standing.count - len(standing.routed) < 100
    assert len(start.encode()) < 10_000 and "zeppelin" not in start
    assert hook("codex", "good morning", session="s") == hook("claude-code") == ""
    assert "zeppelin" in hook("codex", "how do I spell zeppelin airships", session="s")
    assert f"{len(standing.routed)} do not fit" in cli("status").stdout


@pytest.mark.parametrize("new_name", ["newco/portal", "acme/store"])
def test_a_renamed_project_is_noticed_and_rescoped_in_one_commit(brain, cli, project, new_name):
    assert served(brain)
    git(project, "remote", "set-url", "origin", f"git@example.invalid:{new_name}.git")
    assert served(brain) == []
    assert "cyberbrain rescope acme/portal" in cli("doctor", code=7).stdout
    assert "2 memories of the project acme/portal" in cli("status").stdout
    commits = len(brain.log().entries)

    assert " memories in commit" in cli("rescope", "acme/portal", "--yes").stdout

    assert served(brain) and len(brain.log().entries) == commits + 1
    assert (brain.doctor().problems, brain.import_(project).known) == ([], 2)
    (project / "CLAUDE.md").write_text(AFTER)
    assert brain.import_(project, approve=True).updated == 1


def test_a_fork_can_share_the_memories_of_its_upstream(brain, project, checkout, monkeypatch):
    fork = checkout("../fork", "me/mine")
    git(fork, "remote", "add", "upstream", "git@example.invalid:acme/portal.git")
    monkeypatch.chdir(fork)
    assert [former.name for former in brain.status().former_projects] == ["acme/portal"]

    brain.rescope("acme/portal", keep=True)

    assert served(brain) and brain.catalog(DEPLOY, cwd=project).items
    assert brain.status().former_projects == []


def test_an_unrelated_namesake_is_not_taken_for_a_move(brain, project, checkout, monkeypatch):
    assert served(brain)
    monkeypatch.chdir(checkout("../other", "zeta/portal"))

    assert brain.status().former_projects == []
    with pytest.raises(NotFoundError):
        brain.rescope("acme/protal")


def waiting(brain):
    return [pending.summary for pending in brain.review().candidates]


def test_only_the_latest_wording_waits_and_none_once_the_edit_is_undone(brain, project):
    for target in ("ship-now", "ship"):
        (project / "CLAUDE.md").write_text(BEFORE.replace("ship-old", target))
        brain.import_(project, reworded=True)
    assert waiting(brain) == ["Deploys go out with `make ship`."]

    (project / "CLAUDE.md").write_text(BEFORE)

    assert (brain.import_(project).withdrawn, waiting(brain)) == (1, [])


def test_a_waiting_rule_follows_its_file_but_outlives_its_removal(brain, checkout, write):
    file = write(checkout("portal") / "CLAUDE.md", BEFORE + "- Alerts page Ana.")
    brain.import_(file)

    report = brain.import_(write(file, AFTER + "- ~~Alerts page Ana.~~"))

    assert (report.proposed, report.withdrawn) == (1, 2)
    assert waiting(brain) == ["The ledger numbers invoices.", "Deploys go out with `make ship`."]


def test_a_removed_rule_is_not_taken_for_its_waiting_neighbour(brain, checkout, write):
    rules = ["Deploys of the web app need Ana.", "Deploys of the web app need a tag."]
    file = write(checkout("portal") / "CLAUDE.md", f"- {rules[0]}\n- {rules[1]}")
    brain.import_(file)

    brain.import_(write(file, f"- {rules[1]}"))

    assert waiting(brain) == rules
