"""One dream, from reading the brain to its report."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import stamps
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.memory import MAX_SUMMARY_LENGTH, Memory
from cyberbrain.domain.origin import OTHER_HEADING, under
from cyberbrain.dream import clusters, disuse
from cyberbrain.dream.clusters import Cluster, holders
from cyberbrain.dream.failure_log import log_failure
from cyberbrain.dream.fusion import extract, fusion_of
from cyberbrain.dream.llm_review import Consultant
from cyberbrain.dream.pair_relations import Kinship
from cyberbrain.dream.report import DreamReport, Fusion
from cyberbrain.dream.schedule import note_outcome
from cyberbrain.dream.statements import Contents
from cyberbrain.errors import RefusedError
from cyberbrain.llm import Model
from cyberbrain.repository import Repository
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.proposals import submit_many
from cyberbrain.stores.lock import hold_lock

_Planned = list[tuple[Candidate, Fusion]]


def dream(repository: Repository, model: Model | None, *, dry_run: bool) -> DreamReport:
    """Fade, propose fusions and flag. A dry run asks the model too, but saves nothing.

    Dreams of one brain take turns on a machine. If the model fails, that is a warning, and the
    dream goes on without it.
    """
    if dry_run:
        return _Dream(repository, model, dry_run=True).run()
    folder = repository.local_folder
    with hold_lock(folder / "dream.lock"):
        try:
            report = _Dream(repository, model, dry_run=False).run()
        except Exception as error:
            log_failure(folder, error)
            note_outcome(folder, failed=True)
            raise
        note_outcome(folder, failed=False)
        return report


class _Dream:
    """No snapshot is open while the model is asked, as that would hold up every writer."""

    def __init__(self, repository: Repository, model: Model | None, *, dry_run: bool) -> None:
        self._repository = repository
        self._folder = repository.local_folder
        self._consultant = Consultant(model, self._folder)
        self._dry_run = dry_run

    def run(self) -> DreamReport:
        with self._repository.snapshot() as snapshot:
            commit, contents = snapshot.commit, Contents(snapshot.index, stamps.today())
        if not self._dry_run:
            disuse.hand_down_usage(contents, self._folder)
        kinships = [Kinship(statements) for statements in contents.by_scope()]
        for kinship in kinships:
            self._consultant.settle(kinship)
        flagged = sorted(pair for each in kinships for pair in clusters.contradictions(each))
        contested = {memory_id for pair in flagged for memory_id in pair.ids}
        with self._repository.snapshot() as snapshot:
            clusters = _open_clusters(snapshot, kinships, contested)
        planned = list(filter(None, map(self._plan, clusters)))
        self._close_consultation()
        fusions = [fusion for _, fusion in planned]
        if planned and not self._dry_run:
            commit, fusions = self._propose(planned)
        return DreamReport(
            commit=commit,
            dry_run=self._dry_run,
            candidates=fusions,
            faded=disuse.fade(contents, self._folder, dry_run=self._dry_run),
            contradictions=flagged,
            expired=[memory.id for memory in contents.expired],
        )

    def _plan(self, cluster: Cluster) -> tuple[Candidate, Fusion] | None:
        """None if the headings that qualify the statements leave no room for them."""
        members, texts = holders(cluster), [statement.text for statement in cluster]
        wording = self._consultant.reword(texts, extract(texts))
        headings = dict.fromkeys(statement.heading for statement in cluster)
        heading = OTHER_HEADING.join(headings) if all(headings) else ""
        wording = wording._replace(summary=under(heading, wording.summary))
        if len(wording.summary) > MAX_SUMMARY_LENGTH:
            return None
        candidate = fusion_of(members, wording)
        return candidate, Fusion(
            candidate=None,
            id=candidate.changes[0].id,
            status="planned",
            summary=wording.summary,
            members=[member.id for member in members],
            scope=members[0].scope,
            by_model=wording.by_model,
        )

    def _close_consultation(self) -> None:
        if failure := self._consultant.failure:
            self._repository.reporter.warn(f"{failure} This dream went on without the model.")
        if not self._dry_run:
            self._consultant.save()
            if failure:
                log_failure(self._folder, failure)

    def _propose(self, planned: _Planned) -> tuple[str, list[Fusion]]:
        proposals = submit_many(self._repository, [candidate for candidate, _ in planned])
        fusions = []
        for (_, fusion), proposal in zip(planned, proposals, strict=True):
            if proposal.changed:
                outcome = {key: getattr(proposal, key) for key in ("candidate", "status", "note")}
                fusions.append(replace(fusion, **outcome))
            elif proposal.status == "skipped":
                members = ", ".join(fusion.members)
                self._repository.reporter.warn(f"Did not fuse {members}: {proposal.note}")
        # What policy lets in lands first, so its commit is the one that a revert must name.
        landed = (proposal for proposal in proposals if proposal.status == "approved")
        return next(landed, proposals[0]).commit, fusions


def _open_clusters(
    snapshot: Snapshot, kinships: Sequence[Kinship], contested: set[str]
) -> list[Cluster]:
    """Those that no person has refused, and whose members no other change awaits or has touched."""
    inbox = Inbox(snapshot)
    inbox.read_ahead(inbox.pending)
    busy: set[str] = set()
    for cid in inbox.pending:
        with suppress(RefusedError):  # `review` reports a damaged candidate.
            busy.update(change.id for change in inbox.load(cid).changes if change.action != "add")

    def is_declined(members: Collection[Memory]) -> bool:
        changes = [Change.consolidate(member, "") for member in members]
        return bool(inbox.records.declined(Candidate(changes, "dream", proposed_by="")))

    def is_free(member: Memory) -> bool:
        return member.id not in busy and snapshot.index.blob(member.path) == member.version

    return [
        cluster
        for kinship in kinships
        for cluster in clusters.clusters(kinship, contested, is_declined)
        if all(map(is_free, holders(cluster)))
    ]
