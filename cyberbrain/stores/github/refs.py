"""Moves a branch to a new commit, and finds out what happened when GitHub does not say."""

from __future__ import annotations

import re
from urllib.parse import quote

from github.GitRef import GitRef

from cyberbrain import log
from cyberbrain.errors import NotFoundError, StoreError
from cyberbrain.stores.base import HeadMovedError
from cyberbrain.stores.github import failures
from cyberbrain.stores.github.api import attempts
from cyberbrain.stores.github.commits import Commits
from cyberbrain.stores.github.heads import Heads
from cyberbrain.stores.github.repo_admin import RepoAdmin

_RACE = re.compile(r"fast.forward|cannot be updated|already exists|does not exist", re.IGNORECASE)


class RefUpdate:
    """One attempt to take `branch` from `expected` to its child `sha`."""

    def __init__(
        self,
        repository: RepoAdmin,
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
        """Move the branch. Any error but `UnconfirmedWriteError` means that nothing changed."""
        try:
            self._advance()
        except (StoreError, NotFoundError) as error:
            if self._may_have_landed:
                raise failures.unconfirmed(self._sha) from error
            raise
        self._heads.supersede(self._branch, self._expected, self._sha)

    def _advance(self) -> None:
        failure: Exception
        for number, _ in enumerate(attempts()):
            # GitHub only checks for a fast-forward, and that would restore a rewound branch.
            if (number or self._expected) and self._has_landed():
                return
            try:
                self._send()
            except failures.NoAnswerError as error:
                failure = error
                self._may_have_landed = True
            except failures.RateLimitError as error:
                failure = error
                error.wait_or_raise()
            except failures.RejectedError as error:
                failure = self._explain(error)
            else:
                return
            log.debug(__name__, "the update of %s failed: %s", self._branch, failure)
        if not self._has_landed():
            if self._may_have_landed:
                raise failures.unconfirmed(self._sha)
            raise failure

    def _send(self) -> None:
        client = self._repository.api.client
        with client.without_retry():
            if self._expected:
                # `get_git_ref` would cost a request, or lazily give a URL that takes no PATCH.
                url = f"{self._repository.path}/git/refs/heads/{quote(self._branch)}"
                GitRef(client, url=url, completed=False).edit(self._sha, force=False)
            else:
                self._repository.github.create_git_ref(f"refs/heads/{self._branch}", self._sha)

    def _has_landed(self) -> bool:
        """Tell whether the branch holds the commit. Raises if it left `expected` without it."""
        head = self._heads.settled(self._branch)
        if head in (self._expected, self._sha):
            return head == self._sha
        if not self._may_have_landed:
            self._repository.check_visible()
            raise HeadMovedError
        if head and self._commits.descends(head, self._sha):
            return True
        # Only another line of descent proves a loss. An older head may be lag.
        if head and (not self._expected or self._commits.descends(head, self._expected)):
            raise HeadMovedError
        raise failures.unconfirmed(self._sha)

    def _explain(self, refusal: failures.RejectedError) -> Exception:
        if _RACE.search(refusal.reply.message):  # The reads lag behind the writer who won.
            return HeadMovedError()
        if refusal.status not in (409, 422):
            return refusal
        return failures.protected(self._branch, refusal.reply)
