"""The brains that one answer draws on: the person's own, and any that are mounted."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, closing, contextmanager
from typing import Any, NamedTuple

from cyberbrain.catalog.snapshot import Snapshot, describe_problems
from cyberbrain.domain.memory import split_id
from cyberbrain.errors import CyberBrainError, InputError, StoreError
from cyberbrain.recall.mount_request import MountRequest
from cyberbrain.recall.scope import Scope
from cyberbrain.recall.usage import Usage
from cyberbrain.repository import IndexResetError, Repository

# A commit of the person's own brain, `NAME=SHA` for a mount, or a mapping such as `commits`.
Pins = str | Sequence[str] | Mapping[str, str] | None
OWN = "personal"

_MAX_WARNINGS = 5


class Mount(NamedTuple):
    """Another brain. Its always-on memories count as ordinary ones unless `always` is set."""

    name: str
    repository: Repository
    projects: Sequence[str] = ()
    always: bool = False
    # The standing order, as the settings hold it.
    share: Mapping[str, Any] | None = None


class Source(NamedTuple):
    """One brain at one commit."""

    name: str
    snapshot: Snapshot
    usage: Usage
    always: bool = True

    def qualified(self, memory_id: str) -> str:
        return memory_id if self.name == OWN else f"{self.name}:{memory_id}"


class Sources(NamedTuple):
    """`available` starts with the person's own brain. `unavailable` says why, by name."""

    available: list[Source]
    unavailable: dict[str, str]

    @property
    def commit(self) -> str:
        return self.available[0].snapshot.commit

    @property
    def commits(self) -> dict[str, str]:
        return {source.name: source.snapshot.commit for source in self.available}

    def owner_of(self, qualified_id: str) -> tuple[Source, str]:
        """The source that `id` or `NAME:id` belongs to, and the bare id."""
        name, bare = split_id(qualified_id)
        if name in self.unavailable:
            raise StoreError(f"The mount {name} is unavailable. {self.unavailable[name]}")
        mounted = (source for source in self.available if source.name == name)
        return next(((source, bare) for source in mounted), (self.available[0], qualified_id))

    def record_use(self, qualified_ids: Sequence[str], *, was_read: bool = False) -> None:
        """Count one use of each memory, in the brain that it belongs to."""
        owned = [self.owner_of(qualified) for qualified in qualified_ids]
        for source in self.available:
            ids = [bare for owner, bare in owned if owner is source]
            source.usage.record(ids)
            if was_read:
                source.usage.record_reads(ids)


def _parse_pins(at: Pins, known: Sequence[str]) -> dict[str, str]:
    if isinstance(at, Mapping):
        pins = dict(at)
    else:
        pins = {}
        for pin in [at] if isinstance(at, str) else at or ():
            name, _, commit = pin.rpartition("=")
            pins[name or OWN] = commit
    if unknown := sorted(pins.keys() - {OWN, *known}):
        raise InputError(
            f"{unknown[0][:40]!r} is not a mounted brain. Pin with SHA, or NAME=SHA for a mount."
        )
    return pins


@contextmanager
def open_sources(
    own: Repository,
    mounts: Sequence[Mount],
    at: Pins,
    scope: Scope | None = None,
    ids: Sequence[str] | None = None,
) -> Iterator[Sources]:
    """A failure of the person's own brain is raised; a mount that fails is named and left out.

    Only the mounts that apply in `scope`, or that one of the `ids` names, are asked.
    """
    pins = _parse_pins(at, [mount.name for mount in mounts])
    mounts = [
        mount
        for mount in mounts
        if (scope is None or scope.covers((), mount.projects))
        and (ids is None or any(named.startswith(f"{mount.name}:") for named in ids))
    ]
    with ExitStack() as stack:
        requests = []
        for mount in mounts:
            is_named = ids is not None or mount.name in pins
            request = MountRequest(mount.repository, pins.get(mount.name), is_named=is_named)
            requests.append(stack.enter_context(closing(request)))
        snapshot = stack.enter_context(own.snapshot(pins.get(OWN)))
        sources = Sources([Source(OWN, snapshot, Usage(own.local_folder))], {})
        for (name, repository, _, always, _), request in zip(mounts, requests, strict=True):
            try:
                snapshot = request.snapshot()
            except CyberBrainError as error:
                if isinstance(error, IndexResetError) or name in pins:
                    raise
                sources.unavailable[name] = error.explain(own.reporter.entrance)
                own.reporter.warn(f"Left out the mount {name}. {sources.unavailable[name]}")
            else:
                usage = Usage(repository.local_folder)
                sources.available.append(Source(name, snapshot, usage, always))
        _warn_of_bad_files(own, sources)
        yield sources


def _warn_of_bad_files(own: Repository, sources: Sources) -> None:
    for source in sources.available:
        amiss = source.snapshot.index.problem_rows(_MAX_WARNINGS + 1)
        where = "" if source.name == OWN else f"In {source.name}: "
        for served_as, row in amiss[:_MAX_WARNINGS]:
            own.reporter.warn(where + describe_problems(served_as, row))
        if len(amiss) > _MAX_WARNINGS:
            own.reporter.warn(f"{where}More files have problems. `cyberbrain doctor` lists them.")
