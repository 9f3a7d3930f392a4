"""How well likeness tells duplicates, conflicts and distinct memories apart, and how fast."""

from __future__ import annotations

import json
import sys
import time
from collections import defaultdict
from itertools import product
from pathlib import Path

from cyberbrain.text.likeness import relation

_FLAGGED = ("duplicate", "conflict")


def run(data: Path) -> dict[str, float]:
    """Shares of `pairs.jsonl` by label and verdict, and the time for a pair already analysed."""
    lines = (data / "pairs.jsonl").read_text(encoding="utf-8").split("\n")
    pairs = [json.loads(line) for line in lines if line.strip()]
    verdicts = defaultdict(list)
    for pair in pairs:
        verdicts[pair["label"]].append(relation(pair["a"], pair["b"]))
    duplicates = verdicts["duplicate"]
    conflicts = verdicts["conflict"]
    firsts = [pair["a"] for pair in pairs]
    seconds = [pair["b"] for pair in pairs]
    return {
        "duplicates_and_conflicts_flagged": _share(duplicates + conflicts, *_FLAGGED),
        "duplicates_flagged": _share(duplicates, *_FLAGGED),
        "conflicts_flagged": _share(conflicts, *_FLAGGED),
        "distinct_flagged": _share(verdicts["distinct"], *_FLAGGED),
        "conflicts_called_duplicate": _share(conflicts, "duplicate"),
        "conflicts_called_conflict": _share(conflicts, "conflict"),
        "duplicates_called_duplicate": _share(duplicates, "duplicate"),
        "any_pair_us": _microseconds(list(product(firsts, seconds))),
        "alike_pair_us": _microseconds(list(zip(firsts, seconds, strict=True)) * 20),
    }


def _share(verdicts: list[str | None], *wanted: str) -> float:
    return sum(verdict in wanted for verdict in verdicts) / len(verdicts)


def _microseconds(pairs: list[tuple[str, str]]) -> float:
    start = time.perf_counter()
    for a, b in pairs:
        relation(a, b)
    return (time.perf_counter() - start) / len(pairs) * 1e6


if __name__ == "__main__":
    print(json.dumps(run(Path(sys.argv[1])), indent=2))
