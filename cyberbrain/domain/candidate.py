"""A candidate: changes that await a human's decision, and its file on the inbox branch."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from cyberbrain.domain import repo_paths, stamps
from cyberbrain.domain.document import Document, render
from cyberbrain.domain.fields import clean_field, clean_fields
from cyberbrain.domain.identity import digest, id_from_summary, statement_hash
from cyberbrain.domain.memory import DEFAULTS, Fields, Memory
from cyberbrain.errors import InputError
from cyberbrain.text.charset import decode_utf8

Action = Literal["add", "update", "retire", "consolidate"]
ACTIONS: tuple[Action, ...] = get_args(Action)
# A candidate's id starts with this much of its fingerprint, so the records that may remember a
# rejection of it can be found by name.
FINGERPRINT_PREFIX = 6

_UNHASHED = ("created", "updated", "source")
# Release 0.1 takes a candidate with one of these for a forgery, and tells the person to drop it.
_EXTENDED_KEYS = frozenset(("commands", "errors", "interrupt", "folders"))
_PROVENANCE_KEYS = ("source", "reason", "proposed_by", "agent", "project", "proposed_at")
_BLOCK = re.compile(r"^(`{4,})change\n(.*?)\n\1$", re.DOTALL | re.MULTILINE)


@dataclass(frozen=True, slots=True)
class Change:
    """One action on one memory.

    `fields` holds a new memory whole, or just what an update names. `base` is the version that
    the change was made against. A `generated` id gives way to another if it is taken.
    """

    action: Action
    id: str
    fields: Fields = field(default_factory=dict)
    base: str | None = None
    generated: bool = False

    @classmethod
    def add(cls, raw: Mapping[str, Any]) -> Change:
        fields = {key: value for key, value in clean_fields(raw).items() if value != DEFAULTS[key]}
        if "summary" not in fields:
            raise InputError("A memory needs a summary: the sentence you would tell a colleague")
        given = fields.pop("id", None)
        return cls("add", given or id_from_summary(fields["summary"]), fields, generated=not given)

    @classmethod
    def update(cls, memory_id: str, raw: Mapping[str, Any], base: str | None = None) -> Change:
        """A change to some fields. With no `base`, it applies to the version at submission."""
        fields = clean_fields(raw)
        if fields.pop("id", memory_id) != memory_id:
            raise InputError("An id cannot be changed. Add a new memory and retire this one")
        if fields.get("summary") == "":
            raise InputError("A memory needs a summary. To withdraw it, retire it instead")
        return cls("update", memory_id, fields, base)

    @classmethod
    def retire(cls, memory_id: str, base: str | None = None) -> Change:
        return cls("retire", memory_id, base=base)

    @classmethod
    def consolidate(cls, memory: Memory, into: str) -> Change:
        return cls("consolidate", memory.id, {"merged_into": into}, memory.version)

    def applied_to(self, memory: Memory | None) -> Memory:
        """The memory as this change would leave it. An `add` takes None."""
        status = {"retire": "retired", "consolidate": "consolidated"}.get(self.action)
        values: Fields = {"id": self.id, **self.fields}
        if memory:
            values = vars(memory) | values
        if status:
            values["status"] = status
        if values.get("status") != "consolidated":
            values["merged_into"] = None
        if "body" in self.fields:
            values["body_tokens"] = 0
        return Memory(**values)

    def canonical(self, *, with_base: bool) -> list[object]:
        """The form that is hashed. Stored ids depend on it, so it must never change."""
        fields = {key: value for key, value in self.fields.items() if key not in _UNHASHED}
        for key, value in fields.items():
            if isinstance(value, list):
                fields[key] = sorted(value)
        memory_id = None if self.generated else self.id
        if with_base:
            return [self.action, memory_id, fields, self.base]
        return [self.action, memory_id, fields, False]


@dataclass(frozen=True, slots=True)
class Candidate:
    """Changes that are decided together, with who proposed them, from where and why."""

    changes: list[Change]
    source: str
    reason: str = ""
    proposed_by: str = field(default_factory=stamps.person)
    agent: str = ""
    project: str = ""
    proposed_at: str = field(default_factory=stamps.now)
    attempt: int = 1
    # What a rejection or revert is remembered by.
    fingerprint: str = field(init=False)
    # Covers the changes, but not times, proposer or generated ids.
    hash: str = field(init=False)

    def __post_init__(self) -> None:
        fingerprint = _fingerprint(self.changes)
        content = digest([change.canonical(with_base=True) for change in self.changes], 14)
        object.__setattr__(self, "fingerprint", fingerprint)
        object.__setattr__(self, "hash", fingerprint[:FINGERPRINT_PREFIX] + content)

    @property
    def id(self) -> str:
        return f"{self.hash}-{self.attempt}"

    @property
    def path(self) -> str:
        """Its file on the inbox branch."""
        extended = any(change.fields.keys() & _EXTENDED_KEYS for change in self.changes)
        return repo_paths.candidate_path(self.id, extended=extended)


def render_candidate(candidate: Candidate) -> str:
    provenance = {
        key: getattr(candidate, key) for key in _PROVENANCE_KEYS if getattr(candidate, key)
    }
    blocks = "\n\n".join(map(_render_change, candidate.changes))
    return render({"candidate": candidate.id, **provenance}, blocks)


def parse_candidate(data: bytes, cid: str) -> Candidate:
    """Parse a candidate's file. Raises `InputError` unless its changes hash to `cid`."""
    document = Document.parse(decode_utf8(data).replace("\r\n", "\n"))
    changes = [_parse_change(block[2]) for block in _BLOCK.finditer(document.body)]
    attempt = cid.rpartition("-")[2]
    if not changes or not attempt.isdecimal():
        raise InputError("it is not a candidate file")
    provenance: Fields = {key: str(document.fields.get(key, "")) for key in _PROVENANCE_KEYS}
    provenance["source"] = clean_field("source", provenance["source"] or "learned")
    candidate = Candidate(changes, **provenance, attempt=int(attempt))
    if candidate.id != cid:
        raise InputError("its text no longer matches its id, so it was changed after its proposal")
    return candidate


def _fingerprint(changes: list[Change]) -> str:
    members = sorted(change.id for change in changes if change.action == "consolidate")
    if members:
        return digest(["fusion", members])
    if changes[0].action == "add":
        return statement_hash(changes[0].applied_to(None))
    return digest([change.canonical(with_base=False) for change in changes])


def _render_change(change: Change) -> str:
    fields = dict(change.fields)
    body = fields.get("body", "")
    if body:  # An empty one stays in the header, where it means "clear the body".
        del fields["body"]
    header: Fields = {"action": change.action, "id": change.id}
    if change.base:
        header["base"] = change.base
    if change.generated:
        header["generated"] = True
    text = render(header | fields, body).removesuffix("\n")
    fence = "`" * max([4, *(len(run) + 1 for run in re.findall("`+", text))])
    return f"{fence}change\n{text}\n{fence}"


def _parse_change(text: str) -> Change:
    document = Document.parse(text)
    raw = dict(document.fields)
    action = raw.pop("action", None)
    base = raw.pop("base", None)
    generated = raw.pop("generated", None)
    if document.body:
        raw["body"] = document.body
    fields = clean_fields(raw)
    needs_base = action != "add"
    if action not in ACTIONS or not fields.get("id") or needs_base != isinstance(base, str):
        raise InputError("one of its changes is incomplete")
    if action == "add" and not fields.get("summary"):
        raise InputError("its new memory has no summary")
    return Change(action, fields.pop("id"), fields, base, generated == "true")
