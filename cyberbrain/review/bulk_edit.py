"""Makes the same change to many memories, in one commit or not at all."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.fields import clean_fields, clean_prose
from cyberbrain.domain.memory import DEFAULTS, Fields, Memory
from cyberbrain.errors import ConflictError, InputError, NextStep
from cyberbrain.repository import Repository
from cyberbrain.review.applier import Applier
from cyberbrain.review.candidate_builder import named_fields
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.review.commit_records import ApprovalRecorder
from cyberbrain.review.decision_lookup import DecisionLookup
from cyberbrain.review.decisions import Decided, commit_approvals
from cyberbrain.review.human_gate import Via, check_gate
from cyberbrain.review.proposal_result import refuse_if_fused
from cyberbrain.review.proposals import check_text
from cyberbrain.review.writer import write
from cyberbrain.text.display import one_line, shorten
from cyberbrain.text.terms import fold

ListItems = Mapping[str, str | Sequence[str]]


@dataclass(frozen=True)
class BulkEdit:
    """`fields` are set. `add` and `remove` give items of lists such as `tags`, by field."""

    fields: Fields
    add: Fields
    remove: Fields

    @classmethod
    def checked(
        cls, fields: Mapping[str, object], add: ListItems, remove: ListItems, status: str | None
    ) -> BulkEdit:
        """Build an edit from a caller's values. Raises `InputError`."""
        named = named_fields(None, fields)
        if "id" in named:
            raise InputError("A memory's id cannot be changed.")
        if status not in (None, "active", "retired"):
            raise InputError("`status` must be active or retired.")
        if status:
            named["status"] = status
        edit = cls(clean_fields(named), _list_items(add), _list_items(remove))
        if not (edit.fields or any(edit.add.values()) or any(edit.remove.values())):
            raise InputError("The edit names no change. Give a field, or items to add or remove.")
        return edit

    def change_to(self, memory: Memory) -> Change | None:
        """Return the change that this makes to a memory, or None if it is so already."""
        values = dict(self.fields)
        for key in (*self.add, *self.remove):
            items = values.get(key, getattr(memory, key))
            unwanted = set(map(fold, self.remove.get(key, ())))
            kept = [item for item in items if fold(item) not in unwanted]
            values[key] = kept + self.add.get(key, [])
        values = clean_fields(values)
        changed = {key: value for key, value in values.items() if value != getattr(memory, key)}
        if changed == {"status": "retired"}:
            return Change.retire(memory.id, memory.version)
        if changed:
            return Change.update(memory.id, changed, memory.version)
        return None


def edit_many(
    repository: Repository, ids: Sequence[str], edit: BulkEdit, via: Via, reason: str
) -> Decided:
    """Edit each memory. One named as `ID@VERSION` must still be at that version."""
    reason = clean_prose("reason", reason)

    def attempt(builder: CommitBuilder) -> Decided:
        snapshot = builder.snapshot
        check_gate(snapshot.policy, via)
        versions = {}
        for named in ids:
            memory_id, _, version = named.partition("@")
            versions[snapshot.require(memory_id).id] = version
        candidates = []
        for memory in snapshot.with_bodies([snapshot.require(name) for name in versions]):
            change = edit.change_to(memory)
            if change:
                _refuse_if_changed(memory, versions[memory.id])
                refuse_if_fused(snapshot.index, memory, change)
                candidates.append(Candidate([change], "taught", reason))
        decisions = DecisionLookup(snapshot)
        applier = Applier(builder)
        applier.read_ahead(candidates)
        approval = ApprovalRecorder(builder, decisions, repository)
        recorded = []
        for candidate in candidates:
            check_text(candidate)
            # The same change to the same version may have been made and undone before.
            candidate = replace(candidate, attempt=decisions.next_attempt(candidate.hash))
            approval.approve(candidate, applier.apply(candidate), via, in_batch=True)
            recorded.append(candidate.id)
        return commit_approvals(builder, approval, recorded)

    return write(repository, attempt)


def _list_items(given: ListItems) -> Fields:
    named = named_fields(None, given)
    for key in named:
        if not isinstance(DEFAULTS[key], list):
            raise InputError(f"`{key}` is not a list, so set it instead.")
    return clean_fields(named)


def _refuse_if_changed(memory: Memory, version: str) -> None:
    if not memory.version.startswith(version):
        sentence = shorten(one_line(memory.summary), 80)
        raise ConflictError(
            f"“{sentence}” ({memory.id}) has changed meanwhile, so nothing was written.",
            NextStep("read_version"),
        )
