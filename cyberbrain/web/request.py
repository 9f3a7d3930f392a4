"""One request, as a view sees it."""

from __future__ import annotations

import secrets
from collections.abc import Mapping
from functools import cached_property

from starlette.datastructures import URL, QueryParams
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
from cyberbrain.web.i18n import _
from cyberbrain.web.renderer import render
from cyberbrain.web.session import Notice, Session

_STATUS_CODES = {
    InputError: 400,
    RefusedError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    StoreError: 502,
}


class RequestContext:
    """One request. `given` holds the fields of a posted form, or else the query."""

    def __init__(
        self, session: Session, given: QueryParams, path: Mapping[str, str], address: str = ""
    ) -> None:
        self.session = session
        self.brain = session.brain
        self.given = given
        self.path = path
        self.address = address

    @property
    def back(self) -> str:
        """The address that `back` gives, if it is one of this page's."""
        address = self.text("back")
        if address.startswith(self.session.url()):
            return address
        return self.session.url()

    @cached_property
    def status(self) -> Status:
        return self.brain.status()

    def text(self, name: str) -> str:
        return self.given.get(name, "").strip()

    def number(self, name: str, default: int) -> int:
        text = self.text(name)
        if not text:
            return default
        if not text.isdecimal() or len(text) > 9:
            raise InputError(
                _(
                    "`%(name)s` must be a whole number, such as %(example)s.",
                    name=name,
                    example=str(default),
                )
            )
        return int(text)

    def page(
        self, template: str, error: CyberBrainError | None = None, /, **shown: object
    ) -> Response:
        """Render a whole page. It explains `error` in place, and takes its status code from it."""
        notice = self.session.notices.pop(self.text("notice"), None)
        return self.fragment(template, error, status=self.status, notice=notice, **shown)

    def fragment(
        self, template: str, error: CyberBrainError | None = None, /, **shown: object
    ) -> Response:
        """As `page`, without asking the brain for anything."""
        html = render(
            template,
            url=self.session.url,
            address=self.address,
            opened_mount=self.brain.mount_name,
            given=self.given,
            error=error,
            **shown,
        )
        return HTMLResponse(html, _status_code(error))

    def done(self, notice: Notice, *path: str, **query: object) -> Response:
        """Redirect to a page that shows the notice once.

        The address holds only a random key, so that a link cannot forge a notice.
        """
        return self._redirect(notice, self.session.url(*path, **query))

    def go_back(self, notice: Notice) -> Response:
        """As `done`, to the page that the form names in `back`."""
        return self._redirect(notice, self.back)

    def _redirect(self, notice: Notice, address: str) -> Response:
        key = secrets.token_hex(4)
        self.session.notices[key] = notice
        return RedirectResponse(URL(address).include_query_params(notice=key), 303)


def _status_code(error: CyberBrainError | None) -> int:
    if error is None:
        return 200
    for kind, code in _STATUS_CODES.items():
        if isinstance(error, kind):
            return code
    return 500
