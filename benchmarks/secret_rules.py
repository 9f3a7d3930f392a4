"""How many secrets the gate refuses, how much harmless text, and how fast."""

from __future__ import annotations

import json
import os
import random
import re
import statistics
import string
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from cyberbrain.secrets import find_secrets

_ALNUM = string.ascii_letters + string.digits
_ALPHABETS = {
    "alnum": _ALNUM,
    "upper": string.ascii_uppercase + "234567",
    "lower": string.ascii_lowercase,
    "hex": "0123456789abcdef",
    "digits": string.digits,
    "b64url": _ALNUM + "-_",
    "b64": _ALNUM + "+/",
}
_FILLS = 20
_MEMORY_FILE = """---
id: grant-roles-on-staging-3fa9c1
summary: "Granting roles on staging needs the qa-admin account; others silently fail."
kind: fact
tags: [staging, permissions]
created: 2026-03-14T09:26:53Z
base: 9fceb02d0ae598e95dc970b74767f19372d61af8
---
Open the console, choose Roles, then Grant.
"""
# Each is repeated to fill the text, and keeps one family of rules busy without satisfying it.
_AWKWARD = (
    *("a", " ", "\n", "aB3", "sk-", "-eyJ", "eyJaaaaaaaaa.", "\\", "\\u0041", "\u200b", "："),
    *("password ", "password=", 'password: "', "key is a1 ", "密码是", "token:\n", "is the key "),
    *("login a1/", "://a:", "curl -u ", "mysql ", "echo ", "|", "password|\n-|-\n", "a,password\n"),
    *("-----BEGIN PRIVATE KEY-----\n", "password=Xk29!fjq8 ", "mnemonic is abc "),
    *(f"password{'1' * 40} of a1b2c3 ", f"BEGIN PRIVATE KEY{' Aa: b' * 60}"),
)
_FIRST_SCAN = """
import re, sys, time, typing, cyberbrain.errors
start = time.perf_counter()
from cyberbrain.secrets import find_secrets
find_secrets(sys.argv[1])
print(time.perf_counter() - start)
"""


def run(data: Path) -> dict[str, float]:
    """Shares of `secrets.jsonl` refused, false alarms on the retrieval sets, and timings."""
    return _quality(data) | _speed()


def fill(template: str, rng: random.Random) -> str:
    """Put fresh random text in place of `{password}` and of placeholders such as `{hex:32}`."""

    def generate(match: re.Match[str]) -> str:
        if match[1]:
            return "".join(rng.choices(_ALPHABETS[match[1]], k=int(match[2])))
        chars = rng.choices(_ALNUM, k=rng.randint(7, 11))
        chars += map(rng.choice, (string.ascii_letters, string.digits, "!@#$%^&*"))
        rng.shuffle(chars)
        return "".join(chars)

    return re.sub(rf"\{{({'|'.join(_ALPHABETS)}):(\d+)\}}|\{{password\}}", generate, template)


def _quality(data: Path) -> dict[str, float]:
    rng = random.Random(0)
    refused: dict[bool, list[bool]] = {True: [], False: []}
    for line in _lines(data / "secrets.jsonl"):
        case = json.loads(line)
        texts = (fill(case["template"], rng) for _ in range(_FILLS))
        refused[case["secret"]] += (bool(find_secrets(text)) for text in texts)
    memories = (line for path in data.glob("retrieval/*/memories.jsonl") for line in _lines(path))
    return {
        "secrets_refused": statistics.fmean(refused[True]),
        "look_alikes_refused": statistics.fmean(refused[False]),
        "memories_refused": sum(bool(find_secrets(line)) for line in memories),
    }


def _speed() -> dict[str, float]:
    # A quadratic rule would already be the slowest at 50 kB, so only that one is run in full.
    slowest = max(_AWKWARD, key=lambda unit: _seconds(_repeated(unit, 50_000)))
    quarter, whole = (_seconds(_repeated(slowest, size)) for size in (250_000, 1_000_000))
    return {
        "first_scan_ms": _first_scan_seconds() * 1e3,
        "memory_file_us": statistics.median(_seconds(_MEMORY_FILE) for _ in range(2000)) * 1e6,
        "awkward_megabyte_s": whole,
        # 4 is linear, and 16 quadratic.
        "awkward_growth_for_4x": whole / quarter,
    }


def _first_scan_seconds() -> float:
    """Import and first scan in a new process, with bytecode cached as it is once installed."""
    with tempfile.TemporaryDirectory() as cache:
        env = os.environ | {"PYTHONDONTWRITEBYTECODE": "", "PYTHONPYCACHEPREFIX": cache}
        command = [sys.executable, "-c", _FIRST_SCAN, _MEMORY_FILE]
        return statistics.median(float(subprocess.check_output(command, env=env)) for _ in range(7))


def _seconds(text: str) -> float:
    start = time.perf_counter()
    find_secrets(text)
    return time.perf_counter() - start


def _repeated(unit: str, size: int) -> str:
    return unit * (size // len(unit.encode()))


def _lines(path: Path) -> list[str]:
    return [line for line in path.read_text(encoding="utf-8").split("\n") if line.strip()]


if __name__ == "__main__":
    print(json.dumps(run(Path(sys.argv[1])), indent=2))
