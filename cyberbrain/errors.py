"""Every failure that a caller can act on. A message gives the cause, then the next step."""

from __future__ import annotations


class CyberBrainError(Exception):
    """The root of all expected failures. `exit_code` is what the command line exits with."""

    exit_code = 1
    kind = "error"


class InputError(CyberBrainError):
    """An argument or a file cannot be used as it is."""

    exit_code = 2
    kind = "input"


class NotFoundError(CyberBrainError):
    """No such memory, candidate, commit or brain."""

    exit_code = 3
    kind = "not_found"


class NoBrainError(NotFoundError):
    """No brain has been set up here."""

    kind = "no_brain"


class ConflictError(CyberBrainError):
    """The write would overwrite a change or contradict a decision. Nothing was written."""

    exit_code = 4
    kind = "conflict"


class StoreError(CyberBrainError):
    """The store cannot be reached, or it denies access."""

    exit_code = 5
    kind = "store"


class RefusedError(CyberBrainError):
    """A safeguard stopped the action: a secret, a readable repository, or no human."""

    exit_code = 6
    kind = "refused"


class SecretError(RefusedError):
    """The text holds a secret. The message names the rule and the line, never the value."""

    kind = "secret"


class BrainWarning(UserWarning):
    """Something was skipped or looks wrong, and the rest of the answer stands."""
