"""Undoes a commit with a new, recorded one."""

from __future__ import annotations

from cyberbrain.domain import repo_paths
from cyberbrain.domain.codec import parse_memory
from cyberbrain.domain.decision import Decision
from cyberbrain.domain.identity import statement_hash
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import ConflictError, InputError, NextStep, NotFoundError
from cyberbrain.repository import Repository
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.review.commit_records import commit_subject
from cyberbrain.review.decision_lookup import DecisionLookup, revert_id
from cyberbrain.review.decisions import Applied, Decided
from cyberbrain.review.history import changed_files, decisions_of
from cyberbrain.review.human_gate import Via, check_gate, check_reason
from cyberbrain.review.writer import write

_Versions = dict[str, tuple[str | None, str | None]]


def revert(repository: Repository, revision: str, via: Via, reason: str) -> Decided:
    """Undo a commit. Raises `ConflictError` if one of its memories has changed since."""
    check_reason(reason)

    def attempt(builder: CommitBuilder) -> Decided:
        snapshot = builder.snapshot
        store = builder.snapshot.store
        check_gate(snapshot.policy, via)
        sha = store.resolve(revision)
        if not store.descends(snapshot.commit, sha):
            raise NotFoundError(
                f"Commit {sha[:12]} is not in this brain's history.", NextStep("list_commits")
            )
        commit = store.history(sha, limit=1)[0]
        versions = changed_files(snapshot, commit.parents[0], sha) if commit.parents else {}
        made_the_brain = repo_paths.POLICY in versions and versions[repo_paths.POLICY][0] is None
        if not versions or made_the_brain:
            problem = f"Commit {sha[:12]} changed no memory, so there is nothing to undo."
            if any(one.decision == "rejected" for one in decisions_of(snapshot, [commit])[0]):
                raise InputError(f"{problem} It rejected a candidate.", NextStep("propose_again"))
            raise InputError(problem, NextStep("list_commits"))
        if DecisionLookup(snapshot).existing([revert_id(sha)]) and _is_undone(builder, versions):
            return Decided(snapshot.commit, [], [])
        restored, removed = _restore(builder, versions, sha)
        approvals = [d for d in decisions_of(snapshot, [commit])[0] if d.decision == "approved"]
        remembered = [key for record in approvals for key in record.fingerprints]
        changes = [Applied("restore", memory.id, memory.scope) for memory in restored]
        changes += (Applied("remove", memory.id, memory.scope) for memory in removed)
        done: list[tuple[str, str]] = [(change.action, change.id) for change in changes]
        record = Decision(
            candidate=revert_id(sha),
            decision="reverted",
            via=via,
            reason=reason,
            reverts=sha,
            changes=done,
            fingerprints=sorted({*remembered, *map(statement_hash, removed)}),
        )
        if DecisionLookup(snapshot).existing([record.candidate]):
            raise ConflictError(
                f"Commit {sha[:12]} was reverted once and then brought back. Revert the later "
                "commit that brought it back.",
                NextStep("list_commits"),
            )
        builder.put_record(record)
        builder.subject = f"Revert {sha[:12]}"
        if done:
            builder.subject += f": {commit_subject(done).lower()}"
        return Decided(builder.commit_to_main(), [record.candidate], changes)

    return write(repository, attempt)


def _is_undone(builder: CommitBuilder, versions: _Versions) -> bool:
    return all(
        builder.snapshot.index.blob(path) == before for path, (before, _) in versions.items()
    )


def _restore(
    builder: CommitBuilder, versions: _Versions, sha: str
) -> tuple[list[Memory], list[Memory]]:
    """Stage each file as it was, and return the memories that come back and those that go."""
    index = builder.snapshot.index
    contents = builder.snapshot.read(before for before, _ in versions.values() if before)
    restored = []
    removed = []
    for path, (before, after) in versions.items():
        if index.blob(path) != after:
            raise ConflictError(
                f"{path} has changed since commit {sha[:12]}, so nothing was undone.",
                NextStep("revert_later_commits"),
            )
        if before and repo_paths.is_memory(path):
            restored.append(_restore_memory(builder, contents[before], path, before, versions))
            continue
        builder.put(path, contents[before] if before else None, path)
        memory = index.at_path(path)
        if memory:
            removed.append(memory)
    moved = {memory.id for memory in restored}
    return restored, [memory for memory in removed if memory.id not in moved]


def _restore_memory(
    builder: CommitBuilder, data: bytes, path: str, blob: str, versions: _Versions
) -> Memory:
    try:
        memory = parse_memory(data, path, blob)
    except InputError as error:
        raise InputError(
            f"That would bring back {path}, but {error.problem}. Edit the memory instead."
        ) from None
    holder = builder.snapshot.index.get(memory.id)
    if holder and holder.path not in versions and not builder.snapshot.index.blob(path):
        raise ConflictError(f"The id {memory.id} has been taken since, so nothing was undone.")
    builder.put_memory(memory, data)
    return memory
