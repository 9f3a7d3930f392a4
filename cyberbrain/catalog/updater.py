"""Moves the index from one commit to another, in proportion to what changed."""

from __future__ import annotations

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from itertools import islice
from typing import TypeVar

from cyberbrain.catalog.index import Index, parse_line
from cyberbrain.catalog.rows import Row, dump_row, is_other_generation, load_rows, row_of_file
from cyberbrain.catalog.search_keys import scope_text, search_keys
from cyberbrain.domain import repo_paths
from cyberbrain.errors import NoBrainError, NotFoundError
from cyberbrain.reporter import Reporter
from cyberbrain.stores.base import Store, diff_trees

_T = TypeVar("_T")
_BATCH = 2000
_KEPT_HEADS = 500
_MAX_HELD_COUNTS = 80_000


def catch_up(index: Index, store: Store, commit: str, reporter: Reporter) -> None:
    """Make the index describe `commit`. Rows come from its shards, else from the files."""
    changed = _changes(index, store, commit)
    wanted = {path: blob for path, blob in changed.items() if blob and repo_paths.is_memory(path)}
    shards = {path: blob for path, blob in changed.items() if blob and repo_paths.is_shard(path)}
    if not wanted:
        shards = {}
    policy = changed.get(repo_paths.POLICY, index.blob(repo_paths.POLICY))
    if policy is None:
        raise NoBrainError(
            f"{store.location} has no {repo_paths.POLICY} at commit {commit[:12]}, so it holds no "
            "brain there. Run `cyberbrain init` to make one."
        )
    contents = store.read([*shards.values()] + [policy] * (repo_paths.POLICY in changed))
    if repo_paths.POLICY in changed:
        set_policy(index, contents.pop(policy))
    # A new index leaves none alone, so the first commit after an upgrade converts the catalog.
    arrived = {}
    if index.meta("head"):
        arrived = {repo_paths.stem(path): contents[blob] for path, blob in shards.items()}
    rows = reporter.track(_rows(store, wanted, contents), "Indexing", len(wanted))
    apply_changes(index, changed, rows)
    _leave_to_other_release(index, arrived)
    set_head(index, commit)


def set_head(index: Index, commit: str) -> None:
    index.db.execute("REPLACE INTO meta VALUES ('head', ?)", (commit,))
    index.db.execute("REPLACE INTO heads VALUES (?, ?)", (commit, index.meta("last_row") or 0))
    index.db.execute("DELETE FROM heads WHERE rowid <= last_insert_rowid() - ?", (_KEPT_HEADS,))


def set_policy(index: Index, data: bytes) -> None:
    from cyberbrain.domain.policy import parse_policy

    index.db.execute(
        "REPLACE INTO meta VALUES ('policy', ?)", (json.dumps(vars(parse_policy(data))),)
    )


def apply_changes(index: Index, changed: Mapping[str, str | None], rows: Iterable[Row]) -> None:
    """Record these files, and replace the rows of those among them that are memories."""
    db, counts = index.db, Counter[tuple[str, str]]()
    shards = {repo_paths.stem(path) for path in changed if repo_paths.is_shard(path)}
    for path in index.blobs(filter(repo_paths.is_memory, changed)):
        shards.add(_remove(db, path, counts))
    db.executemany("DELETE FROM files WHERE path = ?", ((p,) for p, b in changed.items() if not b))
    db.executemany("REPLACE INTO files VALUES (?, ?)", sorted(c for c in changed.items() if c[1]))
    # Numbers are never reused, so that a row's number tells which commits already had it.
    first = (index.meta("last_row") or 0) + 1
    for batch in _batches(enumerate(rows, first)):
        shards |= _insert(db, batch, counts)
        db.execute("REPLACE INTO meta VALUES ('last_row', ?)", (batch[-1][0],))
        if len(counts) > _MAX_HELD_COUNTS:
            _save_counts(db, counts)
    _save_counts(db, counts)
    db.executemany("REPLACE INTO touched_shards VALUES (?)", ((shard,) for shard in shards))
    _settle_ids(db, first)


def _changes(index: Index, store: Store, commit: str) -> Mapping[str, str | None]:
    old = index.meta("head")
    if old and store.remote:
        return store.diff(old, commit, index.files())
    if old:
        with suppress(NotFoundError):
            return store.diff(old, commit)
    return diff_trees(index.files(), store.tree(commit))


def _leave_to_other_release(index: Index, shards: Mapping[str, bytes]) -> None:
    """Keep the next commit from rewriting the shards that another release has just written.

    That release would write them back, and every commit would carry the whole catalog.
    """
    for shard, stored in shards.items():
        current = index.shard_text(shard)
        if stored != current and is_other_generation(stored, current):
            index.db.execute("DELETE FROM touched_shards WHERE shard = ?", (shard,))


def _rows(store: Store, wanted: dict[str, str], shards: dict[str, bytes]) -> Iterator[Row]:
    missing = dict(wanted)
    while shards:
        for row in load_rows(shards.popitem()[1]):
            if missing.get(row["path"]) == row["blob"]:
                del missing[row["path"]]
                yield row
    for batch in _batches(missing.items()):
        contents = store.read(blob for _, blob in batch)
        yield from (row_of_file(path, blob, contents[blob]) for path, blob in batch)


def _remove(db: sqlite3.Connection, path: str, counts: Counter[tuple[str, str]]) -> str:
    found = db.execute("SELECT n, shard, terms, line FROM rows WHERE path = ?", (path,)).fetchone()
    if not found:
        raise sqlite3.DatabaseError("a row is missing")
    n, shard, terms, line = found
    db.execute("DELETE FROM rows WHERE n = ?", (n,))
    if terms is not None:
        own = search_keys(parse_line(line)).labels
        db.execute("INSERT INTO search (search, rowid, terms) VALUES ('delete', ?, ?)", (n, terms))
        db.executemany(
            "DELETE FROM labels WHERE kind = ? AND key = ? AND n = ?", ((*key, n) for key in own)
        )
        counts.subtract(_counted(terms.split(), own))
        counts["total", "terms"] -= len(terms.split())
    return str(shard)


def _insert(
    db: sqlite3.Connection, batch: list[tuple[int, Row]], counts: Counter[tuple[str, str]]
) -> set[str]:
    """Add numbered rows to the index, and return their shards."""
    records = []
    shards = set()
    searchable = []
    labelled: list[tuple[str, str, int]] = []
    for n, row in batch:
        memory_id = row.get("id")
        status = row.get("status", "active") if memory_id else None
        text = None
        if status == "active":
            keys = search_keys(row)
            text = " ".join(keys.terms)
            searchable.append((n, text))
            labelled += ((*label, n) for label in keys.labels)
            counts.update(_counted(keys.terms, keys.labels))
            counts["total", "terms"] += len(keys.terms)
        shard = repo_paths.bucket(memory_id or row["path"])
        shards.add(shard)
        identity = (n, row["path"], memory_id, memory_id, shard, status, row.get("digest"))
        limits = (row.get("origin"), scope_text(row), row.get("expires"))
        records.append((*identity, *limits, text, dump_row(row)))
    db.executemany("INSERT INTO rows VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", records)
    db.executemany("INSERT INTO search (rowid, terms) VALUES (?, ?)", searchable)
    db.executemany("INSERT INTO labels VALUES (?, ?, ?)", labelled)
    return shards


def _save_counts(db: sqlite3.Connection, counts: Counter[tuple[str, str]]) -> None:
    db.executemany(
        "INSERT INTO counts VALUES (?, ?, ?) "
        "ON CONFLICT DO UPDATE SET count = count + excluded.count",
        ((*key, change) for key, change in sorted(counts.items()) if change),
    )
    db.executemany(
        "DELETE FROM counts WHERE kind = ? AND key = ? AND count <= 0",
        (key for key, change in counts.items() if change < 0),
    )
    counts.clear()


def _counted(terms: list[str], own: set[tuple[str, str]]) -> list[tuple[str, str]]:
    labels = (label for label in own if label[0] in ("tag", "language"))
    return [("total", "memories"), *labels, *(("term", term) for term in set(terms))]


def _settle_ids(db: sqlite3.Connection, first_new: int) -> None:
    """Where files claim one id, the one named after it keeps it and the others get a suffix."""
    renamed = db.execute(
        "SELECT claimed, n FROM rows INDEXED BY rows_amiss "
        "WHERE (id IS NULL OR id != claimed) AND id IS NOT NULL"
    ).fetchall()
    db.executemany("UPDATE rows SET id = ? WHERE n = ?", renamed)
    clashing = db.execute(
        "SELECT a.id FROM rows a NOT INDEXED CROSS JOIN rows b ON a.id = b.id AND a.n != b.n "
        "WHERE a.n >= ?",
        (first_new,),
    ).fetchall()
    for claimed in {found[0] for found in renamed + clashing}:
        from cyberbrain.domain.identity import alternative_ids

        paths = [path for (path,) in db.execute("SELECT path FROM rows WHERE id = ?", (claimed,))]
        paths.sort(key=lambda path: (repo_paths.stem(path) != claimed, path))
        db.executemany(
            "UPDATE rows SET id = ? WHERE path = ?",
            [(next(alternative_ids(claimed, path)), path) for path in paths[1:]],
        )


def _batches(items: Iterable[_T]) -> Iterator[list[_T]]:
    queue = iter(items)
    while batch := list(islice(queue, _BATCH)):
        yield batch
