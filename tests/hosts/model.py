"""A scripted model on loopback, which keeps every request that reaches it."""

import itertools
import json
import threading
from collections.abc import Callable
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.hosts import wires
from tests.hosts.wires import Call, Reply

# What the model says when it has no call to make. It also serves as a compaction's summary.
DONE = "<state_snapshot>All done here.</state_snapshot>"
_FULL_CONTEXT_TOKENS = 990_000
_SUB_AGENT_SECONDS = 60


class Request:
    """One request to the model."""

    def __init__(self, body):
        self.body = body

    @cached_property
    def text(self):
        """All that the model reads, but for the tools' definitions."""
        return "\n".join(wires.strings_in({**self.body, "tools": None}))

    @cached_property
    def tools(self):
        """The definitions of the tools on offer, as one text."""
        offers = [part.get("tools") for part in wires.objects_in(self.body)]
        return "\n".join(wires.strings_in(offers))

    def count(self, words):
        """How often the words occur, not counting those in tools' results.

        Nor do Gemini's calls count: it saves a sub-agent's task with the memories added to it.
        """
        calls = [part.get("functionCall") for part in wires.objects_in(self.body)]
        traffic = [*wires.tool_results(self.body).values(), *wires.strings_in(calls)]
        return self.text.count(words) - sum(text.count(words) for text in traffic)


@dataclass
class Turn:
    """One run of a host: the script for the model, and then what came of it.

    Each step is one reply of the model, with one or more calls by name. After the last, it is done.
    """

    prompt: str
    steps: list[dict[str, Call]] = field(default_factory=list)
    task: str | None = None  # The prompt of the sub-agent that the step `sub_agent` starts.
    sub_agent_steps: list[dict[str, Call]] = field(default_factory=list)
    overflows: bool = False  # Whether the first reply reports a full context, so the host compacts.
    says: Callable[[Request], str] = lambda _: DONE  # The model's text, when it makes no call.

    requests: list[Request] = field(default_factory=list)  # The main agent's.
    sub_agent_requests: list[Request] = field(default_factory=list)
    side_requests: list[Request] = field(default_factory=list)  # Titles and summaries.
    results: dict[str, str] = field(default_factory=dict)  # By the name of the call.
    after: dict[str, Request] = field(default_factory=dict)  # The request that bore the result.
    output: str = ""

    @property
    def first(self):
        return self.requests[0]

    @property
    def last(self):
        return self.requests[-1]


class Model(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self._numbers = itertools.count(1)
        self.play(Turn(""))

    def play(self, turn):
        """Follow this turn's script from now on."""
        self._turn = turn
        self._call_names = {}
        self._sub_agent_done = threading.Event()

    def answer(self, request):
        turn = self._turn
        for call_id, result in wires.tool_results(request.body).items():
            if call_id in self._call_names:
                turn.results.setdefault(self._call_names[call_id], result)
                turn.after.setdefault(self._call_names[call_id], request)
        step = self._next_step(turn, request)
        calls = {}
        for name, call in step.items():
            call_id = f"call_{next(self._numbers)}"
            self._call_names[call_id] = name
            calls[call_id] = call
        # The request for a summary, which has no tools, holds the full context too.
        is_full = turn.overflows and (turn.requests == [request] or not request.tools)
        tokens = _FULL_CONTEXT_TOKENS if is_full else 10
        return Reply(f"msg_{next(self._numbers)}", calls, turn.says(request), tokens)

    def _next_step(self, turn, request):
        if not request.tools:
            turn.side_requests.append(request)
            return {}
        if turn.task and turn.task in request.text and turn.prompt not in request.text:
            step = _take(turn.sub_agent_steps, turn.sub_agent_requests, request)
            if len(turn.sub_agent_requests) >= len(turn.sub_agent_steps):
                self._sub_agent_done.set()
            return step
        if turn.after.get("sub_agent") is request:
            # Codex goes on while its sub-agent starts, and would end the run before that.
            self._sub_agent_done.wait(_SUB_AGENT_SECONDS)
        return _take(turn.steps, turn.requests, request)


def _take(steps, requests, request):
    """Record the request, and return the step that answers it."""
    position = len(requests)
    requests.append(request)
    return steps[position] if position < len(steps) else {}


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        data = self.rfile.read(int(self.headers["Content-Length"]))
        if ":generateContent" in self.path:
            reply = self.server.answer(Request(json.loads(data)))
            self._send("application/json", wires.whole_gemini_reply(reply))
        elif self.path.partition("?")[0].endswith(wires.STREAMING_PATHS):
            reply = self.server.answer(Request(json.loads(data)))
            self._send("text/event-stream", wires.stream(self.path, reply))
        else:
            self.send_error(404)

    def _send(self, content_type, text):
        body = text.encode()
        with suppress(OSError):  # A host may end without waiting for its title.
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving():
    with Model() as model:
        threading.Thread(target=model.serve_forever, args=(0.05,), daemon=True).start()
        try:
            yield model
        finally:
            model.shutdown()
