"""The repository itself: finding it after a rename, making it, and who can read it."""

from __future__ import annotations

import time
from pathlib import Path
from typing import Any

from cyberbrain.errors import NotFoundError, RefusedError, StoreError
from cyberbrain.settings import read_state, write_state
from cyberbrain.stores.github import failures
from cyberbrain.stores.github.api import Api, attempts
from cyberbrain.stores.github.transport import Reply

# A new default branch goes unnoticed while the old one stands still, so ask now and then.
_REMEMBERED_SECONDS = 3600
_JUST_SEEN_SECONDS = 5


class Repository:
    """Remembers the id, present name and default branch, so that a head costs one request."""

    def __init__(self, api: Api, name: str, state_file: Path) -> None:
        self.api = api
        self._given_name = name
        self._state_file = state_file
        self._known: dict[str, Any] | None = None
        self._seen = float("-inf")

    @property
    def name(self) -> str:
        return str(self._recall().get("name", self._given_name))

    @property
    def path(self) -> str:
        return f"/repos/{self.name}"

    @property
    def default_branch(self) -> str:
        if not 0 <= time.time() - self._recall().get("asked", 0) < _REMEMBERED_SECONDS:
            self.describe()
        return str(self._recall()["branch"])

    def describe(self) -> dict[str, Any]:
        """Ask GitHub about the repository that this machine joined, whatever it is called now."""
        reply, known_id = self.api.peek(self.path), self._recall().get("id")
        is_other = reply.status == 200 and known_id not in (None, _facts(reply)["id"])
        if known_id and (is_other or reply.status == 404):
            reply = self.api.peek(f"/repositories/{known_id}")
        if reply.status != 404:
            return self._remember(reply)
        if is_other:
            raise StoreError(
                f"github:{self.name} is no longer the repository that this machine joined. If you "
                f"made it anew, run `cyberbrain init github:{self._given_name}`."
            )
        raise StoreError(f"{self._missing()} Check the name, and the token's repository access.")

    def confirm(self) -> None:
        """Make sure that a 404 meant a missing object: a hidden repository gives one too."""
        if time.monotonic() - self._seen > _JUST_SEEN_SECONDS:
            self.describe()

    def join(self, *, create: bool) -> dict[str, Any]:
        """Describe whichever repository has the given name now."""
        reply = self.api.peek(f"/repos/{self._given_name}")
        if reply.status == 404:
            if not create:
                raise NotFoundError(
                    f"{self._missing()} Check the name and the token's repository access, or "
                    "add --create to make it."
                )
            reply = self._create()
        return self._remember(reply)

    def fetch(self, path: str, *, exists: bool = False) -> Reply | None:
        """GET an object, or None if there is none. One that `exists` gets time to show up."""
        for _ in attempts():
            reply = self.api.call("GET", self.path + path)
            if reply.status == 200:
                return reply
            if reply.status not in (404, 409, 422):
                raise failures.unexpected(reply)
            self.confirm()
            if not exists:
                break
        return None

    def _create(self) -> Reply:
        owner, name = self._given_name.split("/")
        body = {"name": name, "private": True, "description": "A CyberBrain: memory for AI agents"}
        try:
            user = self.api.call("GET", "/user")
            is_own = user.status == 200 and user.data["login"].lower() == owner.lower()
            reply = self.api.call("POST", "/user/repos" if is_own else f"/orgs/{owner}/repos", body)
        except failures.DeniedError as error:
            reply = error.reply
        if reply.status == 201:
            return reply
        # The name is also taken if a first try landed and its reply was lost.
        if (found := self.api.peek(f"/repos/{self._given_name}")).status == 200:
            return found
        raise StoreError(
            f"GitHub did not create {self._given_name} {failures.quoted(reply)}. Make it there as "
            "a private repository, give the token access to it, and run `cyberbrain init` again."
        )

    def _missing(self) -> str:
        return (
            f"github:{self._given_name} does not exist, or the token from "
            f"{self.api.token.source} cannot see it."
        )

    def _recall(self) -> dict[str, Any]:
        if self._known is None:
            known = read_state(self._state_file)
            shape = {"id": int, "name": str, "branch": str, "asked": float}
            is_sound = all(isinstance(known.get(key), kind) for key, kind in shape.items())
            self._known = known if is_sound else {}
        return self._known

    def _remember(self, reply: Reply) -> dict[str, Any]:
        facts = _facts(reply)
        self._seen, self.api.was_redirected = time.monotonic(), False
        self._known = {
            "id": facts["id"],
            "name": facts["full_name"],
            "branch": facts["default_branch"],
            "asked": time.time(),
        }
        write_state(self._state_file, self._known)
        return facts


def require_private(facts: dict[str, Any]) -> None:
    """`private` alone is not enough: it is also true of what a whole enterprise can read."""
    visibility = facts.get("visibility") or ("private" if facts.get("private") else "public")
    if visibility != "private":
        readers = "everyone in the enterprise" if visibility == "internal" else "anyone"
        raise RefusedError(
            f"github:{facts['full_name']} is {visibility}, so {readers} can read it. Make it "
            "private in its settings on GitHub, then try again."
        )


def _facts(reply: Reply) -> dict[str, Any]:
    facts = reply.data
    if not isinstance(facts, dict) or not facts.keys() >= {"id", "full_name", "default_branch"}:
        raise failures.unexpected(reply)
    return facts
