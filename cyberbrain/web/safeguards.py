"""What a request must show before it reaches the page, and the headers of every response.

The token is the first part of every path. In a cookie it would also be sent to every other
server on this machine, since cookies do not tell ports apart.
"""

from __future__ import annotations

import secrets

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from cyberbrain.web.i18n import _
from cyberbrain.web.renderer import render

LOOPBACK = "127.0.0.1"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    # `no-referrer` would make the browser blank the Origin of the page's own forms.
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
    "X-DNS-Prefetch-Control": "off",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Safeguards:
    """Passes on only the requests for `root` that name this machine and come from this page."""

    def __init__(self, app: ASGIApp, root: str, port: int) -> None:
        self._app = app
        self._root = root
        suffix = "" if port == 80 else f":{port}"
        self._hosts = {name + suffix for name in (LOOPBACK, "localhost")}
        self._ticket: str | None = None

    def issue_ticket(self) -> str:
        """Return a path that redirects to the page once."""
        self._ticket = f"/{secrets.token_urlsafe(24)}"
        return self._ticket

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        handler = self._intercept(scope) or self._app
        await handler(scope, receive, send_guarded)

    def _intercept(self, scope: Scope) -> Response | None:
        headers = Headers(scope=scope)
        host = headers.get("host", "").lower()
        origin = headers.get("origin")
        if host not in self._hosts:
            return _refusal(_("This page answers only at its own address on this machine."))
        only_reads = scope["method"] in ("GET", "HEAD")
        if origin != f"http://{host}" and not (origin is None and only_reads):
            return _refusal(_("That request did not come from this page, so nothing was changed."))
        start = "/".join(scope["path"].split("/")[:2])
        if self._ticket and _same(start, self._ticket):
            self._ticket = None
            return RedirectResponse(f"{self._root}/", 303)
        if not _same(start, self._root):
            return _refusal(
                _("This address lacks the token of this launch. Each launch has its own.")
            )
        return None


def _same(given: str, secret: str) -> bool:
    return secrets.compare_digest(given.encode(errors="replace"), secret.encode())


def _refusal(message: str) -> Response:
    # It links to nothing, not even a style sheet, as every link would hold the token.
    return HTMLResponse(render("refused.html", message=message), 403)
