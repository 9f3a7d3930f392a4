"""What marks a candidate as one that `enrich` raised."""

from __future__ import annotations

from cyberbrain.domain.candidate import Candidate
from cyberbrain.domain.memory import CUE_KEYS

# Earlier releases refuse a candidate whose source they do not know, so it has none of its own.
ENRICHMENT_SOURCE = "dream"
ENRICHED_KEYS = (*CUE_KEYS, "needs", "provides")


def is_enrichment(candidate: Candidate) -> bool:
    """Whether it changes only when one memory comes up, and nothing of what that says."""
    change, *others = candidate.changes
    return (
        candidate.source == ENRICHMENT_SOURCE
        and not others
        and change.action == "update"
        and change.fields.keys() <= set(ENRICHED_KEYS)
    )
