"""Debug logging. A message never holds the text of a memory, a prompt or a secret.

Importing `logging` would slow every hook, so a message is dropped unless something has imported
it already. Without that import no handler can exist.
"""

from __future__ import annotations

import os
import sys


def debug(module: str, message: str, *arguments: object) -> None:
    """Log to the standard logger named `module`."""
    if "logging" in sys.modules:
        import logging

        logging.getLogger(module).debug(message, *arguments, stacklevel=2)


def show_if_asked() -> None:
    """Send the package's log to stderr if `CYBERBRAIN_DEBUG` is set."""
    if not os.environ.get("CYBERBRAIN_DEBUG"):
        return
    import logging

    handler = logging.StreamHandler()
    handler.setFormatter(logging.Formatter("debug: %(name)s: %(message)s"))
    logger = logging.getLogger("cyberbrain")
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG)
