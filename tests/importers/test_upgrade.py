"""Importing again into a brain that the last release filled.

`released/memories.jsonl` is its export after it imported these files. Do not regenerate it.
"""

from pathlib import Path

import pytest

from cyberbrain import Memory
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
