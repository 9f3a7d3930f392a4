"""The secret gate: finds, refuses and masks credentials in any text that would be stored."""

from cyberbrain.secrets.scanner import find_secrets, mask_secrets, refuse_secrets

__all__ = ["find_secrets", "mask_secrets", "refuse_secrets"]
