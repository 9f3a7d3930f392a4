"""PyGithub, set up so that its objects get our connection, retries and errors."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from github.Repository import Repository
from github.Requester import Requester

from cyberbrain.stores.github.api import HEADERS, Api


class Client(Requester):
    """The requester behind every PyGithub object. It leaves the sending to `Api`.

    PyGithub's own retries repeat a write and can sleep for an hour, and its log holds whole bodies.
    """

    def __init__(self, api: Api) -> None:
        super().__init__(
            auth=None,
            base_url=api.server.url,
            user_agent=HEADERS["User-Agent"],
            timeout=0,  # This and `verify` are for connections of its own, which it never makes.
            verify=True,
            per_page=100,
            retry=None,
            pool_size=None,
        )
        self._api = api
        self._retries = True

    def repository(self, path: str) -> Repository:
        """Name the repository at an API path, without asking for it."""
        return Repository(self, url=path, completed=False)

    @contextmanager
    def without_retry(self) -> Iterator[None]:
        """Send each of the block's requests only once, whatever comes of it."""
        self._retries = False
        try:
            yield
        finally:
            self._retries = True

    def requestJson(  # noqa: N802
        self,
        verb: str,
        url: str,
        parameters: dict[str, Any] | None = None,
        headers: dict[str, Any] | None = None,
        input: Any = None,
        cnx: object = None,
        follow_302_redirect: bool = False,
    ) -> tuple[int, dict[str, Any], str]:
        url = self.add_parameters_to_url(url, parameters or {})
        reply = self._api.request(verb, url, input, retry=self._retries)
        return reply.status, reply.headers, reply.text
