"""How well `scan` finds corrections, how fast it reads, and in how much memory."""

from __future__ import annotations

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from itertools import cycle, islice
from pathlib import Path

from cyberbrain.corrections import states_a_rule
from cyberbrain.text.typed_words import own_words
from cyberbrain.transcripts import scan

_MEGABYTES = 300
# A typed message is followed by this many tool calls, each with its output.
_CALLS = 8
_OUTPUT = 'def handle(request):\n    """Never call this twice."""\n    return {"ok": True}\n' * 30


def run(data: Path) -> dict[str, float]:
    """Quality on `corrections.jsonl`, then speed and memory on a large transcript made of it."""
    lines = (data / "corrections.jsonl").read_text(encoding="utf-8").split("\n")
    rows = [json.loads(line) for line in lines if line.strip()]
    with tempfile.TemporaryDirectory() as folder:
        return {
            **_quality(rows, Path(folder), answered=True),
            **_quality(rows, Path(folder), answered=False),
            **_hook_rates(data),
            **_speed(_everyday_mix(rows), Path(folder, "large.jsonl")),
        }


def _quality(rows: list[dict[str, str]], folder: Path, *, answered: bool) -> dict[str, float]:
    before = [_record("assistant", "answer", "Done.")] if answered else []
    paths = [
        _write(folder / f"{n}.jsonl", [*before, _record("user", str(n), row["text"])])
        for n, row in enumerate(rows)
    ]
    found = {int(key): s.lasting for s in scan(None, paths).signals for key in s.message_ids}
    wanted = {n: row["label"] == "lasting" for n, row in enumerate(rows) if row["label"] != "none"}
    hits = found.keys() & wanted.keys()
    suffix = "" if answered else "_with_no_answer_before"
    return {
        f"precision{suffix}": len(hits) / len(found),
        f"recall{suffix}": len(hits) / len(wanted),
        f"lasting_told_right{suffix}": sum(found[n] == wanted[n] for n in hits) / len(hits),
    }


def _hook_rates(data: Path) -> dict[str, float]:
    """The share of real prompts for which the hook asks the agent to propose a rule."""
    rates = {}
    for name in ("real-work", "real-work-zh"):
        lines = (data / name / "prompts.jsonl").read_text(encoding="utf-8").split("\n")
        prompts = [json.loads(line)["prompt"] for line in lines if line.strip()]
        fired = sum(states_a_rule(own_words(prompt)) for prompt in prompts)
        rates[f"hook_fires_on_{name}"] = fired / len(prompts)
    return rates


def _everyday_mix(rows: list[dict[str, str]]) -> list[str]:
    """One message in nine is a correction, as in real transcripts."""
    others = cycle(row["text"] for row in rows if row["label"] == "none")
    corrections = (row["text"] for row in rows if row["label"] != "none")
    return [text for correction in corrections for text in (*islice(others, 8), correction)]


def _speed(texts: list[str], path: Path) -> dict[str, float]:
    """In a process of its own, so that the peak is that of the scan."""
    _write(path, _long_session(texts))
    command = [sys.executable, __file__, "--measure", str(path)]
    figures: dict[str, float] = json.loads(subprocess.check_output(command))
    return figures


def _measure(path: Path) -> dict[str, float]:
    start = time.perf_counter()
    scan(None, [path])
    seconds = time.perf_counter() - start
    return {
        "mb_per_second": path.stat().st_size / 1e6 / seconds,
        "peak_memory_mb": _peak_bytes() / 1e6,
    }


def _peak_bytes() -> int:
    if sys.platform == "linux":  # Where `ru_maxrss` includes the peak of the parent process.
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


def _long_session(texts: list[str]) -> Iterator[str]:
    call = _record("assistant", "call", [{"type": "tool_use", "input": {"file_path": "app.py"}}])
    output = _record("user", "output", [{"type": "tool_result", "content": _OUTPUT}])
    work = (call + output) * _CALLS
    # The number makes each message new, so that no verdict comes from a cache.
    for number, text in zip(range(_MEGABYTES * 10**6 // len(work)), cycle(texts)):
        yield _record("user", str(number), f"{text} ({number})") + work


def _record(role: str, key: str, content: object) -> str:
    about = {"uuid": key, "sessionId": "s", "timestamp": "2026-08-01T10:00:00.000Z", "cwd": "/p"}
    return json.dumps({"type": role, **about, "message": {"role": role, "content": content}}) + "\n"


def _write(path: Path, lines: Iterable[str]) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(lines)
    return path


if __name__ == "__main__":
    measure = _measure if sys.argv[1] == "--measure" else run
    print(json.dumps(measure(Path(sys.argv[-1])), indent=2))
