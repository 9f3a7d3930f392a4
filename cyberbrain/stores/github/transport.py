"""Sends one request: by the standard library on the warm path, else through PyGithub.

A reply that does not arrive raises `OSError`. Retries and statuses are left to `api.py`.
"""

from __future__ import annotations

import json
import os
import ssl
from contextlib import suppress
from functools import cached_property
from http.client import HTTPException
from typing import TYPE_CHECKING, Any
from urllib import request

from cyberbrain.stores.github.access import Server

if TYPE_CHECKING:
    from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass

USER_AGENT = "cyberbrain"


class Reply:
    """A response, with header names in lower case."""

    def __init__(self, status: int, headers: dict[str, str], text: str) -> None:
        self.status = status
        self.headers = headers
        self._text = text

    @cached_property
    def data(self) -> Any:
        """The decoded body, or None if it is not JSON."""
        with suppress(ValueError):
            return json.loads(self._text)
        return None

    @property
    def message(self) -> str:
        return str(self.data.get("message", "")) if isinstance(self.data, dict) else ""


class LightTransport:
    """For GET requests that must not wait for PyGithub to be imported."""

    def __init__(self, server: Server, timeout: float) -> None:
        self._timeout = timeout
        self._origin = f"{server.scheme}://{server.authority}"
        # With only these handlers, no redirect is followed and no status raises.
        self._opener = request.OpenerDirector()
        if server.scheme == "https":
            self._opener.add_handler(request.HTTPSHandler(context=_tls_context()))
        self._opener.add_handler(request.HTTPHandler())
        if not server.is_loopback:
            self._opener.add_handler(request.ProxyHandler(_proxies()))

    def send(self, method: str, path: str, headers: dict[str, str], body: object) -> Reply:
        asked = request.Request(self._origin + path, headers=headers, method=method)
        try:
            with self._opener.open(asked, timeout=self._timeout) as response:
                received = {name.lower(): value for name, value in response.headers.items()}
                return Reply(response.status, received, response.read().decode(errors="replace"))
        except HTTPException as error:
            raise ConnectionResetError from error


class LibraryTransport:
    """PyGithub's requester, without its retries and pauses: they can repeat a write or sleep."""

    def __init__(self, server: Server, timeout: float) -> None:
        from github import Github
        from github.Requester import HTTPRequestsConnectionClass, HTTPSRequestsConnectionClass

        self._requester = Github(
            base_url=f"{server.scheme}://{server.authority}",
            user_agent=USER_AGENT,
            retry=None,
            seconds_between_requests=None,
            seconds_between_writes=None,
        ).requester
        self._connection: HTTPRequestsConnectionClass | HTTPSRequestsConnectionClass
        options: dict[str, Any] = {"timeout": timeout, "verify": _certificates() or True}
        if server.scheme == "https":
            self._connection = HTTPSRequestsConnectionClass(server.url_host, server.port, **options)
        else:
            self._connection = HTTPRequestsConnectionClass(server.url_host, server.port, **options)
        # A proxy would see the token of a plain HTTP request.
        self._connection.session.trust_env = not server.is_loopback

    def send(self, method: str, path: str, headers: dict[str, str], body: object) -> Reply:
        try:
            return Reply(
                *self._requester.requestJson(
                    method, path, headers=dict(headers), input=body, cnx=self._connection
                )
            )
        except RuntimeError:  # PyGithub follows a 301 itself, and raises if it leads elsewhere.
            return Reply(301, {}, "")

    def close(self) -> None:
        self._connection.close()


def _proxies() -> dict[str, str]:
    """The proxy that `requests` would choose, so that both transports take the same route."""
    known = request.getproxies()
    proxy = known.get("https") or known.get("all")
    return {"https": proxy} if proxy else {}


def _certificates() -> str | None:
    named = os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")
    return named or ssl.get_default_verify_paths().cafile


def _tls_context() -> ssl.SSLContext:
    if not (certificates := _certificates()):  # Python for macOS comes without any.
        import certifi

        context = ssl.create_default_context()
        context.load_verify_locations(certifi.where())
        return context
    if os.path.isdir(certificates):  # noqa: PTH112
        return ssl.create_default_context(capath=certificates)
    return ssl.create_default_context(cafile=certificates)
