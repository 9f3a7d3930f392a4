"""One brain at one commit. Everything in an answer comes from a snapshot."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cyberbrain.catalog.index import Index
from cyberbrain.catalog.rows import Row, holds_secret
from cyberbrain.domain import repo_paths
from cyberbrain.domain.memory import Memory, split_id
from cyberbrain.errors import InputError, NextStep, NotFoundError, RefusedError
from cyberbrain.stores.base import Store
from cyberbrain.text.display import one_line

if TYPE_CHECKING:
    from cyberbrain.domain.policy import Policy


class Snapshot:
    """A store and its index at one commit, valid inside the `Repository.snapshot` block."""

    def __init__(
        self, store: Store, index: Index, commit: str, last_row: int | None = None
    ) -> None:
        """`last_row` is given if the index has moved on: later rows are not this commit's."""
        self._last_row = last_row
        self.store = store
        self.index = index
        self.commit = commit
        self._contents: dict[str, bytes] = {}

    @property
    def policy(self) -> Policy:
        from cyberbrain.domain.policy import Policy

        return Policy(**json.loads(self.index.meta("policy")))

    def has_row(self, n: int) -> bool:
        """Whether a row of the index belongs to this commit."""
        return self._last_row is None or n <= self._last_row

    def require(self, memory_id: str) -> Memory:
        """The memory of any status, without its body. Raises `NotFoundError`."""
        memory_id = one_line(memory_id)
        memory = self.index.get(memory_id.lower()) or self.index.at_path(memory_id)
        if memory:
            return memory
        for _, row in self.index.problem_rows():
            if "problem" in row and repo_paths.stem(row["path"]) == memory_id:
                if holds_secret(row):
                    raise RefusedError(describe_problems(None, row))
                raise InputError(describe_problems(None, row))
        from cyberbrain.secrets import mask_secrets

        shown = mask_secrets(memory_id)[:80]
        step = NextStep("find_memory")
        mount, bare_id = split_id(shown)
        if mount:
            step = NextStep("use_mount", mount=mount, id=bare_id)
        raise NotFoundError(f"There is no memory {shown!r} at commit {self.commit[:12]}.", step)

    def with_bodies(self, memories: Sequence[Memory]) -> list[Memory]:
        """Return the memories with their bodies. One that has none costs no read."""
        blobs = [memory.version for memory in memories if memory.body_tokens]
        if not blobs:
            return list(memories)
        from cyberbrain.domain.codec import read_body

        contents = self.read(blobs)
        whole = []
        for memory in memories:
            if memory.body_tokens:
                memory = replace(memory, body=read_body(contents[memory.version], memory))
            whole.append(memory)
        return whole

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Return each blob's bytes. They are kept, so asking for many at once saves requests."""
        wanted = list(blobs)
        missing = [blob for blob in wanted if blob not in self._contents]
        if missing:
            self._contents |= self.store.read(missing)
        return {blob: self._contents[blob] for blob in wanted}

    def read_file(self, path: str) -> bytes | None:
        blob = self.index.blob(path)
        if not blob:
            return None
        return self.read([blob])[blob]


def describe_problems(served_as: str | None, row: Row) -> str:
    """Word an entry of `Index.problem_rows` for a person."""
    path = one_line(row["path"])
    if served_as:
        return f"{path} repeats the id {row['id']}, so it is served as {served_as}."
    if holds_secret(row):
        from cyberbrain.secrets import mask_secrets

        return f"Withheld {mask_secrets(path)}: {row['problem']}. Run `cyberbrain doctor`."
    return f"Skipped {path}: {one_line(row['problem'])}."
