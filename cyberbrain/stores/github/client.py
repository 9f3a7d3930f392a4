"""PyGithub, set up so that its objects get our retries and errors."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from github import Auth
from github.Repository import Repository
from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass, Requester
from requests.adapters import HTTPAdapter

from cyberbrain.stores.github.access import ca_bundle, tls_context
from cyberbrain.stores.github.api import HEADERS, Api
from cyberbrain.stores.github.failures import Reply


class Client(Requester):
    """The requester behind every PyGithub object.

    PyGithub's own retries are off, as they repeat a write and can sleep for an hour.
    """

    # PyGithub logs whole bodies, which hold memories. This logger is outside the hierarchy.
    _logger = logging.Logger(__name__, logging.WARNING)

    def __init__(self, api: Api) -> None:
        server = api.server
        super().__init__(
            auth=Auth.Token(api.token.secret),
            base_url=server.url,
            user_agent=HEADERS["User-Agent"],
            timeout=0,  # This and `verify` are for connections of its own, which it never makes.
            verify=True,
            per_page=100,
            retry=None,
            pool_size=None,
        )
        self._api = api
        self._policy: Callable[[Callable[[], Reply]], Reply] = api.send_with_retry
        kind: Any = HTTPRequestsConnectionClass
        if server.scheme == "https":
            kind = HTTPSRequestsConnectionClass
        # Every request takes this one connection, so the token can reach no other server.
        self._connection = kind(
            server.url_host, server.port, timeout=api.timeout, verify=ca_bundle() or True
        )
        self._connection.session.headers.update(HEADERS)
        if server.scheme == "https" and not ca_bundle():
            self._connection.session.mount("https://", _SystemTrustAdapter())
        # A proxy would see the token of a plain HTTP request.
        self._connection.session.trust_env = not server.is_loopback

    def repository(self, path: str) -> Repository:
        """Name the repository at an API path, without asking for it."""
        return Repository(self, url=path, completed=False)

    @contextmanager
    def without_retry(self) -> Iterator[None]:
        """Send each of the block's requests only once, whatever comes of it."""
        self._policy = self._api.send_once
        try:
            yield
        finally:
            self._policy = self._api.send_with_retry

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
        reply = self._policy(lambda: self.send(verb, url, parameters, headers, input))
        return reply.status, reply.headers, reply.text

    def send(self, verb: str, url: str, parameters: Any, headers: Any, body: Any) -> Reply:
        """Send a request, following a rename, and return the reply whatever its status."""
        request = super().requestJson
        try:
            reply = Reply(*request(verb, url, parameters, headers, body, self._connection))
        except RuntimeError:  # PyGithub follows a 301, and raises if it leads elsewhere.
            return Reply(301, {}, "")
        # A write to a renamed repository gets a 307, which PyGithub takes for a success.
        moved_to = reply.headers.get("location", "")
        if reply.status == 307 and self._api.server.serves(moved_to):
            return Reply(*request(verb, moved_to, None, headers, body, self._connection))
        return reply

    def close(self) -> None:
        self._connection.close()


class _SystemTrustAdapter(HTTPAdapter):
    """Trusts what the warm path does. On Windows, `requests` ignores the system's store."""

    def __init__(self) -> None:
        super().__init__()
        self._context = tls_context()

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {**pool, "ssl_context": self._context}
