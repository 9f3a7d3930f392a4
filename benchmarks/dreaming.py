"""What dreams do to a brain over months of simulated use, to labelled pairs, and at scale."""

from __future__ import annotations

import json
import os
import random
import re
import statistics
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple
from unittest import mock

from cyberbrain import Brain
from cyberbrain.recall.usage import Usage
from cyberbrain.text.terms import estimate_tokens

_MONTHS, _SERVICES = 8, 120
_SIZES = (1_000, 5_000, 10_000)
_PARTICULAR = re.compile(r"https://\S*\w|`[^`]+`|\d+")
# Each facet of a service: its tag, two wordings, and a question about it.
_FACETS = (
    ("ops", "The {s} service listens on port {n}.", "{s} listens on port {n}.", "{s} port"),
    (
        "ops",
        "The {s} dashboard is at https://grafana.example.com/d/{s}-{n}",
        "Find the dashboard for {s} at https://grafana.example.com/d/{s}-{n}",
        "open the dashboard of {s}",
    ),
    (
        "ops",
        "Logs of {s} are kept for {n} days.",
        "We retain {s} logs for {n} days.",
        "how long are {s} logs kept",
    ),
    (
        "release",
        "Deploy {s} with `make ship-{n}`.",
        "To deploy {s}, run `make ship-{n}`.",
        "deploy {s}",
    ),
    (
        "release",
        "A rollback of {s} takes {n} minutes.",
        "Rolling back {s} takes about {n} minutes.",
        "{s} rollback time",
    ),
    ("data", "{s} 的备份保留 {n} 天。", "{s} 备份会保留 {n} 天。", "{s} 备份保留多久"),
)


class _Fact(NamedTuple):
    """Fragments with one `question` and one `value` are duplicates; with two values, rivals."""

    question: str
    value: int
    fields: dict[str, Any]


def run(data: Path) -> dict[str, float]:
    """`data` is the folder that holds `pairs.jsonl`. No model is used."""
    return {**simulation(), **pairs(data), **speed()}


def simulation(services: int = _SERVICES) -> dict[str, float]:
    """Two brains learn and use the same fragments. One dreams monthly, and all is approved."""
    facts = _facts(services)
    with _brain() as plain, _brain() as dreamer:
        for month in range(_MONTHS):
            for brain in (plain, dreamer):
                _live_a_month(brain, facts, month)
            report = dreamer.dream()
            if report.candidates:
                dreamer.approve([fusion.candidate for fusion in report.candidates])
        again = dreamer.dream()
        heirs = _heirs(dreamer)
        served = {memory.id: memory.summary for memory in dreamer.list().items}
        kept = [
            found in _PARTICULAR.findall(served[heirs[fact.fields["id"]]])
            for fact in facts
            for found in _PARTICULAR.findall(fact.fields["summary"])
        ]
        flagged = {frozenset(pair.ids) for pair in again.contradictions}
        repeats, rivals = _planted(facts, heirs)
        return {
            "memories_before": len(plain.list().items),
            "memories_after": len(served),
            "summary_tokens_before": _summary_tokens(plain),
            "summary_tokens_after": _summary_tokens(dreamer),
            "particulars_kept": statistics.mean(kept),
            "statements_served": statistics.mean(
                fact.fields["summary"] in served[heirs[fact.fields["id"]]] for fact in facts
            ),
            "recall_at_5_before": _recall(plain, facts),
            "recall_at_5_after": _recall(dreamer, facts),
            "planted_duplicates_fused": statistics.mean(len(pair) == 1 for pair in repeats),
            "planted_contradictions_fused": statistics.mean(len(pair) == 1 for pair in rivals),
            "planted_contradictions_flagged": statistics.mean(pair in flagged for pair in rivals),
            "faded": sum(use.faded for use in dreamer.usage(list(served)).values()),
            "proposed_with_nothing_new": len(again.candidates),
        }


def pairs(data: Path) -> dict[str, float]:
    """All pairs in one brain, each with a tag of its own."""
    lines = (data / "pairs.jsonl").read_text(encoding="utf-8").split("\n")
    labelled = [json.loads(line) for line in lines if line.strip()]
    with _brain() as brain:
        _load(
            brain,
            [
                {"id": f"{side}{n}", "summary": pair[side], "tags": [f"pair-{n}"]}
                for n, pair in enumerate(labelled)
                for side in "ab"
            ],
        )
        fusions = [set(fusion.members) for fusion in brain.dream().candidates]
    totals = Counter(pair["label"] for pair in labelled)
    fused = Counter(
        pair["label"]
        for n, pair in enumerate(labelled)
        if any({f"a{n}", f"b{n}"} <= members for members in fusions)
    )
    return {f"{label}_pairs_fused": fused[label] / totals[label] for label in sorted(totals)}


def speed() -> dict[str, float]:
    """Whole processes: a first dream that proposes every fusion, against a warm `catalog`."""
    facts, figures = _facts(max(_SIZES) // 3), {}
    facts.sort(key=lambda fact: fact.fields["tags"][0])
    for size in _SIZES:
        with _brain() as brain:
            _load(brain, [fact.fields for fact in facts[:size]])
            catalog = statistics.median(
                _timed(brain, "catalog", facts[0].question) for _ in "12345"
            )
            figures[f"dream_{size}_s"] = seconds = _timed(brain, "dream")
            figures[f"dream_{size}_fusions"] = brain.waiting()
            figures[f"dream_{size}_in_catalogs"] = seconds / catalog
    return figures


def _facts(services: int) -> list[_Fact]:
    rng, facts = random.Random(7), []
    syllables = [c + v for c in "bdfgklmnprtvz" for v in "aiou"]
    names = dict.fromkeys("".join(rng.choices(syllables, k=3)) for _ in range(2 * services))
    for name in list(names)[:services]:
        for tag, usual, reworded, question in rng.sample(_FACETS, rng.randint(1, 5)):
            value = rng.randint(2, 9000)
            said = [(usual, value)]
            said += [(reworded, value)] * (rng.random() < 0.3)
            said += [(usual, value + 1)] * (rng.random() < 0.06)
            for wording, n in said:
                fields = {"id": f"m{len(facts)}", "summary": wording.format(s=name, n=n)}
                fields["tags"] = [name, tag, "work"]
                facts.append(_Fact(question.format(s=name), n, fields))
    rng.shuffle(facts)
    return facts


def _live_a_month(brain: Brain, facts: list[_Fact], month: int) -> None:
    """A month's fragments arrive, dated back, and half of all questions are ever asked."""
    when = time.time() - (_MONTHS - month) * 30 * 86400
    day = time.strftime("%Y-%m-%d", time.localtime(when))
    _load(brain, [fact.fields | {"created": day, "updated": day} for fact in facts[month::_MONTHS]])
    usage = Usage(brain._connection.own.local_folder)
    for fact in random.Random(month).sample(facts[: len(facts) // 2], len(facts) // 10):
        found = brain.catalog(fact.question, limit=1).items
        usage.record([item.id for item in found], when=when)


def _planted(facts: list[_Fact], heirs: dict[str, str]) -> tuple[list[Any], list[Any]]:
    """The memories that now hold each pair of duplicates, and each pair of rivals."""
    repeats, rivals = [], []
    for n, a in enumerate(facts):
        for b in facts[:n]:
            if a.question == b.question:
                pair = frozenset(heirs[fact.fields["id"]] for fact in (a, b))
                (repeats if a.value == b.value else rivals).append(pair)
    return repeats, rivals


def _recall(brain: Brain, facts: list[_Fact]) -> float:
    """The share of fragments in the first five for their question; a fusion counts for its own."""
    heirs = _heirs(brain)
    return statistics.mean(
        heirs[fact.fields["id"]]
        in [item.id for item in brain.recall(fact.question, limit=5, track=False).items]
        for fact in facts
    )


def _heirs(brain: Brain) -> dict[str, str]:
    into = {memory.id: memory.merged_into for memory in brain.list(status=None).items}

    def heir(memory_id: str) -> str:
        return heir(into[memory_id]) if into[memory_id] else memory_id

    return {memory_id: heir(memory_id) for memory_id in into}


def _summary_tokens(brain: Brain) -> int:
    return sum(estimate_tokens(memory.summary) for memory in brain.list().items)


@contextmanager
def _brain() -> Iterator[Brain]:
    outside = {key: value for key, value in os.environ.items() if not key.startswith("CYBERBRAIN")}
    with (
        mock.patch.dict(os.environ, outside | {"CYBERBRAIN_AUTO_DREAM": "0"}, clear=True),
        TemporaryDirectory() as home,
        Brain.init(home=home) as brain,
    ):
        yield brain


def _load(brain: Brain, memories: list[dict[str, Any]]) -> None:
    file = brain.home.data / "memories.jsonl"
    file.write_text("\n".join(map(json.dumps, memories)), encoding="utf-8")
    brain.import_(file, approve=True)


def _timed(brain: Brain, *arguments: str) -> float:
    variables = {**os.environ, "CYBERBRAIN_HOME": str(brain.home.data)}
    start = time.perf_counter()
    command = [sys.executable, "-m", "cyberbrain", *arguments]
    subprocess.run(command, env=variables, capture_output=True, check=True)
    return time.perf_counter() - start


if __name__ == "__main__":
    print(json.dumps(run(Path(sys.argv[1])), indent=2))
