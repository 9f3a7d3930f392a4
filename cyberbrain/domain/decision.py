"""A decision record: who approved or rejected what, when, how and why."""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from itertools import chain

from cyberbrain.domain import stamps
from cyberbrain.domain.document import Document, render
from cyberbrain.text.charset import decode_utf8

VIAS = ("terminal", "flag", "web", "policy")
REVERT_SUFFIX = "-revert"

_LISTED = re.compile(r"^- ([a-z]+) (\S+)", re.MULTILINE)
_IN_BODY = ("changes", "fingerprints")


@dataclass(frozen=True, kw_only=True)
class Decision:
    """`decision` is `approved`, `rejected`, `superseded` or `reverted`.

    `changes` are pairs of an action and a memory's id. The fingerprints of an approval are
    kept in case it is reverted; those of any other decision are not raised again.
    """

    candidate: str
    decision: str
    via: str
    by: str = field(default_factory=stamps.person)
    at: str = field(default_factory=stamps.now)
    policy: str = ""
    reason: str = ""
    source: str = ""
    proposed_by: str = ""
    agent: str = ""
    project: str = ""
    proposed_at: str = ""
    superseded_by: str = ""
    reverts: str = ""
    changes: list[tuple[str, str]] = field(default_factory=list)
    fingerprints: list[str] = field(default_factory=list)

    @property
    def declined(self) -> list[str]:
        """The fingerprints that must not be proposed again."""
        if self.decision == "approved":
            return []
        return self.fingerprints


def render_decision(decision: Decision) -> str:
    header = {key: value for key, value in vars(decision).items() if value and key not in _IN_BODY}
    # The lists go in the body, as those of a batch would pass the limit on frontmatter.
    listed = chain(decision.changes, (("fingerprint", value) for value in decision.fingerprints))
    return render(header, "\n".join(f"- {name} {value}" for name, value in listed))


def parse_decision(data: bytes, cid: str) -> Decision:
    document = Document.parse(decode_utf8(data))
    keys = Decision.__dataclass_fields__.keys() - {*_IN_BODY, "candidate"}
    listed = _LISTED.findall(document.body)
    return Decision(
        candidate=cid,
        changes=[(name, value) for name, value in listed if name != "fingerprint"],
        fingerprints=[value for name, value in listed if name == "fingerprint"],
        **{key: str(document.fields.get(key, "")) for key in keys},
    )
