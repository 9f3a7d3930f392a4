"""Reviewing imported rules a section at a time, through a real pseudo-terminal."""

import json

import pytest

from cyberbrain.review.sections import in_sections
from tests.cli.test_terminal import answer
from tests.support.tools import git

RULES = "- Be brief.\n- Keep commits small.\n- Ask the owner.\n## Billing\n- It counts cents.\n"


def checkout(folder, **files):
    folder.mkdir()
    git(folder, "init", "--quiet")
    for name, text in files.items():
        (folder / f"{name}.md").write_text(text)
    return folder


@pytest.fixture
def imported(brain, tmp_path):
    brain.import_(checkout(tmp_path / "shop", AGENTS=RULES))


def always_by_id(brain):
    return {memory.id: memory.always for memory in brain.list().items}


def test_standing_rules_come_first_and_take_one_answer_with_exceptions(brain, cli, imported):
    with cli.terminal("review") as child:
        child.expect_exact("[1/2] Standing rules (project shop)")
        child.expect_exact("Always on: 3, about")
        answer(child, "> ", "a but 9")
        answer(child, "> ", "t 3")
        child.expect_exact("Always on: 2, about")
        answer(child, "> ", "a but 2")
        child.expect_exact("It counts cents.")
        answer(child, "> ", "s")

    assert always_by_id(brain) == {"be-brief": True, "ask-the-owner": False}
    assert [pending.summary for pending in brain.review().candidates] == ["It counts cents."]


def test_some_can_be_looked_at_one_by_one(brain, cli, imported):
    with cli.terminal("review") as child:
        answer(child, "> ", "o 1")
        answer(child, "> ", "r")
        child.expect_exact("+summary: Be brief.")
        answer(child, "> ", "a")
        answer(child, "> ", "q")

    assert always_by_id(brain) == {"be-brief": True}


def test_many_are_switched_in_one_commit(brain, cli, imported):
    cli("approve", "--all", "--no-always", "--yes")

    assert list(always_by_id(brain).values()) == [False] * 4
    assert (len(brain.log().entries), brain.waiting()) == (2, 0)


def test_rules_on_which_files_disagree_meet(brain, tmp_path):
    files = {"CLAUDE": f"{RULES}- Indent with 2 spaces", "GEMINI": "- Indent with 4 spaces"}
    brain.import_(checkout(tmp_path / "shop", **files))

    sections, _ = in_sections(brain.review().candidates)

    [dispute] = [section for section in sections if "disagree" in section.title]
    two, four = dispute.candidates
    assert (two.summary, four.summary) == ("Indent with 2 spaces", "Indent with 4 spaces")
    [rival] = brain.review(two.candidate).candidates[0].similar
    assert (rival.id, rival.relation, rival.is_candidate) == (four.candidate, "conflict", True)


def test_a_file_of_any_length_takes_few_decisions(brain, tmp_path):
    rules = (f"## Part {n // 6}\nService {n} has an owner.\n" for n in range(240))
    brain.import_(checkout(tmp_path / "shop", AGENTS="".join(rules)))

    sections, singles = in_sections(brain.review().candidates)

    assert (len(sections), singles) == (15, [])
    assert sum(len(section.candidates) for section in sections) == 240


def test_the_first_run_offers_the_other_projects_that_agents_worked_in(cli, home, tmp_path):
    transcripts = home / ".claude/projects/p"
    transcripts.mkdir(parents=True)
    shop = checkout(tmp_path / "shop", AGENTS=RULES)
    clone = checkout(tmp_path / "clone", AGENTS=RULES)
    for folder in (shop, clone):
        git(folder, "remote", "add", "origin", "git@example.invalid:acme/shop.git")
    for folder in (shop, clone, checkout(tmp_path / "bare")):
        (transcripts / f"{folder.name}.jsonl").write_text(json.dumps({"cwd": str(folder)}))

    with cli.terminal("init") as child:
        answer(child, "d for the diff]", "n")
        answer(child, "Bring in which?", "1")
        assert child.before.count("(1 file)") == 1 and "bare" not in child.before
        answer(child, "Look for your corrections", "n")
        answer(child, "Review 4 candidates now, in 2 decisions?", "n")


@pytest.mark.usefixtures("no_hosts_on_path")
def test_a_first_run_that_was_broken_off_is_offered_again(brain, cli, home):
    (home / "AGENTS.md").write_text(RULES)

    with cli.terminal("init") as child:
        child.expect_exact("  ~/AGENTS.md")
        answer(child, "Bring them into the inbox?", "y")
        answer(child, "Review 4 candidates", "y")
        answer(child, "> ", "a")
        child.expect_exact("starts a conversation here with 4 standing rules")
