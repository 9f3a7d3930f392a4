"""Makes a request to GitHub: the token, redirects, brief retries, and the failures all share."""

from __future__ import annotations

import time
from collections.abc import Iterator
from functools import cached_property
from urllib.parse import urljoin, urlsplit

from cyberbrain.errors import StoreError
from cyberbrain.stores.base import configured_timeout
from cyberbrain.stores.github import failures
from cyberbrain.stores.github.access import Server, Token
from cyberbrain.stores.github.transport import USER_AGENT, LibraryTransport, LightTransport, Reply

_RETRY_PAUSES = (0.2, 0.8)
_MAX_REDIRECTS = 3
_TIMEOUT_SECONDS = 10


def attempts() -> Iterator[None]:
    """Yield now, and again after each short pause."""
    yield
    for pause in _RETRY_PAUSES:
        time.sleep(pause)
        yield


class Api:
    """Returns any reply that depends on what was asked, such as 404, 409 or 422.

    The rest raise `StoreError`: no token, no permission, a rate limit, and `NoAnswerError`.
    """

    def __init__(self, api_url: str | None, timeout: float | None) -> None:
        self._timeout = timeout
        self._api_url = api_url
        self._quota: Reply | None = None
        self.was_redirected = False

    @cached_property
    def server(self) -> Server:
        return Server.at(self._api_url)

    @cached_property
    def token(self) -> Token:
        return Token.find(self.server)

    @property
    def timeout(self) -> float:
        return self._timeout or configured_timeout("CYBERBRAIN_GITHUB_TIMEOUT", _TIMEOUT_SECONDS)

    def peek(self, path: str, etag: str | None = None) -> Reply:
        """A GET that loads no library, and is conditional if there is an `etag`."""
        headers = {"If-None-Match": etag} if etag else {}
        return self._insist("GET", self.server.prefix + path, None, headers, light=True)

    def call(self, method: str, path: str, body: object = None) -> Reply:
        """A request that is harmless to repeat."""
        return self._insist(method, self.server.prefix + path, body, {})

    def call_once(self, method: str, path: str, body: object) -> Reply:
        """A request that is sent only once, whatever comes of it."""
        return self._exchange(method, self.server.prefix + path, body, {})

    def query(self, query: str, variables: dict[str, str]) -> Reply:
        body = {"query": query, "variables": variables}
        return self._insist("POST", self.server.graphql_path, body, {})

    def check_quota(self, requests: int) -> None:
        """Fail now if the last reply said that the hourly limit will not cover so many."""
        if self._quota and int(self._quota.headers["x-ratelimit-remaining"]) < requests:
            raise failures.RateLimitError(failures.seconds_to_reset(self._quota))

    def close(self) -> None:
        if library := vars(self).pop("_library", None):
            library.close()

    @cached_property
    def _light(self) -> LightTransport:
        return LightTransport(self.server, self.timeout)

    @cached_property
    def _library(self) -> LibraryTransport:
        return LibraryTransport(self.server, self.timeout)

    def _insist(
        self, method: str, path: str, body: object, headers: dict[str, str], *, light: bool = False
    ) -> Reply:
        failure: StoreError
        for _ in attempts():
            try:
                return self._exchange(method, path, body, headers, light=light)
            except failures.BriefFailureError as error:
                failure = error
            except failures.RateLimitError as error:
                if light:  # A prompt may be waiting.
                    raise
                failure = error
                error.sit_out()
        raise failure

    def _exchange(
        self, method: str, path: str, body: object, headers: dict[str, str], *, light: bool = False
    ) -> Reply:
        reply = self._follow(method, path, body, headers, light)
        if (wait := failures.rate_limit_wait(reply)) is not None:
            raise failures.RateLimitError(wait)
        if reply.status in (401, 403):
            # Forgetting the token lets a long-running process pick up its replacement.
            raise failures.DeniedError(reply, vars(self).pop("token").source)
        if reply.status >= 500 or (reply.status < 300 and reply.data is None):
            raise failures.outage(self.server.authority, reply)
        is_core = reply.headers.get("x-ratelimit-resource") == "core"
        if is_core and reply.headers.get("x-ratelimit-remaining", "").isdecimal():
            self._quota = reply
        return reply

    def _follow(
        self, method: str, path: str, body: object, headers: dict[str, str], light: bool
    ) -> Reply:
        server = self.server
        headers = headers | {
            "Accept": "application/vnd.github+json",
            "Authorization": f"Bearer {self.token.secret}",
            "Cache-Control": "no-cache",  # A proxy may otherwise keep a head for a minute.
            "User-Agent": USER_AGENT,
            "X-GitHub-Api-Version": "2022-11-28",
        }
        for _ in range(_MAX_REDIRECTS):
            try:
                reply = (self._light if light else self._library).send(method, path, headers, body)
            except OSError as error:
                raise failures.unreachable(server.authority, error) from None
            if reply.status not in (301, 302, 303, 307, 308):
                return reply
            location = reply.headers.get("location")
            target = urljoin(f"{server.scheme}://{server.authority}{path}", location)
            if not location or not server.serves(target):
                break
            self.was_redirected = True
            path = urlsplit(target)._replace(scheme="", netloc="").geturl()
        raise StoreError(
            f"GitHub at {server.authority} redirected a request elsewhere, and the token is not "
            "sent there. Check the API's address, and run `cyberbrain init` with the "
            "repository's present location."
        )
