"""Turns what the model offered for a memory into a candidate that only adds to it."""

from __future__ import annotations

from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.enrichment import ENRICHMENT_SOURCE
from cyberbrain.domain.memory import Memory
from cyberbrain.enrich.replies import Additions

_REASON = "Your model wrote these in `enrich`, so that the memory comes up when it is needed."


def new_values(memory: Memory, offered: Additions) -> Additions:
    """Return the triggers that the memory lacks, and the values for its empty fields."""
    known = {trigger.casefold() for trigger in memory.triggers}
    triggers = [one for one in offered.get("triggers", ()) if one.casefold() not in known]
    added = {key: values for key, values in offered.items() if not getattr(memory, key)}
    if triggers:
        added["triggers"] = triggers
    if memory.interrupt:  # They would hold up more calls than the person chose to.
        added.pop("commands", None)
        added.pop("paths", None)
    return added


def candidate_for(memory: Memory, added: Additions) -> Candidate:
    fields = {key: getattr(memory, key) + values for key, values in added.items()}
    return Candidate([Change.update(memory.id, fields, memory.version)], ENRICHMENT_SOURCE, _REASON)
