"""The output schemas of the tools.

Agents pay for a schema in every conversation, so these name only the keys that a caller needs to
go on. A result has the other keys of the command's `--json` too.
"""

from __future__ import annotations

from typing import TypedDict


class BriefMemory(TypedDict):
    id: str
    summary: str


class Found(TypedDict):
    commit: str
    items: list[BriefMemory]


class WholeMemory(BriefMemory):
    body: str


class Read(TypedDict):
    commit: str
    items: list[WholeMemory]


class Planned(TypedDict):
    steps: list[BriefMemory]
    cost: float
    missing: list[str]


class Proposed(TypedDict):
    id: str
    status: str
    tags_in_use: list[str]
