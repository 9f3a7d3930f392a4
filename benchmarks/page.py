"""Response times of the review page, with 2,000 candidates waiting beside 1,000 memories.

A decision's time includes the page that follows it. The browser's own work is not counted.
"""

from __future__ import annotations

import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import requests

from benchmarks.speed import Corpus
from cyberbrain import Brain

_MEMORIES = 1000
_FILES = 4
_WAITING = 2000
_RUNS = 5


class Visitor:
    """Asks the page as its links and forms would."""

    def __init__(self, url: str) -> None:
        self._url = url
        self._headers = {"Origin": url.rsplit("/", 2)[0]}

    def get(self, path: str) -> str:
        response = requests.get(self._url + path, timeout=60)
        response.raise_for_status()
        return response.text

    def decide(self, verb: str, cids: list[str]) -> None:
        url = f"{self._url}inbox/{verb}"
        form = {"candidate": cids}
        requests.post(url, form, headers=self._headers, timeout=60).raise_for_status()


def run(_: Path | None) -> dict[str, float]:
    with TemporaryDirectory() as home:
        with Brain.init(home=home) as brain:
            _fill(brain, Path(home))
            waiting = brain.status().items
        command = [sys.executable, "-m", "cyberbrain", "ui", "--yes", "--json", "--no-browser"]
        env = os.environ | {"CYBERBRAIN_HOME": home}
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE) as server:
            try:
                return _measure(Visitor(json.loads(server.stdout.readline())["url"]), waiting)
            finally:
                server.terminate()


def _fill(brain: Brain, folder: Path) -> None:
    corpus = Corpus()

    def write(name: str, count: int) -> Path:
        file = folder / f"{name}.jsonl"
        file.write_text("\n".join(json.dumps(corpus.memory(n)) for n in range(count)), "utf-8")
        return file

    brain.import_(write("memories", _MEMORIES), approve=True)
    brain.import_([write(f"rules-{n}", _WAITING // _FILES) for n in range(_FILES)])


def _measure(visitor: Visitor, waiting: list[str]) -> dict[str, float]:
    first = _milliseconds(lambda: visitor.get("inbox"))
    pages = iter(range(2, 2 + _RUNS))

    def take(count: int) -> list[str]:
        return [waiting.pop() for _ in range(count)]

    figures = {
        "the first page, asked for at launch": first,
        "a page of the inbox": _median(lambda: visitor.get(f"inbox?page={next(pages)}")),
        "opening a candidate": _median(lambda: visitor.get(f"inbox/{take(1)[0]}")),
        "Decide all": _median(lambda: visitor.get(f"inbox/all?at={take(1)[0]}")),
        "a section": _median(lambda: visitor.get(f"inbox/all?by=section&at={take(1)[0]}")),
        "approving one": _median(lambda: visitor.decide("approve", take(1))),
        "rejecting one": _median(lambda: visitor.decide("reject", take(1))),
        "approving 50": _median(lambda: visitor.decide("approve", take(50))),
        "the history": _median(lambda: visitor.get("history")),
    }
    commit = re.findall(r"history/([0-9a-f]{40})", visitor.get("history"))[0]
    figures["a commit of 50"] = _median(lambda: visitor.get(f"history/{commit}"))
    return {f"{job}, ms": value for job, value in figures.items()}


def _median(job: Callable[[], object]) -> float:
    return median(_milliseconds(job) for _ in range(_RUNS))


def _milliseconds(job: Callable[[], object]) -> float:
    began = time.perf_counter()
    job()
    return 1000 * (time.perf_counter() - began)
