"""Links a new statement of a fact to the memory that has its old value."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

from cyberbrain.catalog.index import Index
from cyberbrain.domain.candidate import FINGERPRINT_PREFIX, Candidate, Change
from cyberbrain.domain.identity import statement_hash
from cyberbrain.domain.memory import CUE_KEYS, Memory
from cyberbrain.recall.similar import Similar, closest_entries
from cyberbrain.review.applier import Applier
from cyberbrain.review.inbox import Inbox
from cyberbrain.text.changed_values import Revision, announces_a_change, only_match, with_new_value
from cyberbrain.text.sentences import split_statements

# What a new memory may have and still be no more than news of a value.
_PLAIN_FIELDS = {"summary", "kind", "tags", "agents", "projects", "folders", *CUE_KEYS}


def with_outdated(index: Index, candidate: Candidate, similar: list[Similar]) -> list[Similar]:
    """Put first, as conflicts, the memories for which an agent's new one announces a new value."""
    if candidate.source != "learned" or any(one.action != "add" for one in candidate.changes):
        return similar
    memory = candidate.changes[0].applied_to(None)
    outdated = [
        Similar(old.id, "conflict", old.summary, old.version)
        for old, revision in _revisions(index, memory, despite_denial=True)
        if revision.summary != old.summary
    ]
    ids = {other.id for other in outdated}
    return outdated + [other for other in similar if other.id not in ids]


def as_update(index: Index, applier: Applier, candidate: Candidate) -> Candidate | None:
    """Turn an agent's new memory into an update, if it announces a value of just one memory."""
    change = candidate.changes[0]
    if candidate.source != "learned" or change.action != "add":
        return None
    if not change.generated or not change.fields.keys() <= _PLAIN_FIELDS:
        return None
    memory = change.applied_to(None)
    found = list(_revisions(index, memory, despite_denial=False))
    chosen = only_match([revision for _, revision in found])
    # An earlier candidate of this commit may have changed another of the memory's statements.
    old = next((applier.current(old.id) for old, revision in found if revision is chosen), None)
    revision = with_new_value(old.summary, memory.summary) if old else None
    if not old or not revision or not _has_same_scope(old, memory):
        return None
    given = [key for key in CUE_KEYS if key in change.fields]
    cues = {key: getattr(old, key) + change.fields[key] for key in given}
    update = Change.update(old.id, {"summary": revision.summary, **cues}, old.version)
    return replace(candidate, changes=[update])


def waiting_additions(inbox: Inbox, updated: Memory) -> list[Candidate]:
    """Return agents' pending new memories whose very words an update now puts in `updated`."""
    texts = {updated.summary, *split_statements(updated.summary)}
    scopes = (updated, replace(updated, agents=[], projects=[], folders=[]))
    hashes = {statement_hash(replace(one, summary=text)) for one, text in product(scopes, texts)}
    prefixes = tuple(one[:FINGERPRINT_PREFIX] for one in hashes)
    waiting = inbox.load_readable(cid for cid in inbox.pending if cid.startswith(prefixes))
    return [
        one
        for one in waiting.values()
        if one.fingerprint in hashes
        and one.source == "learned"
        and one.changes[0].fields.keys() <= _PLAIN_FIELDS
    ]


def _revisions(
    index: Index, memory: Memory, *, despite_denial: bool
) -> Iterator[tuple[Memory, Revision]]:
    if not announces_a_change(memory.summary):
        return
    for entry in closest_entries(index, memory, frozenset()):
        revision = with_new_value(
            entry.memory.summary, memory.summary, despite_denial=despite_denial
        )
        if revision:
            yield entry.memory, revision


def _has_same_scope(a: Memory, b: Memory) -> bool:
    return statement_hash(a) == statement_hash(replace(b, summary=a.summary))
