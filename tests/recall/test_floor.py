"""A floor under the quality of ranking, on a small model-written and model-labelled set.

It has short memories on one subject, and long ones that mention many subjects in passing.
"""

from pathlib import Path

import pytest

from benchmarks.data import read_lines
from benchmarks.real_work import recall_and_noise
from cyberbrain.recall.rank import bm25
from tests.support.making import ids, load

FOLDER = Path(__file__).with_name("floor")
PROMPTS = read_lines(FOLDER / "prompts.jsonl")


@pytest.fixture
def shortfalls(brain):
    """A function that returns the figures that are below the floor."""
    load(brain, *read_lines(FOLDER / "memories.jsonl"))

    def score(verb, **options):
        answers = [verb(line["prompt"], track=False, **options) for line in PROMPTS]
        return recall_and_noise([set(ids(answer)) for answer in answers], PROMPTS)

    def measure():
        hook_recall, hook_noise = score(brain.catalog, unasked=True)
        catalog_recall, catalog_noise = score(brain.catalog)
        first_recall, _ = score(brain.recall, limit=1)
        figures = {
            "the hook's recall": (hook_recall, hook_recall >= 0.75),
            "the hook's noise": (hook_noise, hook_noise <= 0.1),
            "catalog's recall": (catalog_recall, catalog_recall >= 0.95),
            "catalog's noise": (catalog_noise, catalog_noise <= 0.7),
            "recall's first answer": (first_recall, first_recall >= 0.9),
        }
        return {name: figure for name, (figure, is_met) in figures.items() if not is_met}

    return measure


def test_ranking_stays_above_the_floor(shortfalls):
    assert shortfalls() == {}


def test_the_floor_catches_a_ranking_that_ignores_length_and_repetition(shortfalls, monkeypatch):
    monkeypatch.setattr(bm25, "K1", 0.01)
    monkeypatch.setattr(bm25, "B", 0)
    assert shortfalls().keys() >= {"the hook's recall", "recall's first answer"}
