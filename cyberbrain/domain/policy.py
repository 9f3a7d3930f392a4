"""`brain.yaml`: the repository's format, and its owner's policy."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from cyberbrain.domain import repo_paths
from cyberbrain.domain.document import Document
from cyberbrain.domain.fields import clean_field
from cyberbrain.errors import InputError, RefusedError
from cyberbrain.text.charset import decode_expecting_utf8

APPROVALS = ("any", "terminal")
AUTO_APPROVALS = ("learned", "document", "dream", "corrections")

_FORMAT = re.compile(
    r"""^[ \t"']*format[ \t"']*:[ \t"']*(\d{1,9})\b""", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True)
class Policy:
    """`approval: terminal` disables `--yes`. `auto_approve` lists what lands without review."""

    approval: str = "any"
    auto_approve: list[str] = field(default_factory=list)


def parse_policy(data: bytes) -> Policy:
    """Raises `RefusedError` for a newer format. What we cannot make out grants nothing."""
    if not (number := _FORMAT.search(decode_expecting_utf8(data))):
        raise InputError(
            f"{repo_paths.POLICY} has no line `format: 1`. Add one in a clone, and push."
        )
    if int(number[1]) > repo_paths.FORMAT:
        raise RefusedError(
            f"This brain is in format {number[1]}, and this release reads up to format "
            f"{repo_paths.FORMAT}. Upgrade CyberBrain on this machine."
        )
    try:
        return stated_policy(data)
    except InputError:
        return Policy("terminal")


def stated_policy(data: bytes) -> Policy:
    """Raises `InputError` if the file cannot be made out."""
    try:
        fields = Document.parse_header(decode_expecting_utf8(data)).fields
        wanted = [name.lower() for name in clean_field("tags", fields.get("auto_approve"))]
    except InputError:
        raise InputError(
            f"{repo_paths.POLICY} is not all `key: value` lines, so nothing is approved by policy "
            "or without asking a person. Correct it in a clone, and push."
        ) from None
    is_open = str(fields.get("approval") or "any").lower() == "any"
    return Policy("any" if is_open else "terminal", [n for n in AUTO_APPROVALS if n in wanted])


def rewrite_policy(data: bytes, policy: Policy) -> bytes:
    stated_policy(data)
    return Document.parse_header(decode_expecting_utf8(data)).header_text(vars(policy)).encode()
