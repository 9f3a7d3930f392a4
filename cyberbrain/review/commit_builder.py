"""Builds a commit. Every file is scanned for secrets as it is staged."""

from __future__ import annotations

from dataclasses import replace

from cyberbrain.catalog import generated, updater
from cyberbrain.catalog.index import parse_line
from cyberbrain.catalog.rows import dump_row, row_of
from cyberbrain.catalog.snapshot import Snapshot
from cyberbrain.domain import repo_paths
from cyberbrain.domain.decision import Decision, render_decision
from cyberbrain.domain.memory import Memory
from cyberbrain.secrets import refuse_secrets
from cyberbrain.stores.base import blob_sha
from cyberbrain.text.charset import decode_expecting_utf8
from cyberbrain.text.display import one_line, shorten

RECORD_TRAILER = "Decision: "

_MAX_TRAILERS = 20


class CommitBuilder:
    """Changes to one branch, on top of `snapshot`. Nothing is stored until it is committed."""

    def __init__(self, snapshot: Snapshot) -> None:
        self.snapshot = snapshot
        self.files: dict[str, bytes | None] = {}
        self.subject = ""
        self._rows: dict[str, str] = {}
        self._records: list[str] = []

    def put(self, path: str, data: bytes | None, what: str) -> None:
        """Stage a file, or with None its removal. `what` names it if it holds a secret."""
        if data is not None:
            refuse_secrets(text := decode_expecting_utf8(data), what)
            if repo_paths.stem(path) not in text:
                refuse_secrets(path, f"the name of {what}")
        self.files[path] = data

    def put_memory(self, memory: Memory, data: bytes) -> None:
        self.put(memory.path, data, "the memory")
        self._rows[memory.path] = dump_row(row_of(memory))

    def put_record(self, decision: Decision) -> None:
        # Its lists can be huge, and hold only hashes and the ids of memories that have passed.
        header = render_decision(replace(decision, changes=[], fingerprints=[]))
        refuse_secrets(header, "the decision record")
        path = repo_paths.decision_path(decision.candidate)
        self.files[path] = render_decision(decision).encode()
        self._records.append(decision.candidate)

    def commit_to_inbox(self, head: str | None) -> None:
        self.snapshot.store.commit(repo_paths.INBOX_BRANCH, head, self.files, self._message())

    def commit_to_main(self) -> str:
        """Commit the files with an updated catalog, and bring the index to that commit."""
        index = self.snapshot.index
        message = self._message()
        updater.apply_changes(index, _blobs(self.files), map(parse_line, self._rows.values()))
        self._rows.clear()  # Frees memory during a large import.
        catalog = generated.outdated_files(index)
        updater.apply_changes(index, _blobs(catalog), ())
        index.db.execute("DELETE FROM touched_shards")
        policy = self.files.get(repo_paths.POLICY)
        if policy:
            updater.set_policy(index, policy)
        commit = self.snapshot.commit
        if self.files or catalog:
            commit = self.snapshot.store.commit(None, commit, self.files | catalog, message)
        updater.set_head(index, commit)
        return commit

    def _message(self) -> str:
        lines = [shorten(one_line(self.subject), 100), ""]
        # `log` finds the records by these lines, which saves it comparing two trees.
        if len(self._records) <= _MAX_TRAILERS:
            lines += [RECORD_TRAILER + candidate for candidate in self._records]
        message = "\n".join(lines).strip()
        refuse_secrets(message, "the commit message")
        return message


def _blobs(files: dict[str, bytes | None]) -> dict[str, str | None]:
    return {path: None if data is None else blob_sha(data) for path, data in files.items()}
