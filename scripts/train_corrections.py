"""Learns the correction detector's weights from `tests/transcripts/examples/`.

After changing an example or a cue, run `python -m scripts.train_corrections`. The examples are
model-written and model-labelled: one message a line, with `\\n` for a line break.
"""

import json
import math
import random
from collections import Counter
from pathlib import Path

from cyberbrain.transcripts import corrections
from cyberbrain.transcripts.corrections.features import Evidence
from cyberbrain.transcripts.corrections.prose import own_prose

WEIGHTS = Path(corrections.__file__).with_name("weights.json")
EXAMPLES = Path(__file__).parents[1] / "tests" / "transcripts" / "examples"
EPOCHS = 20
# A feature seen in fewer examples says more about those examples than about corrections.
RAREST = 2
FAINTEST = 0.03


def examples():
    for label in ("lasting", "one-off", "none"):
        lines = (EXAMPLES / f"{label}.txt").read_text("utf-8")
        for line in lines.splitlines():
            yield line.replace("\\n", "\n"), label


def learn(labelled):
    rows = [(Evidence.of(own_prose(text).sentences).features, label) for text, label in labelled]
    return {
        "correction": fit([(features, label != "none") for features, label in rows]),
        "lasting": fit([(f, label == "lasting") for f, label in rows if label != "none"]),
    }


def fit(rows):
    """Logistic regression, by stochastic gradient descent in a fixed order."""
    seen = Counter(name for features, _ in rows for name in features)
    rows = [({n: v for n, v in sorted(f.items()) if seen[n] >= RAREST}, truth) for f, truth in rows]
    weights = dict.fromkeys(seen, 0.0)
    order = random.Random(0)
    for epoch in range(EPOCHS):
        rows.sort(key=lambda _: order.random())
        for features, truth in rows:
            odds = sum(weights[name] * value for name, value in features.items())
            step = (truth - 1 / (1 + math.exp(-odds))) * 0.2 / (1 + epoch / 5)
            for name, value in features.items():
                weights[name] += step * value
    return {name: round(w, 2) for name, w in sorted(weights.items()) if abs(w) >= FAINTEST}


if __name__ == "__main__":
    text = json.dumps(learn(examples()), ensure_ascii=False, separators=(",", ":"))
    WEIGHTS.write_text(text + "\n", "utf-8")
