"""The human gate: the record of every write to the main branch says how it was approved."""

from __future__ import annotations

from typing import Literal

from cyberbrain.domain.policy import Policy
from cyberbrain.errors import InputError, NextStep, RefusedError
from cyberbrain.secrets import refuse_secrets

# `terminal`: a person answered a question. `flag`: --yes, or a program's call. `web`: the page.
Via = Literal["terminal", "flag", "web"]

_MAX_REASON_LENGTH = 2000


def check_gate(policy: Policy, via: str) -> None:
    """Raise `RefusedError` unless the policy accepts a decision made this way."""
    if via not in ("terminal", "flag", "web"):
        raise InputError("`via` must be terminal, flag or web.")
    if via == "flag" and policy.approval == "terminal":
        raise RefusedError(
            "This brain's policy is `approval: terminal`, or cannot be read, so a decision needs "
            "a person's answer.",
            NextStep("ask_a_person"),
        )


def check_reason(reason: str) -> None:
    """Refuse a reason that is too long or holds a secret, since a record keeps it for good."""
    if len(reason) > _MAX_REASON_LENGTH:
        raise InputError(
            f"A reason can have at most {_MAX_REASON_LENGTH:,} characters. Shorten it."
        )
    refuse_secrets(reason, "the reason")
