"""A scripted model, as an OpenAI-compatible server on loopback or as a real command."""

import json
import sys
import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple

from cyberbrain.home import Home
from cyberbrain.settings import Settings

SILENCE, TRICKLE = object(), object()


class Raw(NamedTuple):
    """An HTTP response exactly as given."""

    status: int
    body: bytes = b""
    headers: tuple = ()


class Received(NamedTuple):
    path: str
    authorization: str | None
    body: dict


class ModelServer(ThreadingHTTPServer):
    """Gives `replies` in turn, and the last for ever: text, `Raw`, or a function of the prompt."""

    def __init__(self, replies):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.replies = list(replies)
        self.received = []
        self.closing = threading.Event()

    @property
    def prompts(self):
        return [request.body["messages"][-1]["content"] for request in self.received]


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        server.received.append(Received(self.path, self.headers["Authorization"], body))
        reply = server.replies.pop(0) if len(server.replies) > 1 else server.replies[0]
        with suppress(OSError):
            self._give(reply(server.prompts[-1]) if callable(reply) else reply)

    def _give(self, reply):
        if reply is SILENCE:
            self.server.closing.wait()
        elif reply is TRICKLE:
            self._give(Raw(200))
            while not self.server.closing.wait(0.02):
                self.wfile.write(b" ")
        elif isinstance(reply, str):
            self._give(
                Raw(200, json.dumps({"choices": [{"message": {"content": reply}}]}).encode())
            )
        else:
            self.send_response(reply.status)
            for header in reply.headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(reply.body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(*replies):
    with ModelServer(replies) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()


def command(code):
    """A model command that runs this Python, with `prompt` already read."""
    start = "import os, sys, time; sys.stdout.reconfigure(encoding='utf-8')"
    return [sys.executable, "-c", f"{start}; prompt = sys.stdin.buffer.read().decode()\n{code}"]


def configure(**values):
    """Change this machine's settings. Only brains that are opened afterwards see them."""
    settings = Settings.load(home := Home.find())
    vars(settings).update(values)
    settings.save(home)
