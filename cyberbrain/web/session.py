"""What one run of the page keeps between requests."""

from __future__ import annotations

import secrets
from typing import NamedTuple
from urllib.parse import quote, urlencode

from cyberbrain.brain import Brain
from cyberbrain.domain.policy import Policy
from cyberbrain.dream.report import Flags
from cyberbrain.review.human_gate import Via, check_gate
from cyberbrain.settings import Settings
from cyberbrain.web.backlog import Backlog


class Notice(NamedTuple):
    """What a decision did, for the page after it. `undo` is its commit, if that can be reverted."""

    text: str
    undo: str = ""


class Session:
    """One run of the page. `via` is how the person agreed to it, and `root` holds its token."""

    def __init__(self, brain: Brain, via: Via) -> None:
        self.brain = brain
        self.root = f"/{secrets.token_urlsafe(24)}"
        self.backlog = Backlog(brain)
        self.notices: dict[str, Notice] = {}
        # The switch's choice. Without one, each browser gets its own language.
        self.language = Settings.load(brain.home).page_language
        # The latest flags, and the day they were found on. Finding them compares the whole brain.
        self.flags: tuple[str, Flags] | None = None
        self._via = via

    def url(self, *path: str, **query: object) -> str:
        """Build an address on this page. Empty parameters are left out."""
        given = urlencode({key: value for key, value in query.items() if value})
        address = f"{self.root}/" + "/".join(quote(part, safe=":") for part in path)
        if given:
            return f"{address}?{given}"
        return address

    def check_gate(self) -> None:
        """Raise `RefusedError` unless the policy accepts how the page was started.

        It is asked before every decision too, as the policy may have changed since the start.
        """
        check_gate(Policy(approval=self.brain.policy().approval), self._via)
