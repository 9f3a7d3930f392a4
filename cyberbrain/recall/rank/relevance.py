"""One score, from 0 to 1, for the chance that a memory bears on a task: a logistic regression."""

from __future__ import annotations

import json
import math
from functools import cache
from pathlib import Path

from cyberbrain.recall.hit import Hit
from cyberbrain.recall.rank.overlap import Contest, Overlap
from cyberbrain.recall.rank.signals import SIGNALS

WEIGHTS_FILE = Path(__file__).with_name("weights.json")


def relevance(contest: Contest, hit: Hit) -> float:
    """Return the chance that the memory bears on the task. `hit.score` must be its BM25 score."""
    weights = _weights()
    values = signal_values(contest, hit)
    odds = weights["bias"] + sum(weights[name] * value for name, value in values.items())
    return 1 / (1 + math.exp(-odds))


def signal_values(contest: Contest, hit: Hit) -> dict[str, float]:
    overlap = Overlap(contest, hit)
    return {signal.__name__: signal(overlap) for signal in SIGNALS}


@cache
def _weights() -> dict[str, float]:
    weights: dict[str, float] = json.loads(WEIGHTS_FILE.read_bytes())
    return weights
