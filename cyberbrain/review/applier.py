"""Applies candidates to a commit, with the checks that keep a write from overwriting anything."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from functools import cached_property
from itertools import chain

from cyberbrain.domain import repo_paths, stamps
from cyberbrain.domain.candidate import Action, Candidate, Change
from cyberbrain.domain.codec import parse_memory, render_memory, rewrite_memory
from cyberbrain.domain.fields import clean_field
from cyberbrain.domain.identity import alternative_ids, content_hash
from cyberbrain.domain.memory import MAX_HEADER_BYTES, MAX_MEMORY_BYTES, Fields, Memory
from cyberbrain.errors import ConflictError, InputError, NextStep
from cyberbrain.review.commit_builder import CommitBuilder
from cyberbrain.review.merge import combine, says_the_same
from cyberbrain.secrets import refuse_secrets
from cyberbrain.stores.base import blob_sha
from cyberbrain.text.display import one_line, shorten, visible
from cyberbrain.text.terms import estimate_tokens

_SHOWN_CHARACTERS = 1500
_ROUTING_KEYS = (
    "kind",
    "tags",
    "triggers",
    "paths",
    "commands",
    "errors",
    "interrupt",
    "always",
    "expires",
    "cost",
)


class Applier:
    """Stages changes on a snapshot. Each sees the earlier ones, so a commit can hold many."""

    def __init__(self, builder: CommitBuilder) -> None:
        self._builder = builder
        self._snapshot = builder.snapshot
        self._paths: dict[str, str] = {}
        self._digests: dict[str, str] = {}
        self._folder_sizes = Counter[str]()
        self._today = stamps.today()

    def read_ahead(self, candidates: Iterable[Candidate]) -> None:
        """Fetch in one go the files that these candidates change."""
        changes = (c for candidate in candidates for c in candidate.changes if c.action != "add")
        memories = (self._snapshot.index.get(change.id) for change in changes)
        self._snapshot.read(memory.version for memory in memories if memory)

    def current(self, memory_id: str) -> Memory | None:
        """Return the whole memory, as this commit would have it."""
        path = self._paths.get(memory_id)
        if path:
            data = self._file(path)
            return parse_memory(data, path, blob_sha(data))
        return self._stored(memory_id)

    def _stored(self, memory_id: str) -> Memory | None:
        memory = self._snapshot.index.get(memory_id)
        if memory is None:
            return None
        return self._snapshot.with_bodies([memory])[0]

    def duplicate_of(self, memory: Memory) -> Memory | None:
        """Return an exact duplicate of any status, preferring an active one."""
        digest = content_hash(memory)
        if digest in self._digests:
            return self.current(self._digests[digest])
        stored = (m for m in self._snapshot.index.with_digest(digest) if m.id not in self._paths)
        step = self._steps_by_plain_digest.get(digest)
        if step and step.id in self._paths:
            step = None
        return next(stored, step)

    @cached_property
    def _steps_by_plain_digest(self) -> dict[str, Memory]:
        """Fragments that are steps, by their hash without labels: a bare repeat adds nothing."""
        steps = (entry.memory for entry in self._snapshot.index.labelled("step"))
        return {
            content_hash(replace(step, needs=[], provides=[])): step
            for step in steps
            if step.is_fragment
        }

    def free_id(self, change: Change) -> str:
        """Return the id that a new memory will get. Raises `IdTakenError` for a chosen one."""
        if not self._is_taken(change.id):
            return change.id
        if change.generated:
            choices = alternative_ids(change.id, content_hash(change.applied_to(None)))
            return next(choice for choice in choices if not self._is_taken(choice))
        raise IdTakenError(change.id)

    def apply(self, candidate: Candidate) -> list[tuple[Action, str]]:
        """Stage all of the candidate or none, and return each action with its memory's id."""
        results = [self._result(change, candidate) for change in candidate.changes]
        done: list[tuple[Action, str]] = []
        for change, (memory, _) in zip(candidate.changes, results, strict=True):
            if change.action == "add" and self._is_taken(memory.id):
                done.append(("update", memory.id))  # It was merged into its duplicate.
            else:
                done.append((change.action, memory.id))
        if len(results) > 1:
            for _, data in results:
                refuse_secrets((data or b"").decode(errors="replace"), "the memory")
        for memory, data in results:
            if data is not None:
                self._builder.put_memory(memory, data)
                self._paths[memory.id] = memory.path
                if memory.status == "active":
                    self._digests[content_hash(memory)] = memory.id
        return done

    def _result(self, change: Change, candidate: Candidate) -> tuple[Memory, bytes | None]:
        """Return the memory after the change, and its file unless nothing needs writing."""
        if change.action == "add":
            return self._add(change, candidate)
        before = self.current(change.id)
        if before and says_the_same(before, change.applied_to(before)):
            return before, None
        stored = self._stored(change.id)
        if not before or not stored or not stored.version.startswith(change.base or "-"):
            raise _stale_base_error(change, stored, candidate)
        if change.id not in self._paths:
            return self._rewrite(change.applied_to(before))
        combined = combine(change, stored, before)
        if not combined:
            raise RivalChangeError(stored)
        return self._rewrite(combined)

    def _rewrite(self, memory: Memory) -> tuple[Memory, bytes]:
        data = rewrite_memory(self._file(memory.path), replace(memory, updated=self._today))
        try:
            return parse_memory(data, memory.path, blob_sha(data)), data
        except InputError as error:
            raise InputError(f"Cannot save {memory.id}: {error.problem}.") from error

    def _add(self, change: Change, candidate: Candidate) -> tuple[Memory, bytes | None]:
        memory = change.applied_to(None)
        duplicate = None
        if len(candidate.changes) == 1 and memory.status == "active":
            duplicate = self.duplicate_of(memory)
        if duplicate and duplicate.status == "active":
            # It landed while this one waited. What else was approved here is added to it.
            whole = self.current(duplicate.id) or duplicate
            merged = _merge_routing(whole, change)
            if merged == whole:
                return (whole, None)
            return self._rewrite(merged)
        memory_id = self.free_id(change)
        memory = replace(
            memory,
            id=memory_id,
            path=self._free_path(memory.kind, memory_id),
            source=change.fields.get("source", candidate.source),
            created=memory.created or self._today,
            updated=memory.updated or self._today,
            body_tokens=estimate_tokens(memory.body),
        )
        data = render_within_limits(memory)
        return replace(memory, version=blob_sha(data)), data

    def _is_taken(self, memory_id: str) -> bool:
        return memory_id in self._paths or self._snapshot.index.get(memory_id) is not None

    def _free_path(self, kind: str, memory_id: str) -> str:
        index = self._snapshot.index
        if kind not in self._folder_sizes:
            in_the_way = index.blobs([repo_paths.MEMORIES[:-1], repo_paths.MEMORIES + kind])
            if in_the_way:
                raise ConflictError(
                    f"The file {min(in_the_way)} is where a folder must go. Rename it."
                )
            files = index.files(f"{repo_paths.MEMORIES}{kind}/", limit=repo_paths.MAX_FOLDER_FILES)
            self._folder_sizes[kind] = len(files)
        self._folder_sizes[kind] += 1
        crowded = self._folder_sizes[kind] > repo_paths.MAX_FOLDER_FILES
        # A file of that name may hold another id, or be unreadable. It is never written over.
        names = chain([memory_id], alternative_ids(memory_id, "file"))
        paths = (repo_paths.memory_path(kind, name, crowded=crowded) for name in names)
        return next(p for p in paths if p not in self._builder.files and not index.blob(p))

    def _file(self, path: str) -> bytes:
        return self._builder.files.get(path) or self._snapshot.read_file(path) or b""


def _merge_routing(duplicate: Memory, change: Change) -> Memory:
    """Return the duplicate with the change's routing fields. Lists are joined."""
    values: Fields = {key: change.fields[key] for key in _ROUTING_KEYS if key in change.fields}
    for key, value in values.items():
        if isinstance(value, list):
            values[key] = clean_field(key, [*getattr(duplicate, key), *value])
    return replace(duplicate, **values)


def render_within_limits(memory: Memory) -> bytes:
    """Render the memory as a new file. Raises `InputError` if it is too large to be read back."""
    data = render_memory(memory).encode()
    if len(data) > MAX_MEMORY_BYTES:
        raise InputError("The memory is over the limit of 1 MB. Split it up.")
    if len(data) - len(memory.body.encode()) > MAX_HEADER_BYTES:
        raise InputError("The frontmatter is over the limit of 64 KB. Move text to the body.")
    return data


def _stale_base_error(
    change: Change, current: Memory | None, candidate: Candidate
) -> ConflictError:
    if not current:
        return ConflictError(
            f"The memory {change.id} was deleted or cannot be read, so nothing was written.",
            NextStep("drop_candidate", candidate=candidate.id),
        )
    proposed = change.applied_to(current)
    keys = ["summary", *change.fields]
    if change.action != "update" or current.status != "active":
        keys.append("status")

    def shown(memory: Memory) -> str:
        lines = []
        for key in dict.fromkeys(keys):
            value = getattr(memory, key)
            if isinstance(value, list):
                value = ", ".join(value)
            lines.append("  " + shorten(visible(f"{key}: {value}"), _SHOWN_CHARACTERS))
        return "\n".join(lines)

    return StaleBaseError(
        f"The memory {one_line(change.id)} has changed since this was proposed, so nothing was "
        f"written.\nNow (version {current.version[:12]}):\n{shown(current)}\n"
        f"Proposed (against version {(change.base or '')[:12]}):\n{shown(proposed)}\n",
        current.version,
    )


class StaleBaseError(ConflictError):
    """A change was made against another version than the current one, which is `version`."""

    def __init__(self, problem: str, version: str) -> None:
        super().__init__(problem, NextStep("repeat_on_version", version=version[:12]))
        self.version = version


class RivalChangeError(ConflictError):
    """Two changes in one commit are to the same memory, and cannot be merged."""

    def __init__(self, memory: Memory) -> None:
        super().__init__(f"“{memory.summary}” is changed twice, in ways that clash.")
        self.memory_id = memory.id


class IdTakenError(ConflictError):
    """Another memory has the id that was chosen for a new one."""

    def __init__(self, memory_id: str) -> None:
        problem = f"The id {memory_id} is taken, and nothing was overwritten."
        super().__init__(problem, NextStep("choose_id", id=memory_id))
