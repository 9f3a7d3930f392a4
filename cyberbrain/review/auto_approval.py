"""Whether the owner's auto-approve policy covers a candidate, and if not, why it is held."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import product
from typing import NamedTuple

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.enrichment import ENRICHED_KEYS, ENRICHMENT_SOURCE, is_enrichment
from cyberbrain.domain.identity import content_hash
from cyberbrain.domain.memory import AUTHORED_KEYS, Memory
from cyberbrain.recall.similar import Similar, relation_to
from cyberbrain.review.decision_lookup import DecisionLookup
from cyberbrain.review.history import decisions_of, versions_of


class Verdict(NamedTuple):
    """`policy` names the rule that approves it, and `held` says why none does.

    With no policy at all, both are empty.
    """

    policy: str = ""
    held: str = ""


def judge(
    snapshot: Snapshot, candidate: Candidate, similar: Sequence[Similar], revised: Collection[str]
) -> Verdict:
    """Decide whether the policy approves the candidate.

    `similar` is what it resembles, and `revised` the memories that its batch rewords or retires.
    """
    allowed = snapshot.policy.auto_approve
    if not allowed:
        return Verdict()
    rule = _rule_for(candidate)
    if not rule:
        return Verdict(held="no policy covers this kind of change")
    if rule not in allowed:
        return Verdict(held=f"the policy does not include `{rule}`")
    conflicts = [
        other.id for other in similar if _is_new_conflict(snapshot, candidate, other, revised)
    ]
    if conflicts:
        return Verdict(held=f"it conflicts with {', '.join(conflicts)}")
    if _was_turned_down(snapshot, candidate):
        return Verdict(held="it was turned down before, so raising it again needs a person")
    for change in candidate.changes:
        before = _memory_before(snapshot, change)
        objection = _reason_to_hold(snapshot, rule, before, change.applied_to(before))
        if objection:
            return Verdict(held=objection)
    return Verdict(policy=rule)


def _is_new_conflict(
    snapshot: Snapshot, candidate: Candidate, other: Similar, revised: Collection[str]
) -> bool:
    """Whether the candidate would bring about a conflict with `other` that lasts."""
    if other.relation != "conflict":
        return False
    if other.id in revised and "corrections" in snapshot.policy.auto_approve:
        stored = snapshot.index.get(other.id)
        if stored and not _reason_to_hold(snapshot, "corrections", stored, stored):
            return False
    before = _memory_before(snapshot, candidate.changes[0])
    if not before:
        return True
    # "The API listens on 80" and "The wiki API listens on 90" were let stand side by side.
    return relation_to(before, replace(before, summary=other.summary)) != "conflict"


def _memory_before(snapshot: Snapshot, change: Change) -> Memory | None:
    if change.action == "add":
        return None
    return snapshot.index.get(change.id)


def _rule_for(candidate: Candidate) -> str | None:
    actions = [change.action for change in candidate.changes]
    if candidate.source in ("learned", "document") and actions == ["add"]:
        return candidate.source
    if candidate.source == "learned" and actions in (["update"], ["retire"]):
        return "corrections"
    # What a person teaches their own brain is approved as it is proposed, and never judged here.
    if candidate.source == "taught" and actions in (["add"], ["update"]):
        return "shared"
    is_fusion = actions[0] == "add" and set(actions[1:]) == {"consolidate"}
    if candidate.source == "dream" and is_fusion:
        return "dream"
    if is_enrichment(candidate):
        return "enrich"
    return None


def _was_turned_down(snapshot: Snapshot, candidate: Candidate) -> bool:
    """Whether a person rejected or retired this statement, in this or a wider scope.

    Any agent can propose it again, narrow the scope, or put the sentence in another memory.
    """
    records = DecisionLookup(snapshot)
    change = candidate.changes[0]
    if records.declined(candidate):
        return True
    if len(candidate.changes) > 1 or change.action == "retire":
        return False
    memory = change.applied_to(_memory_before(snapshot, change))
    limits = [{tuple(names), ()} for names in (memory.agents, memory.projects, memory.folders)]
    for agents, projects, folders in product(*limits):
        scope = {"agents": agents, "projects": projects, "folders": folders}
        addition = Change.add({"summary": memory.summary, **scope})
        duplicates = snapshot.index.with_digest(content_hash(addition.applied_to(None)))
        if records.declined(Candidate([addition], candidate.source)):
            return True
        for duplicate in duplicates:
            if duplicate.status != "active" and not is_untouched_by_people(snapshot, duplicate):
                return True
    return False


def _reason_to_hold(snapshot: Snapshot, rule: str, before: Memory | None, after: Memory) -> str:
    """Say why this change needs a person although the rule covers it, or return ""."""
    if rule == "enrich" and not after.interrupt:
        return ""  # No word of what it says changes.
    if after.always or (before and before.always):
        return "an always-on memory needs a person"
    if after.interrupt or (before and before.interrupt):
        return "a memory that interrupts needs a person"
    # A fusion may list its originals in its body, and a later one may take it in.
    is_fusion = rule == "dream" and (before is None or before.source == "dream")
    if not is_fusion and not (after.is_fragment and (before is None or before.is_fragment)):
        return "a memory with a body needs a person"
    is_revision = rule in ("corrections", "shared")
    if is_revision and before and not is_untouched_by_people(snapshot, before):
        return f"a person approved or edited what {before.id} says, so changing it needs a person"
    return ""


def is_untouched_by_people(snapshot: Snapshot, memory: Memory) -> bool:
    """Whether policy made every change to it, and to any memories that were fused into it.

    To approve what `enrich` added is not to approve what the memory says, so that does not count.
    """
    commits = snapshot.store.history(snapshot.commit, memory.path)
    originals: set[str] = set()
    for age, records in enumerate(decisions_of(snapshot, commits)):
        about_it = [r for r in records if any(named == memory.id for _, named in r.changes)]
        approved_sources = {record.source for record in about_it if record.via != "policy"}
        if not about_it or approved_sources - {ENRICHMENT_SOURCE}:
            return False
        if approved_sources and not _only_enriched(snapshot, memory, age):
            return False
        for record in about_it:
            if ("add", memory.id) in record.changes:
                originals.update(named for done, named in record.changes if done == "consolidate")
    found = map(snapshot.index.get, originals)
    return bool(commits) and all(one and is_untouched_by_people(snapshot, one) for one in found)


def _only_enriched(snapshot: Snapshot, memory: Memory, age: int) -> bool:
    """Whether the change made `age` changes ago touched nothing but triggers, cues and steps."""
    versions = versions_of(snapshot, memory, age + 2)
    if len(versions) != age + 2:
        return False
    after, before = versions[age:]
    kept = {*AUTHORED_KEYS, "status"} - set(ENRICHED_KEYS)
    return all(getattr(before, key) == getattr(after, key) for key in kept)
