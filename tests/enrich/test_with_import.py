"""An imported rule goes on following its file after it is enriched."""

from pathlib import Path

import pytest

from tests.support.enriching import answering, asks_for_steps

RULE = "Deploys go out with `make ship-old`."
NEW_RULE = "Deploys go out with `make ship`."
CUES = {"Deploys": ["triggers: release to production", "error: lock is held", "paths: ops/**"]}
STEPS = {"Deploys": ["provides: deployed build"]}
ADDED = [["release to production"], ["lock is held"], ["ops/**"], ["deployed build"]]


def write(rule, folder="."):
    path = Path(folder, "CLAUDE.md").absolute()
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"- {rule}\n", encoding="utf-8")
    return path


def additions(memory):
    return [memory.triggers, memory.errors, memory.paths, memory.provides]


@pytest.fixture
def enriched(brain, model):
    model(lambda prompt: answering(STEPS if asks_for_steps(prompt) else CUES)(prompt))
    brain.import_(write(RULE), approve=True)
    brain.enrich()
    brain.approve(all=True)
    [memory] = brain.list().items
    assert additions(memory) == ADDED
    return memory


def test_an_unchanged_file_or_a_narrower_copy_changes_nothing(brain, enriched):
    before = brain.status().commit

    brain.import_(write(RULE), approve=True)
    brain.import_(write(RULE, "shop"), approve=True, project="shop")

    assert (brain.status().commit, brain.waiting()) == (before, 0)


def test_each_rewording_lands_and_keeps_what_was_added(brain, enriched):
    for command in ("make ship", "make ship-all"):
        rule = f"Deploys go out with `{command}`."
        brain.import_(write(rule), approve=True)

        [memory] = brain.list().items
        assert (memory.id, memory.summary, memory.commands) == (enriched.id, rule, [command])
        assert (additions(memory), brain.waiting()) == (ADDED, 0)


def test_a_struck_out_rule_is_withheld_and_then_retired(brain, enriched):
    path = write(f"~~{RULE}~~\n- Lunch is at noon.")
    assert brain.catalog("release to production").items == []

    brain.import_(path, approve=True)

    assert [memory.summary for memory in brain.list().items] == ["Lunch is at noon."]


def test_a_persons_edit_still_holds_the_rewording(brain, enriched):
    brain.edit(enriched.id, summary="Deploys go out with `make ship-old`, before noon.")

    assert brain.import_(write(NEW_RULE), approve=True).held == [enriched.id]
