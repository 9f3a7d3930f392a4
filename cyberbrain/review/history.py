"""Who changed what, when and why: the log, and differences between commits."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import repo_paths
from cyberbrain.domain.codec import parse_memory
from cyberbrain.domain.decision import Decision
from cyberbrain.domain.memory import Memory
from cyberbrain.errors import InputError, NextStep, NotFoundError
from cyberbrain.repository import Repository
from cyberbrain.review.commit_builder import RECORD_TRAILER
from cyberbrain.review.decision_lookup import DecisionLookup
from cyberbrain.review.decision_search import commits_of_record, newest_first, outlines
from cyberbrain.review.file_changes import changed_files, id_at, summaries_in
from cyberbrain.review.log_changes import LoggedChange, count_actions, name_changes
from cyberbrain.review.pending import text_diff
from cyberbrain.review.versions import blobs_of, whole_version
from cyberbrain.secrets import mask_secrets
from cyberbrain.stores.base import Commit, checked_revision
from cyberbrain.text.charset import decode_expecting_utf8

_OUTLINES_FILE = "decisions.json"
_RECENT_COMMITS = 100  # One page of GitHub's.


@dataclass(frozen=True, kw_only=True)
class LogEntry:
    """One commit. With no `decisions`, it was made by hand or only set the brain up.

    `changes` names the first few things that it did, and `counts` counts them all by action.
    """

    commit: str
    time: str
    author: str
    subject: str
    decisions: list[Decision]
    changes: list[LoggedChange] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)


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
    summary: str = ""


@dataclass(frozen=True)
class Diff:
    """`old` and `new` are commits, or versions if two of those were compared."""

    old: str | None
    new: str
    changes: list[FileDiff]


def log(
    repository: Repository, memory_id: str | None, limit: int, via: str | None, at: str | None
) -> Log:
    """List commits up to `at`, newest first. With `via`, only those that were decided that way."""
    with repository.snapshot() as snapshot:
        newest = find_commit(snapshot, at).sha if at else snapshot.commit
        cache_file = repository.cache_file(_OUTLINES_FILE)
        if memory_id:
            of_memory = _commits_of(snapshot, memory_id, cache_file)
            commits = [c for c in of_memory if not at or snapshot.store.descends(newest, c.sha)]
        elif via:
            commits = _commits_via(snapshot, newest, via, limit, cache_file)
        else:
            commits = snapshot.store.history(newest, limit=limit)
        if via:
            commits = _only_via(snapshot, commits, via)
        del commits[limit:]
        found = list(zip(commits, decisions_of(snapshot, commits), strict=True))
        named = name_changes(snapshot, found, memory_id)
        entries = [
            _entry(commit, decisions, changes, memory_id)
            for (commit, decisions), changes in zip(found, named, strict=True)
        ]
        return Log(newest, entries)


def find_commit(snapshot: Snapshot, revision: str) -> Commit:
    """Return a commit of the main branch. Raises `NotFoundError` for any other."""
    store = snapshot.store
    sha = store.resolve(revision)
    if not store.descends(snapshot.commit, sha):
        raise NotFoundError(
            f"Commit {sha[:12]} is not in this brain's history.", NextStep("list_commits")
        )
    return store.history(sha, limit=1)[0]


def decisions_of(snapshot: Snapshot, commits: Sequence[Commit]) -> list[list[Decision]]:
    """Return the records that each commit added. None is ever removed, so the snapshot has all."""
    records = DecisionLookup(snapshot)
    blobs = [records.existing(_record_ids(snapshot, commit)) for commit in commits]
    snapshot.read(blob for of_commit in blobs for blob in of_commit.values())
    return [records.load(of_commit) for of_commit in blobs]


def versions_of(snapshot: Snapshot, memory: Memory, limit: int) -> list[Memory]:
    """Return the latest readable versions of a memory, newest first."""
    versions = []
    for blob, data in snapshot.read(blobs_of(snapshot, memory.path, limit)).items():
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
            (path, id_at(snapshot, path), before, after)
            for path, (before, after) in changed_files(snapshot, old_commit, new_commit).items()
            if only_path in (None, path)
        ]
        return Diff(old_commit, new_commit, _file_diffs(snapshot, changed))


def _between_versions(snapshot: Snapshot, old: str, new: str, memory: Memory | None) -> Diff:
    old = checked_revision(old)
    new = checked_revision(new)
    current = (m for m in snapshot.index.memories(None) if m.version.startswith((old, new)))
    memory = memory or next(current, None)
    path = memory_id = ""
    if memory:
        path = memory.path
        memory_id = memory.id
    old = _require_version(snapshot, old, path)
    new = _require_version(snapshot, new, path)
    return Diff(old, new, _file_diffs(snapshot, [(path, memory_id, old, new)]))


def _require_version(snapshot: Snapshot, start: str, path: str) -> str:
    version = whole_version(snapshot, path, start)
    if version:
        return version
    raise NotFoundError(
        f"{start} is no commit, and no version of {path or 'a current memory'}. Name the memory "
        "first, or give the whole version.",
        NextStep("list_commits"),
    )


def _commits_via(
    snapshot: Snapshot, newest: str, via: str, limit: int, cache_file: Path | None
) -> list[Commit]:
    """Look through the latest commits, and beyond them only at those of the matching records."""
    count = max(limit, _RECENT_COMMITS)
    recent = snapshot.store.history(newest, limit=count)
    found = _only_via(snapshot, recent, via)
    if len(found) >= limit or len(recent) < count:
        return found
    covered = _candidates_of(snapshot, found)
    older: list[Commit] = []
    for outline in outlines(snapshot, cache_file):
        if len(found) + len(older) >= limit:
            break
        if outline.via == via and outline.candidate not in covered:
            commits = commits_of_record(snapshot.store, newest, outline.candidate)
            covered |= _candidates_of(snapshot, commits)
            older += (commit for commit in commits if commit not in recent)
    return found + newest_first(snapshot.store, older)


def _only_via(snapshot: Snapshot, commits: list[Commit], via: str) -> list[Commit]:
    return [
        commit
        for commit, decisions in zip(commits, decisions_of(snapshot, commits), strict=True)
        if any(decision.via == via for decision in decisions)
    ]


def _candidates_of(snapshot: Snapshot, commits: list[Commit]) -> set[str]:
    return {cid for commit in commits for cid in _record_ids(snapshot, commit)}


def _commits_of_removed(
    snapshot: Snapshot, memory_id: str, cache_file: Path | None
) -> list[Commit]:
    """Return the commits of a memory that was reverted or deleted, which only records name."""
    store = snapshot.store
    commits = []
    for outline in outlines(snapshot, cache_file):
        if memory_id in outline.memory_ids:
            commits += commits_of_record(store, snapshot.commit, outline.candidate)
    if not commits:
        return []
    last = newest_first(store, commits)[0]
    for path in changed_files(snapshot, next(iter(last.parents), None), last.sha):
        if repo_paths.stem(path) == memory_id:
            commits += store.history(snapshot.commit, path)  # No record tells of a change by hand.
    return newest_first(store, commits)


def _commits_of(snapshot: Snapshot, memory_id: str, cache_file: Path | None) -> list[Commit]:
    store = snapshot.store
    try:
        memory = snapshot.require(memory_id)
    except NotFoundError:
        commits = _commits_of_removed(snapshot, memory_id, cache_file)
        if not commits:
            raise
        return commits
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


def _entry(
    commit: Commit, decisions: list[Decision], changes: list[LoggedChange], memory_id: str | None
) -> LogEntry:
    about_it = [d for d in decisions if any(named == memory_id for _, named in d.changes)]
    return LogEntry(
        commit=commit.sha,
        time=commit.time,
        author=commit.author,
        subject=mask_secrets(commit.message.partition("\n")[0]),
        decisions=about_it or decisions,
        changes=changes,
        counts=count_actions(decisions),
    )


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

    present = filter(None, (snapshot.index.at_path(path) for path, *_ in changed))
    summaries = {memory.id: memory.summary for memory in present}
    versions = {path: (old, new) for path, _, old, new in changed}
    gone = {name for _, name, _, _ in changed} - summaries.keys()
    summaries |= summaries_in(snapshot, versions, gone)
    return [
        FileDiff(
            path=mask_secrets(path),
            id=mask_secrets(name),
            before=old,
            after=new,
            diff=text_diff(text(old), text(new)),
            summary=mask_secrets(summaries.get(name, "")),
        )
        for path, name, old, new in changed
    ]
