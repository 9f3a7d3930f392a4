"""Chooses the language of each request: the switch's, or else the browser's."""

from __future__ import annotations

from starlette.datastructures import Headers
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from cyberbrain.web import i18n
from cyberbrain.web.request import RequestContext
from cyberbrain.web.session import Session


class LanguageMiddleware:
    def __init__(self, app: ASGIApp, session: Session) -> None:
        self._app = app
        self._session = session

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        accepted = Headers(scope=scope).get("accept-language", "")
        i18n.language.set(self._session.language or i18n.negotiate(accepted))
        await self._app(scope, receive, send)


def switch(request: RequestContext) -> Response:
    """Use another language for the rest of this launch, and go back to the page."""
    if request.path["code"] in i18n.LANGUAGES:
        request.session.language = request.path["code"]
    return RedirectResponse(request.back, 303)
