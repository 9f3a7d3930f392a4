"""Times warm `catalog` calls: the official client, over pipes, to a real server process."""

from __future__ import annotations

import asyncio
import statistics
import sys
import time

from mcp import Client, StdioServerParameters


def warm_call_ms(env: dict[str, str], tasks: list[str]) -> float:
    """The median round trip, with one call a task, on the brain that `env` selects."""
    return statistics.median(asyncio.run(_round_trips(env, tasks))) * 1000


async def _round_trips(env: dict[str, str], tasks: list[str]) -> list[float]:
    server = StdioServerParameters(
        command=sys.executable, args=["-m", "cyberbrain", "mcp"], env=env
    )
    seconds = []
    async with Client(server) as client:
        for task in [tasks[0], *tasks]:  # The first call pays for imports, and any indexing.
            started = time.perf_counter()
            result = await client.call_tool("catalog", {"task": task})
            seconds.append(time.perf_counter() - started)
            if result.is_error:
                raise RuntimeError(f"catalog failed: {result.content}")
    return seconds[1:]
