"""Says what each commit did, with every memory and candidate named by its sentence."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain.decision import Decision
from cyberbrain.review.candidate_pairs import stated_memory
from cyberbrain.review.file_changes import changed_files, summaries_in
from cyberbrain.review.inbox import Inbox
from cyberbrain.secrets import mask_secrets
from cyberbrain.stores.base import Commit

_MAX_NAMED = 5
# Each search of the inbox's history costs a remote store a few requests.
_MAX_SEARCHES = 8
ON_CANDIDATES = ("reject", "reject_for_now", "reopen")


@dataclass(frozen=True)
class LoggedChange:
    """One thing that a commit did. `summary` is "" if the sentence could not be found.

    `action` is one of a record's. For `reject`, `reject_for_now` and `reopen`, `id` is a
    candidate's; otherwise it is a memory's.
    """

    action: str
    id: str
    summary: str


def count_actions(decisions: Sequence[Decision]) -> dict[str, int]:
    return dict(Counter(action for action, _ in _actions(decisions)))


def name_changes(
    snapshot: Snapshot,
    commits: Sequence[tuple[Commit, list[Decision]]],
    memory_id: str | None,
) -> list[list[LoggedChange]]:
    """Return the first few changes of each commit. With `memory_id`, only those to that memory."""
    chosen = [_first_few(records, memory_id) for _, records in commits]
    cids = [name for actions in chosen for action, name in actions if action in ON_CANDIDATES]
    candidates = Inbox(snapshot).load_decided(cids, _MAX_SEARCHES) if cids else {}
    proposed = {cid: stated_memory(snapshot, one).summary for cid, one in candidates.items()}
    named = []
    for (commit, _), actions in zip(commits, chosen, strict=True):
        ids = [name for action, name in actions if action not in ON_CANDIDATES]
        summaries = proposed | _summaries(snapshot, commit, ids)
        named.append(
            [
                LoggedChange(action, name, mask_secrets(summaries.get(name, "")))
                for action, name in actions
            ]
        )
    return named


def _actions(decisions: Sequence[Decision]) -> list[tuple[str, str]]:
    actions = []
    for record in decisions:
        if record.decision == "rejected":
            action = "reject" if record.fingerprints else "reject_for_now"
            actions.append((action, record.candidate))
        elif record.decision == "dismissed":
            actions += (("dismiss", memory_id) for _, memory_id in record.changes)
        else:
            actions += record.changes
    return list(dict.fromkeys(actions))


def _first_few(decisions: Sequence[Decision], memory_id: str | None) -> list[tuple[str, str]]:
    actions = _actions(decisions)
    about_it = [(action, name) for action, name in actions if name == memory_id]
    return about_it or actions[:_MAX_NAMED]


def _summaries(snapshot: Snapshot, commit: Commit, ids: list[str]) -> dict[str, str]:
    """Return what the memories say today. For one that is gone, read what the commit has."""
    found = filter(None, map(snapshot.index.get, ids))
    summaries = {memory.id: memory.summary for memory in found}
    gone = set(ids) - summaries.keys()
    if gone and commit.parents:
        versions = changed_files(snapshot, commit.parents[0], commit.sha)
        summaries |= summaries_in(snapshot, versions, gone)
    return summaries
