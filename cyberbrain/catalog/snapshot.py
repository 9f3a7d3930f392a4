"""One brain at one commit. Everything in an answer comes from a snapshot."""

from __future__ import annotations

import json
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from cyberbrain.catalog.index import Index
from cyberbrain.catalog.rows import SECRET_PROBLEM, Row
from cyberbrain.domain import repo_paths
from cyberbrain.domain.memory import Memory, split_id
from cyberbrain.errors import InputError, NextStep, NotFoundError, RefusedError
from cyberbrain.stores.base import Store
from cyberbrain.text.display import one_line

if TYPE_CHECKING:
    from cyberbrain.domain.policy import Policy


class Snapshot:
    """Valid only inside the `Repository.snapshot` block that gave it."""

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
        if memory := self.index.get(memory_id.lower()) or self.index.at_path(memory_id):
            return memory
        for _, row in self.index.problem_rows():
            if "problem" in row and repo_paths.stem(row["path"]) == memory_id:
                error = RefusedError if row["problem"].startswith(SECRET_PROBLEM) else InputError
                raise error(describe_problems(None, row))
        from cyberbrain.secrets import mask_secrets

        shown = mask_secrets(memory_id)[:80]
        step = NextStep("find_memory")
        mount, bare_id = split_id(shown)
        if mount:
            step = NextStep("use_mount", mount=mount, id=bare_id)
        raise NotFoundError(f"There is no memory {shown!r} at commit {self.commit[:12]}.", step)

    def with_bodies(self, memories: Sequence[Memory]) -> list[Memory]:
        """The same memories, whole. Fragments cost no read."""
        if not (modules := [memory.version for memory in memories if memory.body_tokens]):
            return list(memories)
        from cyberbrain.domain.codec import read_body

        contents = self.read(modules)
        return [
            replace(memory, body=read_body(contents[memory.version], memory))
            if memory.body_tokens
            else memory
            for memory in memories
        ]

    def read(self, blobs: Iterable[str]) -> dict[str, bytes]:
        """Each blob is fetched once, so asking for many ahead of time saves requests."""
        wanted = list(blobs)
        if missing := [blob for blob in wanted if blob not in self._contents]:
            self._contents |= self.store.read(missing)
        return {blob: self._contents[blob] for blob in wanted}

    def read_file(self, path: str) -> bytes | None:
        blob = self.index.blob(path)
        return self.read([blob])[blob] if blob else None


def describe_problems(served_as: str | None, row: Row) -> str:
    """What to tell a person about an entry of `Index.amiss`."""
    path = one_line(row["path"])
    if served_as:
        return f"{path} repeats the id {row['id']}, so it is served as {served_as}."
    if row["problem"].startswith(SECRET_PROBLEM):
        from cyberbrain.secrets import mask_secrets

        return f"Withheld {mask_secrets(path)}: {row['problem']}. Run `cyberbrain doctor`."
    return f"Skipped {path}: {one_line(row['problem'])}."
