"""Fits the weights of the relevance score, and prints cross-validated figures for the hook.

    python -m scripts.fit_relevance path/to/evaluation-data

It is a logistic regression on the signals in `cyberbrain/recall/rank/signals.py`. Each set of real
prompts is replayed against several brains: as it is, with fewer fields, cut down to a few memories,
and padded with thousands of random ones. The weights must serve them all. docs/benchmarks.md
describes the data.
"""

import json
import os
import random
import sys
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.data import brain_with, read_lines, without
from benchmarks.real_work import recall_and_noise
from cyberbrain.recall.rank.ranker import find_candidates, unasked_candidates
from cyberbrain.recall.rank.relevance import WEIGHTS_FILE, signal_values
from cyberbrain.recall.rank.signals import SIGNALS
from cyberbrain.recall.request import CATALOG, HOOK_BARS, MAX_UNASKED, Request
from cyberbrain.text.related import TABLE

SEED = 1
FOLDS = 5
FEW = 8
PADDING = 4000
# A memory that is on topic but not needed is a weak example of one that bears on the prompt.
ACCEPTABLE_WEIGHT = 0.15
# A few memories drawn at random bear on fewer prompts than those that a person starts with.
FEW_WEIGHT = 2


class Replay(NamedTuple):
    """One row for each memory that the hook would judge, for each prompt."""

    prompts: list[dict]
    prompt_numbers: np.ndarray
    ids: list[str]
    called: np.ndarray
    signals: np.ndarray
    bears: np.ndarray
    weights: np.ndarray
    folds: np.ndarray


def random_memories(chance):
    """Return memories of words drawn as often as they occur in the language, a third Chinese."""
    grades = dict(line.split()[:2] for line in TABLE.read_text("utf-8").splitlines())
    # Random text that has the word for a password in it would be refused as one.
    english = [word for word in grades if word.isascii() and "passw" not in word]
    chinese = [word for word in grades if not word.isascii() and "密" not in word]
    frequencies = list(accumulate(100 ** (-int(grades[word]) / 9) for word in english))

    def text(length, in_chinese):
        if in_chinese:
            return "".join(chance.choices(chinese, k=length))
        return " ".join(chance.choices(english, cum_weights=frequencies, k=length))

    memories = []
    for n in range(PADDING):
        in_chinese = n % 3 == 0
        memory = {"id": f"pad{n}", "summary": text(12, in_chinese)}
        if n % 2:
            memory |= {"tags": [text(1, in_chinese)], "triggers": [text(3, in_chinese)]}
        memories.append(memory)
    return memories


def brains(memories, prompts, chance):
    """Yield the name and memories of each variant, and the weight of its positive examples."""
    labelled = {memory_id for prompt in prompts for memory_id in prompt["relevant"]}
    own = [memory for memory in memories if memory["id"] in labelled]
    yield "", memories, 1
    yield ", triggers removed", without(memories, "triggers"), 1
    yield ", sentences only", without(memories, "triggers", "tags", "paths"), 1
    yield f", {FEW} memories", chance.sample(own, FEW), FEW_WEIGHT
    yield f", {FEW} without triggers", without(chance.sample(own, FEW), "triggers"), FEW_WEIGHT
    yield f", among {PADDING:,} more", memories + random_memories(chance), 1


def replay(memories, prompts, positive_weight):
    ids = {memory["id"] for memory in memories}
    rows = []
    with brain_with(memories) as brain, brain._sources(None) as sources:
        for number, prompt in enumerate(prompts):
            request = Request(CATALOG, prompt["prompt"], {"any_scope": True})
            found = find_candidates(sources.available, request)
            for hit in unasked_candidates(found):
                signals = [*signal_values(found.contest, hit).values(), 1]
                if hit.id in prompt["relevant"]:
                    example = (1, positive_weight)
                elif hit.id in prompt["acceptable"]:
                    example = (1, positive_weight * ACCEPTABLE_WEIGHT)
                else:
                    example = (0, 1)
                rows.append((number, hit.id, hit.is_called, signals, *example, fold_of(prompt)))
    numbers, hit_ids, *columns = zip(*rows, strict=True)
    labels = [prompt | {"relevant": ids.intersection(prompt["relevant"])} for prompt in prompts]
    return Replay(labels, np.array(numbers), list(hit_ids), *map(np.array, columns))


def fold_of(prompt):
    """Return a prompt's fold. It goes by the labels, which a prompt and its translation share."""
    labels = sorted(prompt["relevant"] + prompt["acceptable"])
    return random.Random(f"{SEED} {labels}").randrange(FOLDS)


def fit(replays, held_out=None):
    """Return the weights, by Newton's method with a light ridge penalty."""
    signals = np.vstack([one.signals for one in replays])
    bears = np.concatenate([one.bears for one in replays])
    importance = np.concatenate([one.weights * (one.folds != held_out) for one in replays])
    weights = np.zeros(signals.shape[1])
    for _ in range(10):
        chances = 1 / (1 + np.exp(-signals @ weights))
        slope = signals.T @ (importance * (chances - bears)) + weights
        curvature = (signals.T * (importance * chances * (1 - chances))) @ signals
        weights -= np.linalg.solve(curvature + np.eye(len(weights)), slope)
    return weights


def held_out_chances(one, weights_by_fold):
    odds = (one.signals * weights_by_fold[one.folds]).sum(axis=1)
    return 1 / (1 + np.exp(-odds))


def served(one, chances, bar):
    """Return the ids that the hook would serve for each prompt."""
    chosen = [set() for _ in one.prompts]
    for row in np.argsort(-(chances + one.called), kind="stable"):
        ids = chosen[one.prompt_numbers[row]]
        if len(ids) < MAX_UNASKED and (one.called[row] or chances[row] >= bar):
            ids.add(one.ids[row])
    return chosen


def print_figures(replays):
    weights_by_fold = np.array([fit(list(replays.values()), fold) for fold in range(FOLDS)])
    chances = {name: held_out_chances(one, weights_by_fold) for name, one in replays.items()}
    print(f"| Recall / noise | {' | '.join(HOOK_BARS)} |\n|---|---|---|---|")
    for name, one in replays.items():
        answers = [served(one, chances[name], bar) for bar in HOOK_BARS.values()]
        cells = ["{:.3f} / {:.2f}".format(*recall_and_noise(ids, one.prompts)) for ids in answers]
        print(f"| {name} | {' | '.join(cells)} |")
    print("\n| Score | Relevant | Acceptable | Noise |\n|---|---|---|---|")
    whole = [name for name in replays if "," not in name]
    scores = np.concatenate([chances[name] for name in whole])
    kinds = np.concatenate([replays[name].bears * replays[name].weights for name in whole])
    for low, high in ((0, 0.04), (0.04, 0.15), (0.15, 0.35), (0.35, 0.7), (0.7, 1)):
        band = kinds[(low <= scores) & (scores < high)]
        shares = [f"{np.mean(band == kind):.0%}" for kind in (1, ACCEPTABLE_WEIGHT, 0)]
        print(f"| {low} to {high} | {' | '.join(shares)} |")


def replay_all(data):
    chance = random.Random(SEED)
    replays = {}
    for folder in sorted(path.parent for path in data.glob("*/prompts.jsonl")):
        prompts = read_lines(folder / "prompts.jsonl")
        memories = read_lines(folder / "memories.jsonl")
        for name, variant, weight in brains(memories, prompts, chance):
            replays[folder.name + name] = replay(variant, prompts, weight)
    return replays


def main(data):
    os.environ["CYBERBRAIN_AUTO_DREAM"] = "0"
    replays = replay_all(data)
    names = [*(signal.__name__ for signal in SIGNALS), "bias"]
    weights = dict(zip(names, fit(list(replays.values())).round(2).tolist(), strict=True))
    WEIGHTS_FILE.write_bytes(json.dumps(weights, indent=2).encode() + b"\n")
    print_figures(replays)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
