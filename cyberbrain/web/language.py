"""Chooses the language of each request: the switch's, or else the browser's."""

from __future__ import annotations

from starlette.datastructures import Headers
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Receive, Scope, Send

from cyberbrain.settings import Settings
from cyberbrain.web import i18n
from cyberbrain.web.request import RequestContext
from cyberbrain.web.session import Session


class LanguageMiddleware:
    def __init__(self, app: ASGIApp, session: Session) -> None:
        self._app = app
        self._session = session

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        accepted = Headers(scope=scope).get("accept-language", "")
        i18n.language.set(i18n.negotiate(self._session.language or accepted))
        await self._app(scope, receive, send)


def switch(request: RequestContext) -> Response:
    """Use another language from now on, and go back to the page."""
    if request.path["code"] in i18n.LANGUAGES:
        request.session.language = request.path["code"]
        with Settings.changing(request.brain.home) as settings:
            settings.page_language = request.session.language
    return RedirectResponse(request.back, 303)
