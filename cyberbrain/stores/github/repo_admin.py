"""The repository itself: finding it after a rename, making it, and who can read it."""

from __future__ import annotations

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from cyberbrain.errors import NextStep, NotFoundError, RefusedError, StoreError
from cyberbrain.home import read_state, write_state
from cyberbrain.stores.github.api import Api, attempts
from cyberbrain.stores.github.failures import DeniedError, RedirectedError, RejectedError

if TYPE_CHECKING:
    from github.Repository import Repository

# A new default branch goes unnoticed while the old one stands still, so ask now and then.
_REMEMBERED_SECONDS = 3600
_JUST_SEEN_SECONDS = 5
_STATE_TYPES = {"id": int, "name": str, "branch": str, "asked": float}

_Object = TypeVar("_Object")


class RepoAdmin:
    """Remembers the id, present name and default branch, so that a head costs one request."""

    def __init__(self, api: Api, name: str, state_file: Path) -> None:
        self.api = api
        self._given_name = name
        self._state_file = state_file
        self._state: dict[str, Any] | None = None
        self._seen = float("-inf")
        self.was_created = False

    @property
    def name(self) -> str:
        return str(self._known().get("name", self._given_name))

    @property
    def path(self) -> str:
        return f"/repos/{self.name}"

    @property
    def github(self) -> Repository:
        """PyGithub's object for the repository. Getting it makes no request."""
        return self.api.client.repository(self.path)

    @property
    def default_branch(self) -> str:
        age = time.time() - self._known().get("asked", 0)
        if not 0 <= age < _REMEMBERED_SECONDS and not self._renew():
            self.describe()
        return str(self._known()["branch"])

    def describe(self) -> Repository:
        """Ask GitHub about the repository that this machine joined, whatever it is called now."""
        known_id = self._known().get("id")
        namesake = self._find(self.path)
        found = namesake
        if known_id and (not namesake or namesake.id != known_id):
            found = self._find(f"/repositories/{known_id}")
        if found:
            return self._remember(found)
        if namesake:
            raise StoreError(
                f"github:{self.name} is no longer the repository that this machine joined. If you "
                f"made it anew, run `cyberbrain init github:{self._given_name}`."
            )
        raise StoreError(f"{self._missing()} Check the name, and the token's repository access.")

    def check_private(self) -> None:
        require_private(self._renew() or self.describe().raw_data)

    def check_visible(self) -> None:
        """Make sure that a 404 meant a missing object: a hidden repository gives one too."""
        if time.monotonic() - self._seen > _JUST_SEEN_SECONDS:
            self.describe()

    def join(self, *, create: bool) -> Repository:
        """Describe whichever repository has the given name now."""
        found = self._find(f"/repos/{self._given_name}")
        if not found and not create:
            raise NotFoundError(
                f"{self._missing()} Check the name and the token's repository access.",
                NextStep("create_repository"),
            )
        return self._remember(found or self._create())

    def fetch(self, get: Callable[[], _Object], *, exists: bool = False) -> _Object | None:
        """Return what `get` finds, or None. An object that `exists` gets time to show up."""
        for _ in attempts():
            try:
                return get()
            except RejectedError as error:
                if error.status not in (404, 409, 422):
                    raise
            self.check_visible()
            if not exists:
                break
        return None

    def get(self, path: str, *, exists: bool = False) -> Any:
        """As `fetch`, for the JSON at a path under the repository's."""
        return self.fetch(lambda: self.api.request("GET", self.path + path).data, exists=exists)

    def _find(self, path: str) -> Repository | None:
        try:
            return self.api.client.repository(path).complete()
        except RejectedError as error:
            if error.status != 404:
                raise
        return None

    def _create(self) -> Repository:
        from github.AuthenticatedUser import AuthenticatedUser
        from github.Organization import Organization

        self.was_created = True
        owner, name = self._given_name.split("/")
        client = self.api.client
        try:
            user = AuthenticatedUser(client, url="/user")
            organization = Organization(client, url=f"/orgs/{owner}", completed=False)
            account = user if user.login.lower() == owner.lower() else organization
            return account.create_repo(name, "A CyberBrain: memory for AI agents", private=True)
        except (DeniedError, RejectedError) as error:
            # The name is also taken if a first try landed and its reply was lost.
            found = self._find(f"/repos/{self._given_name}")
            if found:
                return found
            raise StoreError(
                f"GitHub did not create {self._given_name} {error.reply.quoted}. Make it there as "
                "a private repository, give the token access to it, and run `cyberbrain init` "
                "again."
            ) from error

    def _missing(self) -> str:
        return (
            f"github:{self._given_name} does not exist, or the token from "
            f"{self.api.token.source} cannot see it."
        )

    def _known(self) -> dict[str, Any]:
        if self._state is None:
            state = read_state(self._state_file)
            is_sound = all(isinstance(state.get(key), kind) for key, kind in _STATE_TYPES.items())
            self._state = state if is_sound else {}
        return self._state

    def _renew(self) -> dict[str, Any] | None:
        """Describe the repository without importing PyGithub, if it is still where it was."""
        if self._known():
            with suppress(RedirectedError, RejectedError):
                facts: dict[str, Any] = self.api.request("GET", self.path).data
                if facts.get("id") == self._known()["id"]:
                    self._save(facts["id"], facts["full_name"], facts["default_branch"])
                    return facts
        return None

    def _remember(self, found: Repository) -> Repository:
        if not (found.id and found.full_name and found.default_branch):
            raise StoreError(f"{self.api.server.url} is not GitHub's API. Check the address.")
        self._save(found.id, found.full_name, found.default_branch)
        return found

    def _save(self, number: int, name: str, branch: str) -> None:
        self._seen = time.monotonic()
        self._state = {"id": number, "name": name, "branch": branch, "asked": time.time()}
        write_state(self._state_file, self._state)


def require_private(facts: dict[str, Any]) -> None:
    """Refuse a public or internal repository. An internal one also says that it is `private`."""
    visibility = facts.get("visibility") or ("private" if facts.get("private") else "public")
    if visibility != "private":
        readers = "everyone in the enterprise" if visibility == "internal" else "anyone"
        raise RefusedError(
            f"github:{facts['full_name']} is {visibility}, so {readers} can read it. Make it "
            "private in its settings on GitHub, then try again."
        )
