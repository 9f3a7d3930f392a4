"""What `enrich` did, or would do."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from cyberbrain.text.display import plural


@dataclass(frozen=True, kw_only=True)
class Enrichment:
    """A candidate that gives the memory `id` the values in `added`, by the name of their field.

    `status` is `pending`, or `approved` by policy.
    """

    candidate: str | None
    id: str
    status: str
    summary: str
    added: dict[str, list[str]]


@dataclass(frozen=True, kw_only=True)
class EnrichReport:
    """`calls` to the model cover the ids in `memories`. A dry run makes none of them.

    `waiting` memories were left out, as a change to them awaits review. The `unanswered` are asked
    about by the next run. `stopped` says why this one ended early; what it had by then is kept.
    """

    commit: str
    dry_run: bool
    languages: list[str]
    memories: list[str]
    calls: int
    waiting: list[str]
    candidates: list[Enrichment] = field(default_factory=list)
    unanswered: list[str] = field(default_factory=list)
    stopped: str = ""


def describe_enrichments(enrichments: list[Enrichment]) -> list[str]:
    """Return a sentence for those that await review, and one for those that policy let in."""
    lines = []
    for status, verb in (("pending", "Proposed"), ("approved", "Policy let in")):
        chosen = [each for each in enrichments if each.status == status]
        if chosen:
            fields = Counter(key for each in chosen for key in each.added)
            counts = ", ".join(f"{key} for {count:,}" for key, count in fields.most_common())
            lines.append(f"{verb} additions to {plural(len(chosen), 'memory')}: {counts}.")
    return lines
