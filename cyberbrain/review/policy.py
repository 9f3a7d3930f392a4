"""Changes the owner's policy, as a recorded commit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import asdict, dataclass

from cyberbrain.domain import repo_paths
from cyberbrain.domain.decision import Decision
from cyberbrain.domain.identity import digest
from cyberbrain.domain.policy import APPROVALS, AUTO_APPROVALS, Policy, rewrite_policy
from cyberbrain.errors import InputError
from cyberbrain.repository import Repository
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.review.decision_lookup import DecisionLookup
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
        return _state(snapshot.commit, snapshot.policy)


def set_policy(
    repository: Repository, via: Via, approval: str | None, auto_approve: Sequence[str] | None
) -> PolicyState:
    """Commit a new policy. `auto_approve` replaces the whole list; None changes nothing."""
    if approval not in (None, *APPROVALS):
        raise InputError(f"`approval` must be one of {', '.join(APPROVALS)}.")
    if not set(auto_approve or ()) <= set(AUTO_APPROVALS):
        raise InputError(f"Auto-approval can cover only {', '.join(AUTO_APPROVALS)}.")

    def attempt(builder: CommitBuilder) -> PolicyState:
        snapshot = builder.snapshot
        old = builder.snapshot.policy
        check_gate(old, via)
        rules = old.auto_approve if auto_approve is None else auto_approve
        new = Policy(approval or old.approval, [rule for rule in AUTO_APPROVALS if rule in rules])
        if new == old:
            return _state(snapshot.commit, old)
        text = rewrite_policy(snapshot.read_file(repo_paths.POLICY) or b"", new)
        builder.put(repo_paths.POLICY, text, repo_paths.POLICY)
        said = f"approval {new.approval}, auto-approve {', '.join(new.auto_approve) or 'nothing'}"
        name = digest(["policy", asdict(new)], 20)
        cid = f"{name}-{DecisionLookup(snapshot).next_attempt(name)}"
        builder.put_record(Decision(candidate=cid, decision="approved", via=via, reason=said))
        builder.subject = f"Set the policy: {said}"
        return _state(builder.commit_to_main(), new)

    return write(repository, attempt)


def _state(commit: str, policy: Policy) -> PolicyState:
    return PolicyState(commit, policy.approval, policy.auto_approve)
