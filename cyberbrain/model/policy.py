"""`brain.yaml`: the repository's format, and its owner's policy."""

from __future__ import annotations

from dataclasses import dataclass, field

from cyberbrain.errors import InputError, RefusedError
from cyberbrain.model import layout
from cyberbrain.model.document import Document
from cyberbrain.model.fields import clean_field
from cyberbrain.text.decoding import decode

APPROVALS = ("any", "terminal")
AUTO_APPROVALS = ("learned", "document", "dream", "corrections")


@dataclass(frozen=True)
class Policy:
    """`approval: terminal` disables `--yes`. `auto_approve` lists what lands without review."""

    approval: str = "any"
    auto_approve: list[str] = field(default_factory=list)


def parse_policy(data: bytes) -> Policy:
    """Raises `RefusedError` for a newer format. A value that we do not know grants nothing."""
    try:
        fields = Document.parse_header(decode(data)).fields
        if not (number := str(fields.get("format", ""))).isdecimal():
            raise InputError("it has no line `format: 1`; add one")
        if int(number) > layout.FORMAT:
            raise RefusedError(
                f"This brain is in format {number}, and this release reads up to format "
                f"{layout.FORMAT}. Upgrade CyberBrain on this machine."
            )
        wanted = [name.lower() for name in clean_field("tags", fields.get("auto_approve"))]
    except InputError as error:
        raise InputError(f"Cannot read {layout.POLICY}: {error} in a clone, and push.") from None
    is_open = str(fields.get("approval") or "any").lower() == "any"
    return Policy(
        "any" if is_open else "terminal", [name for name in AUTO_APPROVALS if name in wanted]
    )


def rewrite_policy(data: bytes, policy: Policy) -> bytes:
    return Document.parse_header(decode(data)).header_text(vars(policy)).encode()
