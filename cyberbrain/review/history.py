"""Who changed what, when and why: the log, and differences between commits."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import repo_paths
from cyberbrain.domain.codec import parse_memory
from cyberbrain.domain.decision import Decision
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import InputError, NextStep, NotFoundError
from cyberbrain.repository import Repository
from cyberbrain.review.commit_builder import RECORD_TRAILER
from cyberbrain.review.decision_lookup import DecisionLookup
from cyberbrain.review.pending import text_diff
from cyberbrain.secrets import mask_secrets
from cyberbrain.stores.base import Commit, checked_revision
from cyberbrain.text.charset import decode_expecting_utf8


@dataclass(frozen=True, kw_only=True)
class LogEntry:
    """One commit. With no `decisions`, it was made by hand or only set the brain up."""

    commit: str
    time: str
    author: str
    subject: str
    decisions: list[Decision]


@dataclass(frozen=True)
class Log:
    """Commits, newest first, up to `commit`."""

    commit: str
    entries: list[LogEntry]


@dataclass(frozen=True)
class FileDiff:
    """`before` and `after` are versions; None means that the file did not exist."""

    path: str
    id: str
    before: str | None
    after: str | None
    diff: str


@dataclass(frozen=True)
class Diff:
    """`old` and `new` are commits, or versions if two of those were compared."""

    old: str | None
    new: str
    changes: list[FileDiff]


def log(repository: Repository, memory_id: str | None, limit: int, via: str | None) -> Log:
    """List commits, newest first. With `via`, only those that were decided that way."""
    with repository.snapshot() as snapshot:
        if memory_id:
            commits = _commits_of(snapshot, memory_id)
        elif via:
            commits = snapshot.store.history(snapshot.commit)
        else:
            commits = snapshot.store.history(snapshot.commit, limit=limit)
        entries: list[LogEntry] = []
        for start in range(0, len(commits), limit):
            page = commits[start : start + limit]
            entries += (
                _entry(commit, decisions, memory_id)
                for commit, decisions in zip(page, decisions_of(snapshot, page), strict=True)
                if not via or any(decision.via == via for decision in decisions)
            )
            if len(entries) >= limit:
                break
        return Log(snapshot.commit, entries[:limit])


def decisions_of(snapshot: Snapshot, commits: Sequence[Commit]) -> list[list[Decision]]:
    """Return the records that each commit added. None is ever removed, so the snapshot has all."""
    records = DecisionLookup(snapshot)
    blobs = [records.existing(_record_ids(snapshot, commit)) for commit in commits]
    snapshot.read(blob for of_commit in blobs for blob in of_commit.values())
    return [records.load(of_commit) for of_commit in blobs]


def versions_of(snapshot: Snapshot, memory: Memory, limit: int) -> list[Memory]:
    """Return the latest readable versions of a memory, newest first."""
    versions = []
    for blob, data in snapshot.read(_blobs_of(snapshot, memory.path, limit)).items():
        with suppress(InputError):
            versions.append(parse_memory(data, memory.path, blob))
    return versions


def diff(repository: Repository, old: str | None, new: str | None, memory_id: str | None) -> Diff:
    """Compare two commits or two versions. By default: up to now, and the last change."""
    with repository.snapshot() as snapshot:
        store = snapshot.store
        memory = None
        only_path = None
        if memory_id:
            memory = snapshot.require(memory_id)
            only_path = memory.path
        try:
            old_commit = old and store.resolve(old)
            new_commit = store.resolve(new) if new else snapshot.commit
        except NotFoundError:
            # They are not commits, so they may be versions of a memory.
            if memory and not new:
                new = memory.version
            if not (old and new):
                raise
            return _between_versions(snapshot, old, new, memory)
        if not old_commit:
            last = store.history(new_commit, only_path, limit=1)[0]
            old_commit = next(iter(last.parents), None)
            new_commit = last.sha
        changed = [
            (path, _id_at(snapshot, path), before, after)
            for path, (before, after) in changed_files(snapshot, old_commit, new_commit).items()
            if only_path in (None, path)
        ]
        return Diff(old_commit, new_commit, _file_diffs(snapshot, changed))


def changed_files(
    snapshot: Snapshot, old: str | None, new: str
) -> dict[str, tuple[str | None, str | None]]:
    """Map each changed memory, policy or protocol file to its versions before and after."""
    store = snapshot.store
    if old:
        before = store.diff(new, old)
        after = store.diff(old, new)
    else:
        before = {}
        after = dict(store.tree(new))
    return {
        path: (before.get(path), after[path])
        for path in sorted(after)
        if repo_paths.is_memory(path) or path in (repo_paths.POLICY, repo_paths.PROTOCOL)
    }


def _between_versions(snapshot: Snapshot, old: str, new: str, memory: Memory | None) -> Diff:
    old = checked_revision(old)
    new = checked_revision(new)
    current = (m for m in snapshot.index.memories(None) if m.version.startswith((old, new)))
    memory = memory or next(current, None)
    path = memory_id = ""
    if memory:
        path = memory.path
        memory_id = memory.id
    old = _full_version(snapshot, old, path)
    new = _full_version(snapshot, new, path)
    return Diff(old, new, _file_diffs(snapshot, [(path, memory_id, old, new)]))


def _full_version(snapshot: Snapshot, start: str, path: str) -> str:
    """Expand a short version from the file's history, as a store reads only whole SHAs."""
    if len(start) == 40:
        return start
    if path:
        for version in _blobs_of(snapshot, path):
            if version.startswith(start):
                return version
    raise NotFoundError(
        f"{start} is no commit, and no version of {path or 'a current memory'}. Name the memory "
        "first, or give the whole version.",
        NextStep("list_commits"),
    )


def _blobs_of(snapshot: Snapshot, path: str, limit: int | None = None) -> Iterable[str]:
    """Yield the versions that a file has had, newest first."""
    store = snapshot.store
    folder = path.rpartition("/")[0]
    commits = store.history(snapshot.commit, path, limit=limit)
    return filter(None, (store.tree(commit.sha, folder).get(path) for commit in commits))


def _commits_of(snapshot: Snapshot, memory_id: str) -> list[Commit]:
    store = snapshot.store
    try:
        memory = snapshot.require(memory_id)
    except NotFoundError:
        # It was reverted or deleted, so only the records still name it.
        commits = store.history(snapshot.commit)
        naming = [
            commit
            for commit, decisions in zip(commits, decisions_of(snapshot, commits), strict=True)
            if any(named == memory_id for record in decisions for _, named in record.changes)
        ]
        if not naming:
            raise
        changed = changed_files(snapshot, naming[0].parents[0], naming[0].sha)
        for path in (path for path in changed if repo_paths.stem(path) == memory_id):
            naming += store.history(snapshot.commit, path)  # No record tells of a change by hand.
        return [commit for commit in commits if commit in naming]
    commits = store.history(snapshot.commit, memory.path)
    while earlier := _former_path(snapshot, commits[-1], memory.id):
        commits += store.history(commits[-1].parents[0], earlier)
    return commits


def _former_path(snapshot: Snapshot, commit: Commit, memory_id: str) -> str | None:
    """Return the memory's path before this commit, if a person moved its file in it."""
    if not commit.parents or RECORD_TRAILER in commit.message:
        return None
    changed = changed_files(snapshot, commit.parents[0], commit.sha)
    gone = {path: before for path, (before, after) in changed.items() if before and not after}
    contents = snapshot.read(gone.values())
    for path, blob in gone.items():
        with suppress(InputError):
            if parse_memory(contents[blob], path).id == memory_id:
                return path
    return None


def _record_ids(snapshot: Snapshot, commit: Commit) -> Iterable[str]:
    lines = commit.message.splitlines()[1:]
    named = [line.removeprefix(RECORD_TRAILER) for line in lines if line.startswith(RECORD_TRAILER)]
    if named or len(commit.parents) != 1:
        return named
    changed = snapshot.store.diff(commit.parents[0], commit.sha)
    return (repo_paths.stem(path) for path in changed if path.startswith(repo_paths.DECISIONS))


def _entry(commit: Commit, decisions: list[Decision], memory_id: str | None) -> LogEntry:
    about_it = [d for d in decisions if any(named == memory_id for _, named in d.changes)]
    return LogEntry(
        commit=commit.sha,
        time=commit.time,
        author=commit.author,
        subject=mask_secrets(commit.message.partition("\n")[0]),
        decisions=about_it or decisions,
    )


def _id_at(snapshot: Snapshot, path: str) -> str:
    memory = snapshot.index.at_path(path)
    if memory:
        return memory.id
    return repo_paths.stem(path)


def _file_diffs(
    snapshot: Snapshot, changed: list[tuple[str, str, str | None, str | None]]
) -> list[FileDiff]:
    contents = snapshot.read(blob for entry in changed for blob in entry[2:] if blob)

    def text(blob: str | None) -> str:
        try:
            if blob:
                return mask_secrets(decode_expecting_utf8(contents[blob]))
            return ""
        except InputError:
            return "(not text)"

    return [
        FileDiff(mask_secrets(path), mask_secrets(name), old, new, text_diff(text(old), text(new)))
        for path, name, old, new in changed
    ]
