"""Whole-process times on the embedded store, as multiples of a bare start of Python.

Needs POSIX, for each child's peak memory. SIZES=1000,10000 picks other brain sizes.
"""

from __future__ import annotations

import json
import os
import random
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory, TemporaryFile
from typing import Any

from benchmarks.mcp_latency import warm_call_ms
from cyberbrain.text.related import TABLE

_BASELINE = [sys.executable, "-c", "import click, sqlite3, json"]
_COMMAND = [str(Path(sys.executable).with_name("cyberbrain"))]
# A child's peak memory starts at its parent's, so a small parent has to do the measuring.
_PEAK = (
    "import resource, subprocess, sys;"
    "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True);"
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
)
_RUNS = 21


class Corpus:
    """Seeded text with the word frequencies of a language: a few common words, and many rare."""

    def __init__(self) -> None:
        self._chance = random.Random(1)
        terms = [line.partition("\t")[0] for line in TABLE.read_text("utf-8").splitlines()]
        self._chance.shuffle(terms)
        # Random text that has the word for a password in it would be refused as one.
        self._english = [term for term in terms if term.isascii() and "passw" not in term]
        self._english += (f"svc{n}" for n in range(20_000))
        self._chinese = [term for term in terms if not term.isascii()]
        self._ranks = list(accumulate(1 / (n + 10) for n in range(len(self._english))))

    def text(self, length: int, *, chinese: bool = False) -> str:
        words = self._chinese if chinese else self._english
        chosen = self._chance.choices(words, cum_weights=self._ranks[: len(words)], k=length)
        return ("" if chinese else " ").join(chosen)

    def memory(self, n: int) -> dict[str, Any]:
        """One in ten is in Chinese, one in five has a body, and one in three a trigger.

        One in twenty has a command, one in twenty an error, and one in twenty a path.
        """
        return {
            "summary": f"{self.text(14, chinese=n % 10 == 0)}.",
            "tags": self.text(2).split(),
            **({"triggers": [self.text(3)]} if n % 3 == 0 else {}),
            **({"body": self.text(80)} if n % 5 == 1 else {}),
            **({"commands": [f"tool{n // 200} run job{n}"]} if n % 20 == 2 else {}),
            **({"errors": [self.text(4)]} if n % 20 == 3 else {}),
            **({"paths": [f"src/part{n}/**/*.py"]} if n % 20 == 4 else {}),
        }


def run(_: Path | None) -> dict[str, float]:
    figures = {"baseline, ms": 1000 * median(_seconds(_BASELINE) for _ in range(_RUNS))}
    for size in map(int, os.environ.get("SIZES", "1000,10000,100000").split(",")):
        with TemporaryDirectory() as home:
            os.environ["CYBERBRAIN_HOME"] = home
            measured = _measure(Path(home), size)
            figures |= {f"{job}, {size:,}": value for job, value in measured.items()}
    return figures


def _measure(home: Path, size: int) -> dict[str, float]:
    corpus, file = Corpus(), home / "memories.jsonl"
    file.write_text("\n".join(json.dumps(corpus.memory(n)) for n in range(size)), "utf-8")
    _output("init")
    began = time.perf_counter()
    import_peak = _peak_megabytes("import", str(file), "--approve", "--yes")
    took = time.perf_counter() - began

    def event(name: str, session: str = "one", **fields: object) -> bytes:
        return json.dumps({"hook_event_name": name, "session_id": session, **fields}).encode()

    def prompt() -> bytes:
        return event("UserPromptSubmit", os.urandom(8).hex(), prompt=corpus.text(8))

    def tool_call(name: str, arguments: dict[str, str], **fields: object) -> bytes:
        """Return a call in a new conversation, whose prompt the hook has answered."""
        session = os.urandom(8).hex()
        opening = event("UserPromptSubmit", session, prompt="yes")
        subprocess.run([*_COMMAND, "hook", "claude-code"], input=opening, check=True)
        return event(name, session, tool_name="Bash", tool_input=arguments, **fields)

    def tool_hook(name: str, arguments: dict[str, str], **fields: object) -> float:
        call = partial(tool_call, name, arguments, **fields)
        return _multiple(lambda: ["hook", "claude-code"], stdin=call)

    def pending() -> str:
        return str(json.loads(_output("propose", corpus.text(14), "--json"))["candidate"])

    def approved_elsewhere() -> list[str]:
        elsewhere = {
            "CYBERBRAIN_HOME": str(home / "other"),
            "CYBERBRAIN_LOCATION": str(home / "brain.git"),
        }
        _output("teach", corpus.text(14), "--yes", **elsewhere)
        return ["catalog", corpus.text(8)]

    def without_index() -> list[str]:
        shutil.rmtree(home / "cache")
        return ["catalog", corpus.text(8)]

    return {
        "import --approve": took / median(_seconds(_BASELINE) for _ in range(_RUNS)),
        "import, peak MB": import_peak,
        "warm catalog": _multiple(lambda: ["catalog", corpus.text(8)]),
        "warm recall": _multiple(lambda: ["recall", corpus.text(8)]),
        "warm catalog in Chinese": _multiple(lambda: ["catalog", corpus.text(8, chinese=True)]),
        "warm hook": _multiple(lambda: ["hook", "codex"], stdin=prompt),
        "hook, a command that matches nothing": tool_hook(
            "PreToolUse", {"command": "git status && ls -la | head"}
        ),
        "hook, an edit that matches nothing": tool_hook("PreToolUse", {"file_path": "lib/a.py"}),
        "hook, a failure that matches nothing": tool_hook(
            "PostToolUseFailure", {"command": "make test"}, error="Exit code 2\nmake: boom"
        ),
        "hook, a command that matches": tool_hook("PreToolUse", {"command": "tool0 run job2"}),
        "warm recall, peak MB": _peak_megabytes("recall", corpus.text(8)),
        "catalog of 2,500 words": _multiple(lambda: ["catalog", corpus.text(2500)]),
        "recall of 2,500 words": _multiple(lambda: ["recall", corpus.text(2500)]),
        "warm MCP catalog, ms": warm_call_ms(
            dict(os.environ), [corpus.text(8) for _ in range(100)]
        ),
        "propose": _multiple(lambda: ["propose", corpus.text(14)]),
        "approve": _multiple(lambda: ["approve", pending(), "--yes"]),
        "catalog after another's approval": _multiple(approved_elsewhere),
        "catalog with no index": _multiple(without_index, runs=3),
    }


def _multiple(
    prepare: Callable[[], list[str]], *, stdin: Callable[[], bytes] = bytes, runs: int = _RUNS
) -> float:
    """Each run is paired with a baseline run, so that a busy moment slows both."""
    pairs = [(_seconds([*_COMMAND, *prepare()], stdin()), _seconds(_BASELINE)) for _ in range(runs)]
    return median(job / baseline for job, baseline in pairs)


def _seconds(command: list[str], stdin: bytes = b"") -> float:
    with TemporaryFile() as sink:
        began = time.perf_counter()
        subprocess.run(command, input=stdin, stdout=sink, stderr=sink, check=True)
        return time.perf_counter() - began


def _output(*arguments: str, **variables: str) -> bytes:
    command, env = [*_COMMAND, *arguments], os.environ | variables
    return subprocess.run(command, env=env, capture_output=True, check=True).stdout


def _peak_megabytes(*arguments: str) -> float:
    command = [sys.executable, "-S", "-c", _PEAK, *_COMMAND, *arguments]
    peak = int(subprocess.run(command, capture_output=True, check=True).stdout)
    return peak / (1e6 if sys.platform == "darwin" else 1e3)
