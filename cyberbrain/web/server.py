"""Serves the page on loopback."""

from __future__ import annotations

import socket
import threading
import webbrowser
from typing import Self

import uvicorn

from cyberbrain.brain import Brain
from cyberbrain.errors import InputError
from cyberbrain.review.human_gate import Via
from cyberbrain.web.app import application
from cyberbrain.web.language import LanguageMiddleware
from cyberbrain.web.safeguards import LOOPBACK, Safeguards
from cyberbrain.web.session import Session

# A task to try travels in the address, and may be a whole prompt.
_MAX_HEAD_BYTES = 1024 * 1024


class WebServer:
    """Listens from the moment it is made, so `url` can be handed out before `run`.

    `via` is how the person agreed to start it. Raises `RefusedError` if the policy does not accept
    that, and `InputError` if the port cannot be used. The page shows the brain's notes, so the
    `entrance` of its reporter should be "web".
    """

    def __init__(self, brain: Brain, via: Via, port: int = 0) -> None:
        session = Session(brain, via)
        session.check_gate()
        self._backlog = session.backlog
        self._socket = _listen(port)
        port = self._socket.getsockname()[1]
        self._origin = f"http://{LOOPBACK}:{port}"
        self._guarded = Safeguards(application(session), session.root, port)
        self.url = f"{self._origin}{session.root}/"
        config = uvicorn.Config(
            LanguageMiddleware(self._guarded, session),
            http="h11",
            ws="none",
            lifespan="off",
            log_config=None,
            log_level="error",
            access_log=False,
            proxy_headers=False,
            server_header=False,
            h11_max_incomplete_event_size=_MAX_HEAD_BYTES,
        )
        self._uvicorn = uvicorn.Server(config)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._socket.close()

    def open_browser(self) -> None:
        """Open the page by an address that works once, as other users can read a command line."""
        address = self._origin + self._guarded.issue_ticket()
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()

    def run(self) -> None:
        """Serve until `stop` or Ctrl-C. A decision under way is finished first."""
        self._backlog.read_ahead()
        self._uvicorn.run([self._socket])

    def stop(self) -> None:
        self._uvicorn.should_exit = True


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK, port))
    except OSError as error:
        raise InputError(
            f"Port {port} is in use or not allowed. Choose another, or name none for any free one."
        ) from error
