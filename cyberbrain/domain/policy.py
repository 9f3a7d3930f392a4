"""`brain.yaml`: the repository's format, and its owner's policy."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from cyberbrain import log
from cyberbrain.domain import repo_paths
from cyberbrain.domain.document import Document
from cyberbrain.domain.fields import clean_field
from cyberbrain.errors import InputError, RefusedError
from cyberbrain.text.charset import decode_expecting_utf8

APPROVALS = ("any", "terminal")
AUTO_APPROVALS = ("learned", "document", "dream", "corrections", "enrich", "shared")

_KEYS = ("approval", "auto_approve")
_MISSPELLING_SIMILARITY = 0.75
_FORMAT = re.compile(
    r"""^[ \t"']*format[ \t"']*:[ \t"']*(\d{1,9})\b""", re.IGNORECASE | re.MULTILINE
)


@dataclass(frozen=True)
class Policy:
    """`approval: terminal` disables `--yes`. `auto_approve` lists what lands without review."""

    approval: str = "any"
    auto_approve: list[str] = field(default_factory=list)


def parse_policy(data: bytes) -> Policy:
    """The policy, or the strictest if it is in doubt. Raises `RefusedError` for a newer format."""
    number = _FORMAT.search(decode_expecting_utf8(data))
    if not number:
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
    except InputError as error:
        log.debug(__name__, "using the strictest policy: %s", type(error).__name__)
        return Policy("terminal")


def stated_policy(data: bytes) -> Policy:
    """The policy as the file gives it. Raises `InputError` if any of it is in doubt."""
    try:
        document = Document.parse_header(decode_expecting_utf8(data))
        _refuse_slips(document)
        names = clean_field("tags", document.fields.get("auto_approve"))
    except InputError as error:
        raise InputError(
            f"{repo_paths.POLICY} cannot be read: {error}. Nothing is approved by policy or "
            "without asking a person. Correct it in a clone, and push."
        ) from error
    wanted = [name.lower() for name in names]
    auto_approve = [name for name in AUTO_APPROVALS if name in wanted]
    if str(document.fields.get("approval") or "any").lower() == "any":
        return Policy("any", auto_approve)
    return Policy("terminal", auto_approve)


def _refuse_slips(document: Document) -> None:
    """Refuse a key of the policy that is indented or misspelt, as it would otherwise be ignored."""
    from difflib import get_close_matches

    for entry in document.entries:
        meant = get_close_matches(entry.key, _KEYS, cutoff=_MISSPELLING_SIMILARITY)
        if meant and entry.key not in _KEYS:
            raise InputError(f"line {entry.line_number} seems to misspell `{meant[0]}`")
        for number, key in entry.indented_keys():
            meant = get_close_matches(key, _KEYS, cutoff=_MISSPELLING_SIMILARITY)
            if meant:
                raise InputError(f"line {number} indents `{meant[0]}` under the key above it")


def rewrite_policy(data: bytes, policy: Policy) -> bytes:
    stated_policy(data)
    return Document.parse_header(decode_expecting_utf8(data)).header_text(vars(policy)).encode()
