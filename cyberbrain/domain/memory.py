"""A memory, and the limits on one."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import date
from typing import Any, Literal, TypedDict, get_args

MemoryKind = Literal["preference", "workflow", "pitfall", "example", "decision", "fact"]
MemorySource = Literal["taught", "learned", "document", "scan", "dream"]
MemoryStatus = Literal["active", "retired", "consolidated"]
KINDS: tuple[MemoryKind, ...] = get_args(MemoryKind)
SOURCES: tuple[MemorySource, ...] = get_args(MemorySource)
STATUSES: tuple[MemoryStatus, ...] = get_args(MemoryStatus)
# The fields by which a task or a tool call calls a memory up.
CUE_KEYS = ("triggers", "commands", "errors", "paths")

MAX_ID_LENGTH = 64
MAX_SUMMARY_LENGTH = 500
MAX_HEADER_BYTES = 64 * 1024
MAX_MEMORY_BYTES = 1024 * 1024

Fields = dict[str, Any]


@dataclass(frozen=True, kw_only=True)
class Memory:
    """One lesson. With a body it is a module; without, a fragment.

    Dates are ISO strings. `version` is the blob SHA of the file at `path`. A memory that comes
    from the catalog has no `body` yet; `body_tokens` says how long that is.
    """

    id: str
    kind: MemoryKind = "fact"
    summary: str
    tags: list[str] = field(default_factory=list)
    triggers: list[str] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    commands: list[str] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    interrupt: bool = False
    agents: list[str] = field(default_factory=list)
    projects: list[str] = field(default_factory=list)
    folders: list[str] = field(default_factory=list)
    always: bool = False
    expires: str | None = None
    needs: list[str] = field(default_factory=list)
    provides: list[str] = field(default_factory=list)
    cost: float = 1
    status: MemoryStatus = "active"
    merged_into: str | None = None
    source: MemorySource = "taught"
    origin: str | None = None
    origin_hash: str | None = None
    created: str | None = None
    updated: str | None = None
    body: str = ""
    body_tokens: int = 0
    version: str = ""
    path: str = ""

    @property
    def is_fragment(self) -> bool:
        return not (self.body or self.body_tokens)

    @property
    def is_scoped(self) -> bool:
        """Whether it is limited to some agents, projects or folders."""
        return bool(self.agents or self.projects or self.folders)

    @property
    def scope(self) -> str:
        return describe_scope(self.agents, self.projects, self.folders)

    def header(self) -> Fields:
        """The frontmatter: every key that differs from its default, and `kind` and `source`."""
        values = vars(self)
        return {
            key: values[key]
            for key in HEADER_KEYS
            if values[key] != DEFAULTS[key] or key in ("kind", "source")
        }


DEFAULTS: Fields = vars(Memory(id="", summary=""))
HEADER_KEYS = tuple(DEFAULTS)[: tuple(DEFAULTS).index("body")]


class MemoryFields(TypedDict, total=False):
    """What a caller may set beside the summary. None leaves a field alone; empty clears it."""

    id: str | None
    kind: str | None
    body: str | None
    tags: Sequence[str] | None
    triggers: Sequence[str] | None
    paths: Sequence[str] | None
    commands: Sequence[str] | None
    errors: Sequence[str] | None
    interrupt: bool | None
    agents: Sequence[str] | None
    projects: Sequence[str] | None
    folders: Sequence[str] | None
    always: bool | None
    expires: str | date | None
    needs: Sequence[str] | None
    provides: Sequence[str] | None
    cost: float | None


AUTHORED_KEYS = ("summary", *MemoryFields.__annotations__)


def describe_scope(agents: Sequence[str], projects: Sequence[str], folders: Sequence[str]) -> str:
    """Where a memory applies, in words."""
    limits = []
    if projects:
        limits.append(f"project {', '.join(projects)}")
    if folders:
        limits.append(f"folder {', '.join(folders)}")
    if agents:
        limits.append(f"agent {', '.join(agents)}")
    return "; ".join(limits) or "everywhere"


def split_id(memory_id: str) -> tuple[str, str]:
    """Split `MOUNT:id` into the mount's name and the bare id. A plain id has the mount ""."""
    mount, colon, bare_id = memory_id.partition(":")
    if not colon:
        return "", memory_id
    return mount, bare_id
