"""One memory for all your AI agents, in a private Git repository that you own.

The names exported here, and the fields of what `Brain`'s verbs return, are the public library.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from cyberbrain.brain import Brain
    from cyberbrain.domain.memory import Memory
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
    from cyberbrain.recall.answer import Answer, Item
    from cyberbrain.reporter import Reporter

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

_HOMES = {
    "Answer": "recall.answer",
    "Brain": "brain",
    "Item": "recall.answer",
    "Memory": "domain.memory",
    "Reporter": "reporter",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        # Loaded on first use, so that importing one module does not import them all.
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(f"{__name__}.{_HOMES.get(name, 'errors')}"), name)
