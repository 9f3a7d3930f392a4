"""Undoes a commit with a new, recorded one."""

from __future__ import annotations

from cyberbrain.domain import repo_paths
from cyberbrain.domain.codec import parse_memory
from cyberbrain.domain.decision import Decision
from cyberbrain.domain.identity import statement_hash
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import ConflictError, InputError, NextStep, NotFoundError
from cyberbrain.repository import Repository
from cyberbrain.review.commit_builder import Draft
from cyberbrain.review.commit_records import describe
from cyberbrain.review.decision_lookup import Records, revert_id
from cyberbrain.review.decisions import Applied, Decided
from cyberbrain.review.history import changed_files, decisions_of
from cyberbrain.review.human_gate import Via, check_gate, check_reason
from cyberbrain.review.writer import write

_Versions = dict[str, tuple[str | None, str | None]]


def revert(repository: Repository, revision: str, via: Via, reason: str) -> Decided:
    """Raises `ConflictError` if one of the commit's memories has changed since."""
    check_reason(reason)

    def attempt(draft: Draft) -> Decided:
        snapshot, store = draft.snapshot, draft.snapshot.store
        check_gate(snapshot.policy, via)
        sha = store.resolve(revision)
        if not store.descends(snapshot.commit, sha):
            raise NotFoundError(
                f"Commit {sha[:12]} is not in this brain's history.", NextStep("list_commits")
            )
        commit = store.history(sha, limit=1)[0]
        versions = changed_files(snapshot, commit.parents[0], sha) if commit.parents else {}
        if not versions or versions.get(repo_paths.POLICY, (sha,))[0] is None:
            problem = f"Commit {sha[:12]} changed no memory, so there is nothing to undo."
            if any(one.decision == "rejected" for one in decisions_of(snapshot, [commit])[0]):
                raise InputError(f"{problem} It rejected a candidate.", NextStep("propose_again"))
            raise InputError(problem, NextStep("list_commits"))
        if Records(snapshot).existing([revert_id(sha)]) and _is_undone(draft, versions):
            return Decided(snapshot.commit, [], [])
        restored, removed = _restore(draft, versions, sha)
        approvals = [d for d in decisions_of(snapshot, [commit])[0] if d.decision == "approved"]
        remembered = [key for record in approvals for key in record.fingerprints]
        changes = [Applied("restore", memory.id, memory.scope) for memory in restored]
        changes += (Applied("remove", memory.id, memory.scope) for memory in removed)
        done = [(change.action, change.id) for change in changes]
        record = Decision(
            candidate=revert_id(sha),
            decision="reverted",
            via=via,
            reason=reason,
            reverts=sha,
            changes=done,
            fingerprints=sorted({*remembered, *map(statement_hash, removed)}),
        )
        if Records(snapshot).existing([record.candidate]):
            raise ConflictError(
                f"Commit {sha[:12]} was reverted once and then brought back. Revert the later "
                "commit that brought it back.",
                NextStep("list_commits"),
            )
        draft.put_record(record)
        draft.subject = f"Revert {sha[:12]}" + (f": {describe(done).lower()}" if done else "")
        return Decided(draft.commit_to_main(), [record.candidate], changes)

    return write(repository, attempt)


def _is_undone(draft: Draft, versions: _Versions) -> bool:
    return all(draft.snapshot.index.blob(path) == before for path, (before, _) in versions.items())


def _restore(draft: Draft, versions: _Versions, sha: str) -> tuple[list[Memory], list[Memory]]:
    """Stage each file as it was, and return the memories that come back and those that go."""
    index = draft.snapshot.index
    contents = draft.snapshot.read(before for before, _ in versions.values() if before)
    restored, removed = [], []
    for path, (before, after) in versions.items():
        if index.blob(path) != after:
            raise ConflictError(
                f"{path} has changed since commit {sha[:12]}, so nothing was undone.",
                NextStep("revert_later_commits"),
            )
        if before and repo_paths.is_memory(path):
            restored.append(_as_it_was(draft, contents[before], path, before, versions))
            continue
        draft.put(path, contents[before] if before else None, path)
        if memory := index.at_path(path):
            removed.append(memory)
    moved = {memory.id for memory in restored}
    return restored, [memory for memory in removed if memory.id not in moved]


def _as_it_was(draft: Draft, data: bytes, path: str, blob: str, versions: _Versions) -> Memory:
    try:
        memory = parse_memory(data, path, blob)
    except InputError as error:
        raise InputError(
            f"That would bring back {path}, but {error.problem}. Edit the memory instead."
        ) from None
    holder = draft.snapshot.index.get(memory.id)
    if holder and holder.path not in versions and not draft.snapshot.index.blob(path):
        raise ConflictError(f"The id {memory.id} has been taken since, so nothing was undone.")
    draft.put_memory(memory, data)
    return memory
