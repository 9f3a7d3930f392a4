"""One request, as a view sees it."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from functools import cached_property

from starlette.datastructures import QueryParams
from starlette.responses import HTMLResponse, RedirectResponse, Response

from cyberbrain.errors import (
    ConflictError,
    CyberBrainError,
    InputError,
    NotFoundError,
    RefusedError,
    StoreError,
)
from cyberbrain.recall.status import Status
from cyberbrain.web.renderer import render
from cyberbrain.web.session import Launch, Notice

_STATUS_CODES = {
    InputError: 400,
    RefusedError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    StoreError: 502,
}


class Visit:
    """`given` holds the fields of a form that was posted, or else the query."""

    def __init__(self, launch: Launch, given: QueryParams, path: Mapping[str, str]) -> None:
        self.launch = launch
        self.brain = launch.brain
        self.given = given
        self.path = path

    @cached_property
    def status(self) -> Status:
        return self.brain.status()

    def text(self, name: str) -> str:
        return self.given.get(name, "").strip()

    def number(self, name: str, default: int) -> int:
        if not (text := self.text(name)):
            return default
        if not text.isdecimal() or len(text) > 9:
            raise InputError(f"`{name}` must be a whole number, such as {default}.")
        return int(text)

    def page(
        self, template: str, error: CyberBrainError | None = None, /, **shown: object
    ) -> Response:
        """A whole page. It explains `error` in place, and takes its status code from it."""
        notice = self.launch.notices.pop(self.text("notice"), None)
        return self.fragment(template, error, status=self.status, notice=notice, **shown)

    def fragment(
        self, template: str, error: CyberBrainError | None = None, /, **shown: object
    ) -> Response:
        """As `page`, without asking the brain for anything."""
        html = render(template, url=self.launch.url, given=self.given, error=error, **shown)
        codes = (code for kind, code in _STATUS_CODES.items() if isinstance(error, kind))
        return HTMLResponse(html, next(codes, 500 if error else 200))

    def done(self, notice: Notice, *path: str, **query: object) -> Response:
        """Go on to a page that says once what was done. No link can put words in its mouth."""
        key = secrets.token_hex(4)
        self.launch.notices[key] = notice
        return RedirectResponse(self.launch.url(*path, **query, notice=key), 303)
