"""Changes the owner's policy, as a recorded commit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from cyberbrain.domain import repo_paths
from cyberbrain.domain.decision import Decision
from cyberbrain.domain.identity import digest
from cyberbrain.domain.policy import APPROVALS, AUTO_APPROVALS, Policy, rewrite_policy
from cyberbrain.errors import InputError
from cyberbrain.repository import Repository
from cyberbrain.review.commit_builder import Draft
from cyberbrain.review.decision_lookup import Records
from cyberbrain.review.human_gate import Via, check_gate
from cyberbrain.review.writer import write


@dataclass(frozen=True)
class PolicyState:
    """The policy at `commit`."""

    commit: str
    approval: str
    auto_approve: list[str]


def current_policy(repository: Repository) -> PolicyState:
    with repository.snapshot() as snapshot:
        return PolicyState(snapshot.commit, **vars(snapshot.policy))


def set_policy(
    repository: Repository, via: Via, approval: str | None, auto_approve: Sequence[str] | None
) -> PolicyState:
    """None leaves that part as it is. `auto_approve` replaces the whole list."""
    if approval not in (None, *APPROVALS):
        raise InputError(f"`approval` must be one of {', '.join(APPROVALS)}.")
    if not set(auto_approve or ()) <= set(AUTO_APPROVALS):
        raise InputError(f"Auto-approval can cover only {', '.join(AUTO_APPROVALS)}.")

    def attempt(draft: Draft) -> PolicyState:
        snapshot, old = draft.snapshot, draft.snapshot.policy
        check_gate(old, via)
        rules = old.auto_approve if auto_approve is None else auto_approve
        new = Policy(approval or old.approval, [rule for rule in AUTO_APPROVALS if rule in rules])
        if new == old:
            return PolicyState(snapshot.commit, **vars(old))
        text = rewrite_policy(snapshot.read_file(repo_paths.POLICY) or b"", new)
        draft.put(repo_paths.POLICY, text, repo_paths.POLICY)
        said = f"approval {new.approval}, auto-approve {', '.join(new.auto_approve) or 'nothing'}"
        name = digest(["policy", vars(new)], 20)
        cid = f"{name}-{Records(snapshot).next_attempt(name)}"
        draft.put_record(Decision(candidate=cid, decision="approved", via=via, reason=said))
        draft.subject = f"Set the policy: {said}"
        return PolicyState(draft.commit_to_main(), **vars(new))

    return write(repository, attempt)
