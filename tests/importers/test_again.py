import json
import sys

import pytest

from tests.support.making import token

BEFORE = "# Tools\n- Install packages with npm.\n- Keep functions under forty lines.\n"
AFTER = BEFORE.replace("npm", "pnpm")


@pytest.fixture
def rules(brain, write, checkout):
    path = write(checkout("portal") / "CLAUDE.md", BEFORE)
    brain.import_(path, approve=True)
    return path


def test_a_changed_rule_is_an_update(brain, rules, write, stored):
    before = stored()["Install packages with npm."].id

    report = brain.import_(write(rules, AFTER).parent, approve=True)

    assert (report.approved, report.updated, report.known) == (1, 1, 1)
    assert (stored()["Install packages with pnpm."].id, len(stored())) == (before, 2)
    assert brain.import_(write(rules, BEFORE), approve=True).updated == 1


def test_a_replaced_rule_is_new_and_the_old_one_is_named(brain, rules, write, stored):
    old = stored()["Install packages with npm."].id
    text = BEFORE.replace("Install packages with npm.", "Answer in French.")

    report = brain.import_(write(rules, text), approve=True)

    assert (report.approved, report.updated, report.orphaned) == (1, 0, [old])


def test_a_persons_edit_or_retirement_outlasts_an_unchanged_source(brain, rules, stored):
    npm, short = (memory.id for memory in stored().values())
    brain.edit(npm, "Something else entirely.")
    brain.retire(short)

    assert brain.import_(rules, approve=True).known == 2
    assert brain.import_(rules, approve=True, again=True).approved == 1
    assert {m.summary for m in brain.list().items} == {
        "Something else entirely.",
        "Keep functions under forty lines.",
    }


def test_a_change_on_both_sides_waits_for_review(brain, rules, write, stored):
    npm = stored()["Install packages with npm."].id
    brain.edit(npm, "Install all packages with npm.", tags=["mine"])

    report = brain.import_(write(rules, AFTER), approve=True)

    assert (report.approved, report.proposed, report.held) == (0, 1, [npm])
    assert "Install all packages with npm." in stored()
    assert brain.import_(rules, approve=True).waiting == 1
    brain.approve(brain.review().candidates[0].candidate)
    assert stored()["Install packages with pnpm."].tags == ["mine"]
    assert brain.import_(rules).known == 2


def test_two_projects_files_are_not_confused(brain, rules, write, stored, checkout):
    report = brain.import_(write(checkout("shop", "acme/shop") / "CLAUDE.md", AFTER), approve=True)

    assert (report.approved, report.updated, report.orphaned) == (2, 0, [])
    assert stored()["Install packages with npm."].projects == ["acme/portal"]


def test_one_rule_in_three_files_is_one_candidate(brain, write, checkout):
    project = checkout("portal")
    write(project / "CLAUDE.md", "# Python\n- **Always** use uv.")
    write(project / "AGENTS.md", "# Tools\n* always use uv")

    assert brain.import_(project).proposed == 1
    assert brain.import_(write(project / "GEMINI.md", "Always use uv.")).waiting == 1
    brain.reject(brain.review().candidates[0].candidate)
    assert (brain.import_(project).rejected, brain.waiting()) == (1, 0)
    assert brain.import_(project, again=True).proposed == 1


@pytest.fixture
def model(cli, brain, write):
    """A command that keeps its prompts in `asked`, and replies with the file `reply`."""
    script = """
        import sys
        open(sys.path[0] + "/asked", "a").write(sys.stdin.read())
        print(open(sys.path[0] + "/reply").read())
    """
    cli("config", "model-command", sys.executable, write("model.py", script), "-y")


def test_a_document_is_distilled_once_and_without_its_secret(cli, model, write, stored):
    secret, lesson = token(), "The staging database is rebuilt every night."
    write("reply", json.dumps([{"summary": lesson}]))
    note = write("note.md", f"# Staging\n\nWe learned a lot. {lesson} Log in with {secret}")
    asked = write("asked", "")

    cli("import", note, "--distill", "--approve", "--yes")

    assert (stored()[lesson].origin, len(stored())) == ("note.md", 1)
    assert lesson in asked.read_text() and secret not in asked.read_text()
    write(asked, "")
    assert cli.json("import", note, "--distill")["known"] == cli.json("import", note)["known"] == 1
    assert asked.read_text() == ""


def test_an_unusable_reply_imports_the_document_as_it_is(cli, model, write, stored):
    write("reply", "I cannot help with that.")

    done = cli("import", write("n.md", "# Staging\n\nIt is slow."), "--distill", "--approve", "-y")

    assert "not distilled. The model found no lesson" in done.stderr
    assert "It is slow." in stored()["Staging"].body


def test_import_says_why_policy_held_a_memory(brain, cli, write):
    brain.set_policy(auto_approve=["document"])
    write("ship/SKILL.md", "---\ndescription: Ships a release.\n---\nTag it, then push.")

    printed = cli("import", "ship", write("AGENTS.md", "Use uv.")).stdout

    assert "1 approved, 1 proposed" in printed
    assert "ship: Held for review: a memory with a body needs a person." in printed


@pytest.mark.parametrize("names", [("CLAUDE.md", "AGENTS.md"), ("AGENTS.md", "CLAUDE.md")])
def test_copies_that_change_in_turn_conflict_and_then_are_one(brain, cli, write, checkout, names):
    project = checkout("portal")

    def change(name, width):
        write(project / name, f"- Indent with {width} spaces")
        printed = cli("import", project, "--approve", "--yes").stdout
        return "contradict" in printed, sorted(memory.summary[12] for memory in brain.list().items)

    write(project / names[0], "- Indent with 2 spaces")
    assert change(names[1], 2) == (False, ["2"])
    for before, width in ("24", "48"):
        assert change(names[0], width) == (True, [before, width])
        assert change(names[1], width) == (False, [width])
        report = brain.import_(project, approve=True, again=True)
        assert (report.known, report.approved, report.proposed, report.orphaned) == (2, 0, 0, [])


def test_one_files_rules_are_not_said_to_conflict(brain, write):
    text = "## Backend\n- Timeout is 30 seconds\n## Frontend\n- Timeout is 60 seconds"

    assert brain.import_(write("AGENTS.md", text), approve=True).conflicts == {}


@pytest.mark.parametrize("imports", [["ab"], ["ba"], ["a", "b"], ["b", "a"]])
def test_the_copy_with_no_paths_wins(brain, write, checkout, imports):
    project, rule = checkout("portal"), "- Never log customer emails"
    files = {
        "a": write(project / "CLAUDE.md", rule),
        "b": write(project / "ts.mdc", f"---\nglobs: *.ts\n---\n{rule}"),
    }
    for names in imports:
        brain.import_([files[name] for name in names], approve=True)

    assert [memory.paths for memory in brain.list().items] == [[]]
    assert brain.import_(project, approve=True).approved == 0
    write(files["b"], f"---\nglobs: *.tsx\n---\n{rule}")
    assert brain.import_(project, approve=True).held == []
    assert [memory.paths for memory in brain.list().items] == [[]]


def test_retiring_a_copy_waits_for_review_like_any_change(brain, write, checkout):
    project = checkout("portal")
    for name, width in (("AGENTS.md", 2), ("CLAUDE.md", 4)):
        brain.import_(write(project / name, f"- Indent with {width} spaces"), approve=True)

    brain.import_(write(project / "AGENTS.md", "- Indent with 4 spaces"))

    [pending] = brain.review().candidates
    assert [change.action for change in pending.changes] == ["retire"]
    brain.approve(pending.candidate)
    assert [memory.summary for memory in brain.list().items] == ["Indent with 4 spaces"]
    report = brain.import_(project)
    assert (report.known, report.proposed) == (2, 0)


def test_a_rule_may_come_to_match_one_under_another_heading(brain, write):
    text = "## Frontend\n- Timeout is {} seconds\n## Backend\n- Timeout is 30 seconds"
    for seconds in (60, 30, 60):
        brain.import_(write("AGENTS.md", text.format(seconds)), approve=True)
        assert f'Under "Frontend": Timeout is {seconds}' in brain.recall("timeout").text
    assert brain.dream().contradictions == []


def test_a_copy_that_was_retired_does_not_keep_its_old_words_out(brain, write, checkout):
    project = checkout("portal")
    write(project / "CLAUDE.md", "- Indent with 4 spaces")
    for width in (2, 4, 2):
        write(project / "AGENTS.md", f"- Indent with {width} spaces")
        brain.import_(project, approve=True)
    assert sorted(memory.summary[12] for memory in brain.list().items) == ["2", "4"]


def test_a_new_passage_does_not_take_over_its_neighbour(brain, write):
    old, new = (
        f"Always {what}.\n\n```\nx = {{0}}\n```\n\n" for what in ("wrap errors", "sort keys")
    )
    brain.import_(write("AGENTS.md", f"## Code\n{old}".format(1)), approve=True)
    (before,) = brain.list().items
    brain.import_(write("AGENTS.md", f"## Code\n{new}{old}".format(2)), approve=True)
    assert brain.read(before.id).items[0].summary == before.summary
