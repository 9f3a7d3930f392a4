"""Runs the secret rules over a text, and reports where they matched but never what."""

from __future__ import annotations

import re
from typing import NamedTuple

from cyberbrain.errors import SecretError

_RULES = {
    "github-token": r"gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{40,255}",
    "aws-access-key": r"AKIA[A-Z0-9]{16}",
    "api-key": r"\bsk-(?:ant-|proj-)[\w-]{32,255}|\bsk-[A-Za-z0-9]{32,255}",
    "private-key": r"-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----",
}


class Finding(NamedTuple):
    """Where a secret is: `text[start:end]`, beginning on `line` (counted from 1)."""

    rule: str
    line: int
    start: int
    end: int


def find_secrets(text: str) -> list[Finding]:
    """Every secret in the text, in order."""
    found = (
        Finding(rule, text.count("\n", 0, match.start()) + 1, *match.span())
        for rule, pattern in _RULES.items()
        for match in re.finditer(pattern, text)
    )
    return sorted(found, key=lambda finding: finding.start)


def refuse_secrets(text: str, where: str) -> None:
    """Raise `SecretError` if the text holds a secret."""
    for finding in find_secrets(text):
        raise SecretError(
            f"Found a secret in {where} (rule {finding.rule}, line {finding.line}). "
            "Say where the secret is kept instead."
        )


def mask_secrets(text: str) -> str:
    """The text with each secret replaced by a placeholder."""
    for finding in reversed(find_secrets(text)):
        text = f"{text[: finding.start]}[redacted]{text[finding.end :]}"
    return text
