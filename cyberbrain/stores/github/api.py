"""GitHub's API: the warm path's one request, and the handling that every reply gets."""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator
from functools import cached_property
from http.client import HTTPException
from typing import TYPE_CHECKING
from urllib import request

from cyberbrain import log
from cyberbrain.stores.base import configured_timeout
from cyberbrain.stores.github import failures
from cyberbrain.stores.github.access import Server, Token, tls_context
from cyberbrain.stores.github.failures import Reply

if TYPE_CHECKING:
    from cyberbrain.stores.github.client import Client

HEADERS = {
    "Accept": "application/vnd.github+json",
    "Cache-Control": "no-cache",  # A proxy may otherwise keep a head for a minute.
    "User-Agent": "cyberbrain",
    "X-GitHub-Api-Version": "2022-11-28",
}
_RETRY_PAUSES = (0.2, 0.8)
_TIMEOUT_SECONDS = 10


def attempts(pauses: tuple[float, ...] = ()) -> Iterator[None]:
    """Yield now, and again after each pause. The default pauses are short."""
    yield
    for pause in pauses or _RETRY_PAUSES:
        time.sleep(pause)
        yield


class Api:
    """One server and its token. A failed request raises an error from `failures`."""

    def __init__(self, api_url: str | None, timeout: float | None, *, is_paired: bool) -> None:
        self._api_url = api_url
        self._timeout = timeout
        self._is_paired = is_paired
        self._token: Token | None = None
        self._client: Client | None = None
        self._quota: Reply | None = None

    @cached_property
    def server(self) -> Server:
        return Server.at(self._api_url)

    @property
    def token(self) -> Token:
        self._token = self._token or Token.find(self.server, is_paired=self._is_paired)
        return self._token

    @property
    def timeout(self) -> float:
        return self._timeout or configured_timeout("CYBERBRAIN_GITHUB_TIMEOUT", _TIMEOUT_SECONDS)

    @property
    def client(self) -> Client:
        """PyGithub, which is slow to import. It sends every request but `get_conditional`."""
        from cyberbrain.stores.github.client import Client

        self._client = self._client or Client(self)
        return self._client

    def get_conditional(self, path: str, etag: str | None = None) -> Reply:
        """GET with the standard library. The status is 304 if `etag` still holds."""
        headers = {**HEADERS, "Authorization": f"Bearer {self.token.secret}"}
        if etag:
            headers["If-None-Match"] = etag
        # A prompt may be waiting, so a rate limit is not waited out.
        return self.send_with_retry(lambda: self._get(path, headers), wait_for_limit=False)

    def send_with_retry(self, send: Callable[[], Reply], *, wait_for_limit: bool = True) -> Reply:
        """Send a request that is harmless to repeat, again if it fails briefly."""
        for pause in _RETRY_PAUSES:
            try:
                return self.send_once(send)
            except failures.BriefFailureError as error:
                log.debug(__name__, "retrying: %s", error)
            except failures.RateLimitError as error:
                if not wait_for_limit:
                    raise
                error.wait_or_raise()
            time.sleep(pause)
        return self.send_once(send)

    def send_once(self, send: Callable[[], Reply]) -> Reply:
        """Send a request, and return its reply if that is a success."""
        try:
            reply = send()
        except OSError as error:
            # The cause may quote a proxy's password.
            raise failures.unreachable(self.server.authority, error) from None
        failures.check_rate_limit(reply)
        if reply.status in (401, 403):
            denial = failures.DeniedError(reply, self.token.source)
            # Forgetting the token lets a long-running process pick up its replacement.
            self._token = None
            self.close()
            raise denial
        is_core = reply.headers.get("x-ratelimit-resource") == "core"
        if is_core and reply.headers.get("x-ratelimit-remaining", "").isdecimal():
            self._quota = reply
        failures.check_status(self.server.authority, reply)
        return reply

    def check_quota(self, requests: int) -> None:
        """Fail now if the last reply said that the hourly limit will not cover so many."""
        if self._quota and int(self._quota.headers["x-ratelimit-remaining"]) < requests:
            raise failures.RateLimitError(failures.seconds_to_reset(self._quota))

    def close(self) -> None:
        if self._client:
            self._client.close()
        self._client = None

    def _get(self, path: str, headers: dict[str, str]) -> Reply:
        if (self.server.proxy or "").startswith("socks"):  # The standard library speaks none.
            return self.client.send("GET", path, None, headers, None)
        asked = request.Request(self.server.url + path, headers=headers)
        try:
            with self._opener.open(asked, timeout=self.timeout) as response:
                received = {name.lower(): value for name, value in response.headers.items()}
                return Reply(response.status, received, response.read().decode(errors="replace"))
        except HTTPException as error:
            raise ConnectionResetError from error

    @cached_property
    def _opener(self) -> request.OpenerDirector:
        """An opener that follows no redirect and raises for no status."""
        opener = request.OpenerDirector()
        opener.add_handler(request.HTTPHandler())
        if self.server.scheme == "https":
            opener.add_handler(request.HTTPSHandler(context=tls_context()))
        if self.server.proxy:
            opener.add_handler(request.ProxyHandler({"https": self.server.proxy}))
        return opener
