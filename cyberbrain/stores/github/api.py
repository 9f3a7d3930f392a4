"""GitHub's API: sends every request, and gives every reply the same handling."""

from __future__ import annotations

import json
import time
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit

from cyberbrain import log
from cyberbrain.stores.base import configured_timeout
from cyberbrain.stores.github import failures
from cyberbrain.stores.github.access import Server, Token
from cyberbrain.stores.github.failures import Reply
from cyberbrain.stores.github.http_session import HttpSession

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

    def __init__(self, api_url: str | None, *, is_paired: bool) -> None:
        self._api_url = api_url
        self._is_paired = is_paired
        self._token: Token | None = None
        self._session: HttpSession | None = None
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
        return configured_timeout("CYBERBRAIN_GITHUB_TIMEOUT", _TIMEOUT_SECONDS)

    @cached_property
    def client(self) -> Client:
        """PyGithub. It is slow to import, so what a hook asks goes through `request` directly."""
        from cyberbrain.stores.github.client import Client

        return Client(self)

    def get_conditional(self, path: str, etag: str | None = None) -> Reply:
        """GET without following a rename. The status is 304 if `etag` still holds."""
        # A prompt may be waiting, so a rate limit is not waited out.
        return self._send_with_retry(
            lambda: self._send("GET", path, etag=etag), wait_for_limit=False
        )

    def request(self, method: str, url: str, body: Any = None, *, retry: bool = True) -> Reply:
        """Send JSON to a path or an address of this API, following a rename."""

        def send() -> Reply:
            reply = self._send(method, url, body)
            moved_to = reply.headers.get("location", "")
            if reply.status in (301, 307) and self.server.serves(moved_to):
                return self._send(method, moved_to, body)
            return reply

        return self._send_with_retry(send) if retry else self._send_once(send)

    def _send_with_retry(self, send: Callable[[], Reply], *, wait_for_limit: bool = True) -> Reply:
        """Send a request that is harmless to repeat, again if it fails briefly."""
        for pause in _RETRY_PAUSES:
            try:
                return self._send_once(send)
            except failures.BriefFailureError as error:
                log.debug(__name__, "retrying: %s", error)
            except failures.RateLimitError as error:
                if not wait_for_limit:
                    raise
                error.wait_or_raise()
            time.sleep(pause)
        return self._send_once(send)

    def _send_once(self, send: Callable[[], Reply]) -> Reply:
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
        if self._session:
            self._session.close()
        self._session = None

    def _send(self, method: str, url: str, body: Any = None, etag: str | None = None) -> Reply:
        headers = {**HEADERS, "Authorization": f"Bearer {self.token.secret}"}
        if etag:
            headers["If-None-Match"] = etag
        data = None
        if body is not None:
            headers["Content-Type"] = "application/json"
            data = json.dumps(body).encode()
        parts = urlsplit(self.server.url + url if url.startswith("/") else url)
        path = parts._replace(scheme="", netloc="").geturl()
        self._session = self._session or HttpSession(self.server, self.timeout)
        return self._session.send(method, path, headers, data)
