"""Round trips and times of the remote stores, through a proxy on loopback that delays them.

Needs OpenSSH and OpenSSL. DELAYS=150,300 picks other round-trip times, in milliseconds.
"""

from __future__ import annotations

import os
import time
from collections.abc import Callable
from itertools import count
from pathlib import Path

from tests.support.distant_brain import STORES, DistantBrain, distant_brain

_MEMORY = "Granting roles on staging needs the qa-admin account."
_PROMPT = "grant a role on staging"
# Long enough that connections which are started together are open together.
_COUNTING_DELAY = 0.15
_numbers = count()


def run(_: Path | None) -> dict[str, float]:
    delays = [int(text) for text in os.environ.get("DELAYS", "150,300,400").split(",")]
    figures = {}
    for store in STORES:
        with distant_brain(store) as brain:
            brain.near("teach", _MEMORY, "--trigger", _PROMPT, "--yes")
            brain.far("init", brain.location, "--assume-private")
            brain.far("doctor")
            measured = _round_trips(brain)
            for delay in delays:
                brain.proxy.delay = delay / 1000
                measured |= {f"{job}, at {delay} ms": n for job, n in _times(brain).items()}
        figures |= {f"{store}: {job}": value for job, value in measured.items()}
    return figures


def _round_trips(brain: DistantBrain) -> dict[str, float]:
    def trips(command: Callable[[], object]) -> int:
        with brain.proxy.counting() as traffic:
            command()
        return traffic.trips

    brain.proxy.delay = _COUNTING_DELAY
    brain.far("config", "hook-timeout", 30)
    figures = {"warm hook, trips": trips(lambda: brain.hook(_PROMPT))}
    _commit_elsewhere(brain)
    figures["hook after a commit elsewhere, trips"] = trips(lambda: brain.hook(_PROMPT))
    candidate = brain.near.json("propose", "Logs are in UTC.")["candidate"]
    figures["approve, trips"] = trips(lambda: brain.far("approve", candidate, "--yes"))
    brain.far("config", "hook-timeout", 3)
    return figures


def _times(brain: DistantBrain) -> dict[str, float]:
    """A prompt that is not served is followed by another as soon as the refresh has ended."""

    def until_served() -> tuple[float, float]:
        began = time.perf_counter()
        for prompts in range(1, 4):
            if _MEMORY in brain.hook(_PROMPT):
                return prompts, time.perf_counter() - began
            brain.wait_for_refresh()
        return float("inf"), float("inf")

    warm_prompts, warm_seconds = until_served()
    _commit_elsewhere(brain)
    prompts, seconds = until_served()
    return {
        "warm, prompts until served": warm_prompts,
        "warm, seconds until served": warm_seconds,
        "after a commit elsewhere, prompts until served": prompts,
        "after a commit elsewhere, seconds until served": seconds,
    }


def _commit_elsewhere(brain: DistantBrain) -> None:
    number = next(_numbers)
    brain.near("teach", f"Service s{number} has port {number}.", "--yes")
