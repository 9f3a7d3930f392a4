"""Recall without triggers and cues, and after `enrich` with a model's saved replies.

No model is called: `replay.py` saves the prompts and reads the replies. So whatever writes the
replies can be kept blind to the queries.
"""

from __future__ import annotations

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks import real_work, retrieval
from benchmarks.data import brain_with, read_lines, without
from cyberbrain.domain.enrichment import ENRICHED_KEYS
from cyberbrain.settings import Settings

_Memories = list[dict[str, Any]]

_REPLAY = str(Path(__file__).with_name("replay.py"))
_LANGUAGES = ("English", "Chinese")


def run(data: Path, replies: Path) -> dict[str, float]:
    figures = {}
    for folder in (data / "retrieval/prefeval", data / "retrieval/workplace", data / "real-work"):
        original = read_lines(folder / "memories.jsonl")
        bare = without(original, *ENRICHED_KEYS)
        enriched = enriched_by_replay(bare, replies, folder.name)
        answered = mean("triggers" in memory for memory in enriched)
        figures[f"share given triggers, {folder.name}"] = answered
        variants = {"bare": bare, "enriched": enriched}
        if original != bare:
            variants["with its own"] = original
        if answered:
            for variant, memories in variants.items():
                measured = _measure(folder, memories)
                figures |= {f"{name}, {folder.name}, {variant}": value for name, value in measured}
    return figures


def enriched_by_replay(memories: _Memories, replies: Path, name: str) -> _Memories:
    """Return the memories as they are once all that `enrich` proposes is approved."""
    with brain_with(memories) as brain:
        counter = brain.home.data / "calls"
        with Settings.changing(brain.home) as settings:
            settings.model_command = [sys.executable, _REPLAY, str(replies), name, str(counter)]
        brain.enrich(languages=_LANGUAGES)
        brain.approve(all=True)
        return [memory.header() for memory in brain.list().items]


def _measure(folder: Path, memories: _Memories) -> Iterator[tuple[str, float]]:
    for file in sorted(folder.glob("queries*.jsonl")):
        yield f"recall@5 of {file.stem}", _recall_at_5(memories, read_lines(file))
    for file in folder.glob("prompts.jsonl"):
        prompts = read_lines(file)
        events = list(map(real_work.prompt_event, prompts))
        for name, value in real_work.measure(memories, events, prompts).items():
            yield f"{name}, prompts", value
    for file in folder.glob("actions.jsonl"):
        actions = read_lines(file)
        events = list(map(real_work.tool_event, actions))
        for name, value in real_work.measure(memories, events, actions).items():
            yield f"{name}, tool calls", value


def _recall_at_5(memories: _Memories, queries: list[dict[str, Any]]) -> float:
    with brain_with(memories) as brain:
        return retrieval.measure(brain.recall, queries)[0]
