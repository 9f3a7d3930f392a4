"""An import from end to end: read, compare with the brain, submit, count."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cyberbrain.domain.candidate import Change
from cyberbrain.importers.conflicts import find_conflicts
from cyberbrain.importers.llm_summaries import distil
from cyberbrain.importers.loader import Loader
from cyberbrain.importers.reconciler import Reconciler, SourcedCandidate
from cyberbrain.importers.report import ImportReport, Skipped, nothing_usable
from cyberbrain.repository import Repository
from cyberbrain.review.candidate_builder import named_fields
from cyberbrain.review.human_gate import Via, check_gate
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.proposal_result import Proposal
from cyberbrain.review.proposals import submit_many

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
) -> ImportReport:
    """Raise a candidate for each memory in these files and folders; with `via`, approve them.

    What cannot be used is in the report's `skipped`. If that is everything, this raises
    `InputError`, or `SecretError` where secrets were the only cause.
    """
    if via:
        with repository.snapshot() as snapshot:
            check_gate(snapshot.policy, via)
    scope = named_fields(None, {"projects": [project or ""]})["projects"]
    reader = Loader(scope[0] if scope else "", repository.reporter)
    batches = reader.read(Path(os.path.expanduser(path)) for path in paths)  # noqa: PTH111
    if model:
        batches = list(distil(repository, batches, model))
    with repository.snapshot() as snapshot:
        plan, commit, files = (
            Reconciler(snapshot, batches, again=again),
            snapshot.commit,
            len(batches),
        )
        if not via:
            plan.reuse_waiting(Inbox(snapshot))
    del batches  # The write needs the room.
    counts, skipped = Counter(known=plan.known), reader.skipped + plan.skipped
    held, notes, worded = [], {}, dict[str, Change]()
    for planned, approval in ((plan.ready, via), (plan.held, None)):
        candidates = [entry.candidate for entry in planned]
        results = submit_many(repository, candidates, again=again, via=approval)
        for entry, result in zip(planned, results, strict=True):
            commit = result.commit
            if result.status == "skipped":
                skipped.append(_skipped(entry, result))
                continue
            counts[_outcome(result)] += 1
            change = entry.candidate.changes[0]
            counts["updated"] += result.changed and change.action != "add"
            if result.changed and "summary" in change.fields:
                worded[result.id] = change
            if planned is plan.held and result.status == "pending":
                held.append(result.id)
            elif result.status == "pending" and result.note:
                notes[result.id] = result.note
    if skipped and not counts.total():
        raise nothing_usable(skipped)
    return ImportReport(
        commit=commit,
        files=files,
        held=held,
        orphaned=plan.orphaned,
        skipped=skipped,
        notes=notes,
        conflicts=find_conflicts(repository, worded),
        **counts,
    )


def _outcome(result: Proposal) -> str:
    if result.status == "pending":
        return "proposed" if result.changed else "waiting"
    return result.status


def _skipped(entry: SourcedCandidate, result: Proposal) -> Skipped:
    """A refusal for a secret is the only one that withholds the id."""
    reason = result.note
    if reason.startswith(f"The id {result.id} is taken"):  # Its advice is for `propose`.
        reason = f"the id {result.id} is taken by another memory; change or remove it in the file"
    return Skipped.at(entry.path, reason, entry.line, secret=not result.id)
