"""Moves a branch to a new commit, and finds out what happened when GitHub does not say."""

from __future__ import annotations

import re
from urllib.parse import quote

from cyberbrain.errors import NotFoundError, StoreError
from cyberbrain.stores.base import HeadMovedError
from cyberbrain.stores.github import failures
from cyberbrain.stores.github.api import attempts
from cyberbrain.stores.github.commits import Commits
from cyberbrain.stores.github.heads import Heads
from cyberbrain.stores.github.repo_admin import Repository
from cyberbrain.stores.github.transport import Reply

_RACE = re.compile(r"fast.forward|cannot be updated|already exists|does not exist", re.IGNORECASE)


class Landing:
    """One attempt to take `branch` from `expected` to its child `sha`."""

    def __init__(
        self,
        repository: Repository,
        heads: Heads,
        commits: Commits,
        branch: str,
        expected: str | None,
        sha: str,
    ) -> None:
        self._repository = repository
        self._heads = heads
        self._commits = commits
        self._branch = branch
        self._expected = expected
        self._sha = sha
        self._may_have_landed = False

    def run(self) -> None:
        """Raises `UnconfirmedWriteError` if the outcome is unknown; other errors mean no change."""
        try:
            self._advance()
        except (StoreError, NotFoundError):
            if self._may_have_landed:
                raise failures.unconfirmed(self._sha) from None
            raise
        self._heads.supersede(self._branch, self._expected, self._sha)

    def _advance(self) -> None:
        failure: Exception
        for number, _ in enumerate(attempts()):
            # GitHub only checks for a fast-forward, and that would restore a rewound branch.
            if (number or self._expected) and self._has_landed():
                return
            try:
                reply = self._send()
            except failures.NoAnswerError as error:
                failure, self._may_have_landed = error, True
            except failures.RateLimitError as error:
                failure = error
                error.sit_out()
            else:
                if reply.status in (200, 201):
                    return
                failure = self._explain(reply)
        if not self._has_landed():
            raise failures.unconfirmed(self._sha) if self._may_have_landed else failure

    def _send(self) -> Reply:
        api, refs = self._repository.api, f"{self._repository.path}/git/refs"
        if self._expected:
            update = {"sha": self._sha, "force": False}
            return api.call_once("PATCH", f"{refs}/heads/{quote(self._branch)}", update)
        return api.call_once("POST", refs, {"ref": f"refs/heads/{self._branch}", "sha": self._sha})

    def _has_landed(self) -> bool:
        """False while the branch is still at `expected`. Raises if it went another way."""
        head = self._heads.settled(self._branch)
        if head in (self._expected, self._sha):
            return head == self._sha
        if not self._may_have_landed:
            self._repository.confirm()
            raise HeadMovedError
        if head and self._commits.descends(head, self._sha):
            return True
        # Only another line of descent proves a loss. An older head may be lag.
        if head and (not self._expected or self._commits.descends(head, self._expected)):
            raise HeadMovedError
        raise failures.unconfirmed(self._sha)

    def _explain(self, refusal: Reply) -> Exception:
        if _RACE.search(refusal.message):  # The reads lag behind the writer who won.
            return HeadMovedError()
        if refusal.status not in (409, 422):
            return failures.unexpected(refusal)
        return StoreError(
            f"GitHub will not update the branch {self._branch} {failures.quoted(refusal)}. If it "
            "is protected, let this account bypass the rule in the repository's settings."
        )
