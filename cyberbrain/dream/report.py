"""What a dream did or would do, and what became of a flag."""

from __future__ import annotations

from dataclasses import dataclass, field

from cyberbrain.enrich.report import Enrichment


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


@dataclass(frozen=True, kw_only=True)
class Restoration:
    """A candidate to serve the memory `id` again, as its `fusion` does not say it.

    `candidate` is None in a dry run.
    """

    candidate: str | None
    id: str
    summary: str
    fusion: str


@dataclass(frozen=True, order=True)
class Contradiction:
    """Two active memories, and the statement of each that seems to contradict the other's."""

    ids: list[str]
    statements: list[str]


@dataclass(frozen=True)
class Flags:
    """What needs a person at a commit. `expired` has ids."""

    commit: str
    contradictions: list[Contradiction]
    expired: list[str]


@dataclass(frozen=True)
class Dismissal:
    """The memories whose flag is dismissed. `changed` is false if it had been dismissed before."""

    commit: str
    ids: list[str]
    changed: bool


@dataclass(frozen=True, kw_only=True)
class DreamReport:
    """`candidates` and `faded` are new with this dream. The flags stand until a person acts."""

    commit: str
    dry_run: bool
    candidates: list[Fusion]
    faded: list[str]
    contradictions: list[Contradiction]
    expired: list[str]
    restorations: list[Restoration] = field(default_factory=list)
    enrichments: list[Enrichment] = field(default_factory=list)
