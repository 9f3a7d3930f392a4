"""One dream, from reading the brain to its report."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import replace

from cyberbrain import log
from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import stamps
from cyberbrain.domain.candidate import Candidate, Change
from cyberbrain.domain.memory import MAX_SUMMARY_LENGTH, Memory
from cyberbrain.domain.origin import under
from cyberbrain.dream import disuse
from cyberbrain.dream.clusters import Cluster, find_clusters, holders
from cyberbrain.dream.contradictions import find_contradictions
from cyberbrain.dream.failure_log import log_failure
from cyberbrain.dream.fusion import (
    ORIGINALS_HEADING,
    FusedText,
    distinct_texts,
    fusion_of,
    join_statements,
)
from cyberbrain.dream.llm_review import LlmReviewer
from cyberbrain.dream.pair_relations import PairComparer
from cyberbrain.dream.report import DreamReport, Fusion, Restoration
from cyberbrain.dream.schedule import note_outcome
from cyberbrain.dream.statements import BrainContents
from cyberbrain.dream.unserved import Unserved, find_unserved
from cyberbrain.enrich.report import Enrichment
from cyberbrain.enrich.run import enrich_a_little
from cyberbrain.errors import RefusedError
from cyberbrain.llm import Model
from cyberbrain.repository import Repository
from cyberbrain.review.decision_lookup import DecisionLookup
from cyberbrain.review.inbox import Inbox
from cyberbrain.review.proposals import submit_many
from cyberbrain.stores.lock import hold_lock

_Planned = list[tuple[Candidate, Fusion]]


def dream(
    repository: Repository, model: Model | None, languages: Sequence[str], *, dry_run: bool
) -> DreamReport:
    """Fade, propose fusions, flag, and enrich a little.

    A dry run asks the model about fusions too, but saves nothing and does not enrich.

    Dreams of one brain take turns on a machine. If the model fails, that is a warning, and the
    dream goes on without it.
    """
    if dry_run:
        return _Dream(repository, model, languages, dry_run=True).run()
    folder = repository.local_folder
    with hold_lock(folder / "dream.lock"):
        try:
            report = _Dream(repository, model, languages, dry_run=False).run()
        except Exception as error:
            log_failure(folder, error)
            note_outcome(folder, failed=True)
            raise
        note_outcome(folder, failed=False)
        return report


class _Dream:
    """The steps of one dream. No snapshot is open while the model is asked: writers would wait."""

    def __init__(
        self,
        repository: Repository,
        model: Model | None,
        languages: Sequence[str],
        *,
        dry_run: bool,
    ) -> None:
        self._model = model
        self._languages = languages
        self._repository = repository
        self._folder = repository.local_folder
        self._reviewer = LlmReviewer(model, self._folder)
        self._dry_run = dry_run

    def run(self) -> DreamReport:
        with self._repository.snapshot() as snapshot:
            commit = snapshot.commit
            contents = BrainContents(snapshot.index, stamps.today())
            unserved = find_unserved(snapshot, contents)
        if not self._dry_run:
            disuse.inherit_usage(contents, self._folder)
        comparers = [PairComparer(statements) for statements in contents.by_scope()]
        for comparer in comparers:
            self._reviewer.judge_unclear_pairs(comparer)
        with self._repository.snapshot() as snapshot:
            flags = sorted(
                flag for each in comparers for flag in find_contradictions(snapshot, each)
            )
            excluded = {memory_id for flag in flags for memory_id in flag.ids}
            excluded.update(each.fusion.id for each in unserved)
            clusters = _open_clusters(snapshot, comparers, excluded)
            unserved = _not_declined(snapshot, unserved)
            # Only a person can tell whether a model's words keep the sense.
            may_reword = "dream" not in snapshot.policy.auto_approve
        planned = [self._plan(cluster, may_reword=may_reword) for cluster in clusters]
        self._finish_with_model()
        fusions = [fusion for _, fusion in planned]
        if planned and not self._dry_run:
            commit, fusions = self._propose(planned)
        return DreamReport(
            commit=commit,
            dry_run=self._dry_run,
            candidates=fusions,
            faded=disuse.fade(contents, self._folder, dry_run=self._dry_run),
            contradictions=flags,
            expired=[memory.id for memory in contents.expired],
            restorations=self._propose_restoring(unserved),
            enrichments=self._enrich(),
        )

    def _enrich(self) -> list[Enrichment]:
        if not self._model or self._dry_run or self._reviewer.failure:
            return []
        report, failure = enrich_a_little(self._repository, self._model, self._languages)
        if failure:
            self._repository.reporter.warn(f"{failure} This dream stopped enriching there.")
            log_failure(self._folder, failure)
        return report.candidates

    def _plan(self, cluster: Cluster, *, may_reword: bool) -> tuple[Candidate, Fusion]:
        members = holders(cluster)
        text = FusedText(join_statements(cluster))
        if may_reword:
            text = self._reworded(cluster) or text
        candidate = fusion_of(members, text)
        return candidate, Fusion(
            candidate=None,
            id=candidate.changes[0].id,
            status="planned",
            summary=text.summary,
            members=[member.id for member in members],
            scope=members[0].scope,
            by_model=text.by_model,
        )

    def _reworded(self, cluster: Cluster) -> FusedText | None:
        """Return the model's wording, with the originals in the body, if it is usable."""
        texts = distinct_texts(cluster)
        merged = self._reviewer.reword(texts)
        if not merged:
            return None
        summary = under(cluster[0].heading, merged)
        if len(summary) > MAX_SUMMARY_LENGTH:
            return None
        listed = "\n".join(f"- {text}" for text in texts)
        return FusedText(summary, f"{ORIGINALS_HEADING}\n\n{listed}", by_model=True)

    def _finish_with_model(self) -> None:
        failure = self._reviewer.failure
        if failure:
            self._repository.reporter.warn(f"{failure} This dream went on without the model.")
        if not self._dry_run:
            self._reviewer.save()
            if failure:
                log_failure(self._folder, failure)

    def _propose_restoring(self, unserved: list[Unserved]) -> list[Restoration]:
        restorations = [
            Restoration(candidate=None, id=original.id, summary=original.summary, fusion=fusion.id)
            for original, fusion in unserved
        ]
        if self._dry_run or not unserved:
            return restorations
        proposals = submit_many(self._repository, [each.candidate() for each in unserved])
        return [
            replace(restoration, candidate=proposal.candidate)
            for restoration, proposal in zip(restorations, proposals, strict=True)
            if proposal.status == "pending"
        ]

    def _propose(self, planned: _Planned) -> tuple[str, list[Fusion]]:
        proposals = submit_many(self._repository, [candidate for candidate, _ in planned])
        fusions = []
        for (_, fusion), proposal in zip(planned, proposals, strict=True):
            if proposal.changed:
                proposed = replace(
                    fusion, candidate=proposal.candidate, status=proposal.status, note=proposal.note
                )
                fusions.append(proposed)
            elif proposal.status == "skipped":
                members = ", ".join(fusion.members)
                self._repository.reporter.warn(f"Did not fuse {members}: {proposal.note}")
        # What policy lets in lands first, so its commit is the one that a revert must name.
        landed = (proposal for proposal in proposals if proposal.status == "approved")
        return next(landed, proposals[0]).commit, fusions


def _not_declined(snapshot: Snapshot, unserved: list[Unserved]) -> list[Unserved]:
    records = DecisionLookup(snapshot)
    return [each for each in unserved if not records.declined(each.candidate())]


def _open_clusters(
    snapshot: Snapshot, comparers: Sequence[PairComparer], excluded: set[str]
) -> list[Cluster]:
    """Return the clusters that were never declined, and that no other change has touched."""
    inbox = Inbox(snapshot)
    inbox.read_ahead(inbox.pending)
    busy: set[str] = set()
    for cid in inbox.pending:
        try:
            busy.update(change.id for change in inbox.load(cid).changes if change.action != "add")
        except RefusedError:
            log.debug(__name__, "skipped the damaged candidate %s", cid)

    def is_declined(members: Collection[Memory]) -> bool:
        changes = [Change.consolidate(member, "") for member in members]
        return bool(inbox.records.declined(Candidate(changes, "dream", proposed_by="")))

    def is_free(member: Memory) -> bool:
        return member.id not in busy and snapshot.index.blob(member.path) == member.version

    return [
        cluster
        for comparer in comparers
        for cluster in find_clusters(comparer, excluded, is_declined)
        if all(map(is_free, holders(cluster)))
    ]
