"""What became of an import."""

from __future__ import annotations

from dataclasses import dataclass, field
from pathlib import Path

from cyberbrain.errors import CyberBrainError, InputError, SecretError
from cyberbrain.secrets import mask_secrets
from cyberbrain.text.display import one_line

_MAX_LISTED = 20


@dataclass(frozen=True, slots=True)
class Skipped:
    """A file, or one memory of it, that was left out. `reason` starts with any line number."""

    path: str
    reason: str
    secret: bool = False

    @classmethod
    def at(cls, path: Path, reason: object, line: int = 0, *, secret: bool = False) -> Skipped:
        if line:
            reason = f"line {line}: {reason}"
        name = str(path).encode(errors="replace").decode()
        return cls(mask_secrets(name), str(reason), secret)


@dataclass(frozen=True, kw_only=True)
class ImportReport:
    """Counts of memories.

    `proposed` went to the inbox and `approved` to the main branch; `updated` of those two change
    an earlier import. `waiting` were in the inbox already, `known` need no change, and `rejected`
    were declined before. `held` names the memories whose update waits because a person has changed
    them, and `orphaned` those that their file no longer states. `notes` says, by id, why the
    owner's policy left a memory for review, and `conflicts` which others a memory contradicts.
    `withdrawn` counts an earlier import's candidates that left the inbox, as their file now says
    otherwise. `ignored_keys` names, by file, the keys of a header or of JSON that gave no field.
    """

    commit: str
    files: int = 0
    proposed: int = 0
    approved: int = 0
    updated: int = 0
    waiting: int = 0
    known: int = 0
    rejected: int = 0
    withdrawn: int = 0
    held: list[str] = field(default_factory=list)
    orphaned: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)
    notes: dict[str, str] = field(default_factory=dict)
    conflicts: dict[str, list[str]] = field(default_factory=dict)
    ignored_keys: dict[str, list[str]] = field(default_factory=dict)


def describe_skipped(skipped: list[Skipped]) -> list[str]:
    """Return a line for each entry, up to a screenful."""
    lines = [one_line(f"{entry.path}: {entry.reason}") for entry in skipped[:_MAX_LISTED]]
    if len(skipped) > _MAX_LISTED:
        lines.append(f"{len(skipped) - _MAX_LISTED:,} more")
    return lines


def nothing_usable(skipped: list[Skipped]) -> CyberBrainError:
    """Return the error for an import in which everything was skipped."""
    message = "\n  ".join(["Nothing could be imported.", *describe_skipped(skipped)])
    if all(entry.secret for entry in skipped):
        return SecretError(message)
    return InputError(message)
