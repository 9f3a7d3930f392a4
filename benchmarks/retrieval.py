"""Whether routing finds the labelled memories, and stays quiet when none applies."""

from __future__ import annotations

import random
from collections.abc import Callable
from contextlib import AbstractContextManager
from functools import partial
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.data import brain_with, read_lines
from cyberbrain import Answer, Brain

_PASTED_SENTENCES = 100


def run(data: Path) -> dict[str, float]:
    folders = sorted(path.parent for path in data.glob("retrieval/*/queries.jsonl"))
    figures, by_catalog = {}, {}
    for folder in folders:
        with _brain_of([folder]) as brain:
            queries = read_lines(folder / "queries.jsonl")
            figures[f"recall@5, {folder.name}"] = measure(brain.recall, queries)[0]
            by_catalog[f"catalog recall@5, {folder.name}"] = measure(brain.catalog, queries)[0]
    figures["recall@5, mean"] = mean(figures.values())
    figures |= by_catalog
    for folder in folders:
        if not all(query["relevant"] for query in read_lines(folder / "queries.jsonl")):
            figures |= _cut_off(folder, [other for other in folders if other != folder])
    return figures


def _cut_off(folder: Path, others: list[Path]) -> dict[str, float]:
    """`catalog` on a set as it is, after a long paste, and among the memories of all other sets."""
    queries, chance = read_lines(folder / "queries.jsonl"), random.Random(1)
    noise = [line["summary"] for other in others for line in read_lines(other / "memories.jsonl")]
    pasted = [
        query | {"query": " ".join(chance.sample(noise, _PASTED_SENTENCES)) + "\n" + query["query"]}
        for query in (queries if noise else ())
    ]
    with _brain_of([folder]) as alone, _brain_of([folder, *others]) as crowded:
        cases = {
            "": (alone.catalog, queries),
            ", after a paste": (alone.catalog, pasted),
            ", in a brain of all sets": (crowded.catalog, queries),
            ", unasked": (partial(alone.catalog, unasked=True), queries),
        }
        figures = {}
        for case, (verb, asked) in cases.items():
            if asked:
                recall, quiet = measure(verb, asked)
                figures[f"catalog recall@5, {folder.name}{case}"] = recall
                figures[f"catalog quiet, {folder.name}{case}"] = quiet
        return figures


def measure(verb: Callable[..., Answer], queries: list[dict[str, Any]]) -> tuple[float, float]:
    """Recall at five where something applies, and the share of empty answers where nothing does."""
    recalled, quiet = [], []
    for query in queries:
        found = {item.id for item in verb(query["query"], limit=5, track=False).items}
        if relevant := set(query["relevant"]):
            recalled.append(len(found & relevant) / len(relevant))
        else:
            quiet.append(not found)
    return mean(recalled), mean(quiet or [0])


def _brain_of(folders: list[Path]) -> AbstractContextManager[Brain]:
    return brain_with(
        [line for folder in folders for line in read_lines(folder / "memories.jsonl")]
    )
