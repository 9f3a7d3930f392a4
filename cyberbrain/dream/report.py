"""What a dream did, or would do."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True, kw_only=True)
class Fusion:
    """One memory, `id`, in place of its `members`.

    `status` is `pending`, `approved` (by policy) or, in a dry run, `planned`. `note` says why a
    policy held it.
    """

    candidate: str | None
    id: str
    status: str
    summary: str
    members: list[str]
    scope: str
    by_model: bool
    note: str = ""


@dataclass(frozen=True, order=True)
class Contradiction:
    """Two active memories, and the statement of each that cannot hold beside the other's."""

    ids: list[str]
    statements: list[str]


@dataclass(frozen=True, kw_only=True)
class DreamReport:
    """`candidates` and `faded` are new with this dream. The flags stand until a person acts."""

    commit: str
    dry_run: bool
    candidates: list[Fusion]
    faded: list[str]
    contradictions: list[Contradiction]
    expired: list[str]
