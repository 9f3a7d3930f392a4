"""Importing again into a brain that the last release filled.

`released/memories.jsonl` is its export after it imported these files. Do not regenerate it.
"""

import json
from pathlib import Path

import pytest

from cyberbrain import Brain, Memory
from cyberbrain.importers.stated_text import StatedText

RELEASED = Path(__file__).with_name("released")


@pytest.fixture
def project(brain, write, checkout):
    project = checkout("portal")
    write(project / "CLAUDE.md", (RELEASED / "rules.md").read_bytes())
    write(project / "web/AGENTS.md", "- Run the tests with vitest.")
    brain.import_(RELEASED / "memories.jsonl", approve=True)
    return project


def active(brain):
    return {memory.summary.partition(":")[0]: memory for memory in brain.list().items}


def test_improvements_come_as_updates_and_leave_no_second_copy(brain, project):
    before = {memory.id for memory in brain.list().items}

    report = brain.import_(project)
    brain.approve([pending.candidate for pending in brain.review().candidates])

    assert report.proposed == report.updated and report.orphaned == []
    after = active(brain)
    assert {memory.id for memory in after.values()} < before
    assert set(after) == {
        "Always answer in English.",
        "Never run `git push --force` here.",
        "Fast mode (`fast.py`)",
        "Project structure",
        "Before a commit",
        "Run the tests with vitest.",
    }
    assert len(brain.list().items) == len(after)
    assert after["Always answer in English."].always
    assert after["Never run `git push --force` here."].commands == ["git push --force"]
    nested = after["Run the tests with vitest."]
    assert (nested.folders, nested.paths) == (["web"], [])
    assert after["Fast mode (`fast.py`)"].summary.endswith("Undo resets the working tree")
    assert (after["Project structure"].kind, after["Project structure"].is_fragment) == (
        "fact",
        False,
    )
    assert brain.import_(project).known == len(after)


def test_what_a_person_edited_or_retired_is_left_alone(brain, project, stored):
    english = stored()["Always answer in English."].id
    brain.edit(english, "Reply in plain words.")
    brain.retire(stored()["Undo resets the working tree"].id)

    report = brain.import_(project, approve=True)

    assert report.held == []
    assert brain.read(english).items[0].summary == "Reply in plain words."
    assert {"Always answer in English.", "Fast mode (`fast.py`)"}.isdisjoint(active(brain))


def test_a_rejected_improvement_is_not_offered_again(brain, project):
    brain.import_(project)
    brain.reject([pending.candidate for pending in brain.review().candidates])

    assert brain.import_(project).proposed == 0


def test_what_a_dream_has_fused_does_not_come_back_as_a_new_memory(brain, project, write):
    records = map(json.loads, (RELEASED / "memories.jsonl").read_text("utf-8").splitlines())
    fused = {"status": "consolidated", "merged_into": "fusion"}
    lines = [json.dumps(record | fused) for record in records]
    lines.append(json.dumps({"id": "fusion", "summary": "All of it."}))

    with Brain.init(home=project.parent / "other") as other:
        other.import_(write("fused.jsonl", "\n".join(lines)), approve=True)

        assert other.import_(project).proposed == 0


def test_candidates_that_still_wait_give_way_to_the_better_ones(project):
    with Brain.init(home=project.parent / "other") as other:
        other.import_(RELEASED / "memories.jsonl")

        other.import_(project)

        waiting = [pending.changes[0].after for pending in other.review().candidates]
    assert len(waiting) == 6
    assert next(m for m in waiting if m.summary == "Always answer in English.").always


def test_rules_that_are_now_joined_are_paired_with_their_memories(brain, checkout, write):
    file = checkout("portal") / "CLAUDE.md"
    write(file, "- Use camelCase.\n## Later\n- Exception: ids are lower case.")
    brain.import_(file, approve=True)

    report = brain.import_(write(file, "- Use camelCase.\n- Exception: ids are lower case."))

    assert (report.proposed, report.updated) == (1, 1)


LONG = "Keep this part of the work small and tidy. " * 15


@pytest.mark.parametrize(
    ("text", "summary", "body"),
    [
        ("- [**Docs**](https://a.example)", "[Docs](https://a.example)", ""),
        ("- 99.7% of builds pass", "99.7% of builds pass", ""),
        (f"## Do\n- {LONG}", f"Do: {LONG[:400]}…", f"Do: {LONG}"),
    ],
    ids=["link", "number", "shortened"],
)
def test_an_earlier_memory_is_found_in_its_file_by_its_words(text, summary, body):
    memory = Memory(id="a", summary=summary, body=body)

    assert StatedText(text).parts_of(memory)
    assert not StatedText(text.replace("- ", "- Never mind: ")).parts_of(memory)
