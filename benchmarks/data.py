"""Reads evaluation data, and makes throwaway brains of it."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from cyberbrain import Brain


def read_lines(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_bytes().splitlines() if line.strip()]


def without(memories: list[dict[str, Any]], *fields: str) -> list[dict[str, Any]]:
    return [{k: v for k, v in memory.items() if k not in fields} for memory in memories]


@contextmanager
def brain_with(memories: list[dict[str, Any]]) -> Iterator[Brain]:
    with TemporaryDirectory() as home, Brain.init(home=home) as brain:
        file = Path(home, "memories.jsonl")
        file.write_text("\n".join(map(json.dumps, memories)), "utf-8")
        brain.import_(file, approve=True)
        yield brain
