"""An import from end to end: read, compare with the brain, submit, count."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from cyberbrain.domain.candidate import Change
from cyberbrain.importers.conflicts import find_conflicts
from cyberbrain.importers.llm_summaries import distil
from cyberbrain.importers.loader import Loader
from cyberbrain.importers.reconciler import Reconciler, SourcedCandidate
from cyberbrain.importers.report import ImportReport, Skipped, nothing_usable
from cyberbrain.importers.superseded import find_superseded
from cyberbrain.repository import Repository
from cyberbrain.review.candidate_builder import named_fields
from cyberbrain.review.human_gate import Via, check_gate
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.review.proposals import submit_many
from cyberbrain.review.writer import write

if TYPE_CHECKING:
    from cyberbrain.llm import Model


def import_paths(
    repository: Repository,
    paths: Sequence[str | os.PathLike[str]],
    *,
    via: Via | None,
    again: bool,
    project: str | None,
    model: Model | None,
    reworded_only: bool = False,
) -> ImportReport:
    """Raise a candidate for each memory in these files and folders; with `via`, approve them.

    What cannot be used is in the report's `skipped`. If that is everything, this raises
    `InputError`, or `SecretError` where secrets were the only cause.
    """
    if via:
        with repository.snapshot() as snapshot:
            check_gate(snapshot.policy, via)
    scope = named_fields(None, {"projects": [project or ""]})["projects"]
    loader = Loader(scope[0] if scope else "", repository.reporter)
    batches = loader.read(Path(os.path.expanduser(path)) for path in paths)  # noqa: PTH111
    if model:
        batches = list(distil(repository, batches, model))
    with repository.snapshot() as snapshot:
        plan = Reconciler(snapshot, batches, again=again, reworded_only=reworded_only)
        inbox = Inbox(snapshot)
        raised = [entry.candidate for entry in (*plan.ready, *plan.held)]
        superseded = find_superseded(snapshot, inbox, batches, raised, adds=not reworded_only)
        if not via:
            plan.reuse_waiting(inbox, superseded)
        tally = _Tally(snapshot.commit, Counter(known=plan.known), loader.skipped + plan.skipped)
    files = len(batches)
    del batches  # The write needs the room.
    for entries, approval in ((plan.ready, via), (plan.held, None)):
        candidates = [entry.candidate for entry in entries]
        results = submit_many(repository, candidates, again=again, via=approval)
        for entry, result in zip(entries, results, strict=True):
            tally.add(entry, result, is_held=entries is plan.held)
    if tally.skipped and not tally.counts.total():
        raise nothing_usable(tally.skipped)
    if superseded:
        write(repository, lambda builder: Inbox(builder.snapshot).withdraw(builder, superseded))
    return ImportReport(
        commit=tally.commit,
        files=files,
        withdrawn=len(superseded),
        held=tally.held,
        orphaned=plan.orphaned,
        skipped=tally.skipped,
        notes=tally.notes,
        conflicts=find_conflicts(repository, tally.worded),
        ignored_keys=loader.ignored_keys,
        **tally.counts,
    )


@dataclass
class _Tally:
    """What became of the candidates so far. `worded` are the changes that set a summary."""

    commit: str
    counts: Counter[str]
    skipped: list[Skipped]
    held: list[str] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    worded: dict[str, Change] = field(default_factory=dict)

    def add(self, entry: SourcedCandidate, result: Proposal, *, is_held: bool) -> None:
        self.commit = result.commit
        if result.status == "skipped":
            self.skipped.append(_skipped(entry, result))
            return
        self.counts[_outcome(result)] += 1
        change = entry.candidate.changes[0]
        if result.changed and change.action != "add":
            self.counts["updated"] += 1
        if result.changed and "summary" in change.fields:
            self.worded[result.id] = change
        if result.status == "pending" and is_held:
            self.held.append(result.id)
        elif result.status == "pending" and result.note:
            self.notes[result.id] = result.note


def _outcome(result: Proposal) -> str:
    if result.status != "pending":
        return result.status
    if result.changed:
        return "proposed"
    return "waiting"


def _skipped(entry: SourcedCandidate, result: Proposal) -> Skipped:
    is_secret = not result.id  # No other refusal withholds the id.
    reason = result.note
    if entry.is_id_taken and not is_secret:  # The refusal's own advice is for `propose`.
        reason = f"the id {result.id} is taken by another memory; change or remove it in the file"
    return Skipped.at(entry.path, reason, entry.line, secret=is_secret)
