"""One memory for all your AI agents, in a private Git repository that you own.

The names exported here, and the fields of what `Brain`'s verbs return, are the public library.
"""

from cyberbrain.brain import Brain
from cyberbrain.errors import (
    BrainWarning,
    ConflictError,
    CyberBrainError,
    InputError,
    NoBrainError,
    NotFoundError,
    RefusedError,
    SecretError,
    StoreError,
)
from cyberbrain.model.memory import Memory
from cyberbrain.recall.answer import Answer, Item
from cyberbrain.reporting import Reporter

__version__ = "0.1.0"

__all__ = [
    "Answer",
    "Brain",
    "BrainWarning",
    "ConflictError",
    "CyberBrainError",
    "InputError",
    "Item",
    "Memory",
    "NoBrainError",
    "NotFoundError",
    "RefusedError",
    "Reporter",
    "SecretError",
    "StoreError",
]
