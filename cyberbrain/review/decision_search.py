"""Finds decisions by what their records say, and their commits, without walking the history."""

from __future__ import annotations

from collections.abc import Iterable
from functools import cmp_to_key
from pathlib import Path
from typing import NamedTuple

from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import repo_paths
from cyberbrain.home import read_state, write_state
from cyberbrain.review.decision_lookup import DecisionLookup
from cyberbrain.stores.base import Commit, Store


class Outline(NamedTuple):
    """What a record can be searched by. It holds none of a memory's text."""

    at: str
    candidate: str
    via: str
    memory_ids: list[str]


def outlines(snapshot: Snapshot, cache_file: Path | None) -> list[Outline]:
    """Outline every record, newest first. Those in `cache_file` are not read again."""
    lookup = DecisionLookup(snapshot)
    blobs = lookup.starting("")
    keys = {cid: f"{cid} {blob}" for cid, blob in blobs.items()}
    known = _load(cache_file) if cache_file else {}
    unread = {cid: blob for cid, blob in blobs.items() if keys[cid] not in known}
    for record in lookup.load(unread):
        named = [memory_id for _, memory_id in record.changes]
        known[keys[record.candidate]] = Outline(record.at, record.candidate, record.via, named)
    current = {key: known[key] for key in keys.values()}
    if cache_file and unread:
        write_state(cache_file, current)
    return sorted(current.values(), reverse=True)


def commits_of_record(store: Store, newest: str, cid: str) -> list[Commit]:
    """Return the commit that added the record, after any that edited it by hand."""
    return store.history(newest, repo_paths.decision_path(cid))


def newest_first(store: Store, commits: Iterable[Commit]) -> list[Commit]:
    """Sort commits by time, and those of one second by descent. Repeats are dropped."""

    def compare(one: Commit, other: Commit) -> int:
        if one.time == other.time:
            return -1 if store.descends(one.sha, other.sha) else 1
        return -1 if one.time > other.time else 1

    return sorted(dict.fromkeys(commits), key=cmp_to_key(compare))


def _load(cache_file: Path) -> dict[str, Outline]:
    return {
        key: Outline(*fields)
        for key, fields in read_state(cache_file).items()
        if isinstance(fields, list) and list(map(type, fields)) == [str, str, str, list]
    }
