"""Whether the owner's auto-approve policy covers a candidate, and if not, why it is held."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.model.candidate import Candidate
from cyberbrain.model.memory import Memory
from cyberbrain.recall.similar import Similar
from cyberbrain.review.history import decisions_of


class Verdict(NamedTuple):
    """`policy` names the rule that lets it in. With no policy at all, both are empty."""

    policy: str = ""
    held: str = ""


def judge(snapshot: Snapshot, candidate: Candidate, similar: Sequence[Similar]) -> Verdict:
    if not (allowed := snapshot.policy.auto_approve):
        return Verdict()
    if not (rule := _rule_for(candidate)):
        return Verdict(held="no policy covers this kind of change")
    if rule not in allowed:
        return Verdict(held=f"the policy does not include `{rule}`")
    if rivals := [other.id for other in similar if other.relation == "conflict"]:
        return Verdict(held=f"it conflicts with {', '.join(rivals)}")
    for change in candidate.changes:
        before = None if change.action == "add" else snapshot.index.get(change.id)
        if objection := _objection(snapshot, rule, before, change.applied_to(before)):
            return Verdict(held=objection)
    return Verdict(policy=rule)


def _rule_for(candidate: Candidate) -> str | None:
    actions = [change.action for change in candidate.changes]
    if candidate.source in ("learned", "document") and actions == ["add"]:
        return candidate.source
    if candidate.source == "learned" and actions in (["update"], ["retire"]):
        return "corrections"
    is_fusion = actions[0] == "add" and set(actions[1:]) == {"consolidate"}
    return "dream" if candidate.source == "dream" and is_fusion else None


def _objection(snapshot: Snapshot, rule: str, before: Memory | None, after: Memory) -> str:
    if after.always or (before and before.always):
        return "an always-on memory needs a person"
    is_the_fusion = rule == "dream" and before is None
    if not is_the_fusion and not (after.is_fragment and (before is None or before.is_fragment)):
        return "a memory with a body needs a person"
    if rule == "corrections" and before and not _was_let_in_by_policy(snapshot, before):
        return f"a person approved or edited {before.id}, so changing it needs a person"
    return ""


def _was_let_in_by_policy(snapshot: Snapshot, memory: Memory) -> bool:
    last = snapshot.store.history(snapshot.commit, memory.path, limit=1)
    about_it = [
        record
        for record in (decisions_of(snapshot, last)[0] if last else [])
        if any(memory_id == memory.id for _, memory_id in record.changes)
    ]
    return bool(about_it) and all(record.via == "policy" for record in about_it)
