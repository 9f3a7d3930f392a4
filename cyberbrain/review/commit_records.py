"""Writes the decision records of one commit, and names that commit."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from cyberbrain.domain.candidate import Action, Candidate
from cyberbrain.domain.decision import Decision
from cyberbrain.domain.identity import digest
from cyberbrain.recall.usage import Usage
from cyberbrain.repository import Repository
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.review.decision_lookup import DecisionLookup
from cyberbrain.text.display import plural

# Each action that was applied, with the id of its memory.
_Done = list[tuple[Action, str]]


def record_of(candidate: Candidate, decision: str, via: str, reason: str = "") -> Decision:
    """Make a record that says who proposed the candidate, and holds none of its text."""
    return Decision(
        candidate=candidate.id,
        decision=decision,
        via=via,
        reason=reason,
        source=candidate.source,
        proposed_by=candidate.proposed_by,
        agent=candidate.agent,
        project=candidate.project,
        proposed_at=candidate.proposed_at,
    )


class ApprovalRecorder:
    """Collects the approvals of one commit, and writes their records.

    Candidates that came together and never went through the inbox share one record.
    """

    def __init__(
        self, builder: CommitBuilder, records: DecisionLookup, repository: Repository
    ) -> None:
        self._usage = Usage(repository.local_folder)
        self._builder = builder
        self._records = records
        self._batches = defaultdict[tuple[str, ...], list[tuple[Candidate, _Done]]](list)
        self.done: _Done = []

    @property
    def has_changes(self) -> bool:
        return bool(self.done)

    def approve(
        self,
        candidate: Candidate,
        done: _Done,
        via: str,
        *,
        policy: str = "",
        in_batch: bool = False,
    ) -> None:
        self.done += done
        shares_record = in_batch and len(done) == 1
        own_record = "" if shares_record else candidate.id
        key = (via, policy, candidate.source, candidate.reason, own_record)
        self._batches[key].append((candidate, done))

    def commit(self) -> tuple[str, dict[str, str]]:
        """Commit. Returns its SHA, and for each memory in a batch the id of the shared record."""
        covered: dict[str, str] = {}
        for (via, policy, _, reason, _), batch in self._batches.items():
            record = replace(
                record_of(batch[0][0], "approved", via, reason),
                policy=policy,
                changes=[change for _, done in batch for change in done],
                fingerprints=[candidate.fingerprint for candidate, _ in batch],
            )
            if len(batch) > 1:
                batch_hash = digest(sorted(candidate.hash for candidate, _ in batch), 20)
                cid = f"{batch_hash}-{self._records.next_attempt(batch_hash)}"
                covered.update((done[0][1], cid) for _, done in batch)
                record = replace(record, candidate=cid)
            self._builder.put_record(record)
        self._builder.subject = commit_subject(self.done)
        commit = self._builder.commit_to_main()
        for batch in self._batches.values():
            for _, done in batch:
                originals = [memory_id for action, memory_id in done if action == "consolidate"]
                if originals:
                    fusion_id = done[0][1]
                    self._usage.inherit(fusion_id, originals)
        return commit, covered


def commit_subject(done: Sequence[tuple[str, str]]) -> str:
    """Describe the changes by ids only, so that no memory's text enters a commit message."""
    if len(done) <= 2:
        text = ", ".join(f"{action} {memory_id}" for action, memory_id in done)
    else:
        actions = [action for action, _ in done]
        text = ", ".join(
            f"{a} {plural(actions.count(a), 'memory')}" for a in dict.fromkeys(actions)
        )
    return text[:1].upper() + text[1:]
