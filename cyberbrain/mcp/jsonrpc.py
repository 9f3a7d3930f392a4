"""JSON-RPC 2.0 over a pair of streams, one message a line."""

from __future__ import annotations

import json
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from typing import Any, BinaryIO

from cyberbrain import log

Json = dict[str, Any]
Handler = Callable[[str, Json], Json]

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
METHOD_NOT_FOUND = -32601
INVALID_PARAMS = -32602
INTERNAL_ERROR = -32603


class RpcError(Exception):
    """A failure to send back as the reply."""

    def __init__(self, code: int, message: str, data: object = None) -> None:
        super().__init__(message)
        self.body: Json = {"code": code, "message": message}
        if data is not None:
            self.body["data"] = data


class Channel:
    """One connection. Requests run in threads, so that a slow one holds up no other."""

    def __init__(self, incoming: BinaryIO, outgoing: BinaryIO) -> None:
        self._incoming = incoming
        self._outgoing = outgoing
        self._write_lock = threading.Lock()
        self._request_ids = count(1)
        self._awaited: dict[object, Future[Any]] = {}

    def serve(self, handle: Handler, *, in_order: str) -> None:
        """Answer requests until the input closes. Nothing overtakes the method `in_order`."""
        with ThreadPoolExecutor() as workers:
            for line in self._incoming:
                request = self._receive(line)
                if request is None:
                    continue
                if request["method"] == in_order:
                    self._answer(request, handle)
                else:
                    workers.submit(self._answer, request, handle)

    def ask(self, method: str, timeout: float) -> Any:
        """Send a request to the peer. Return its result, or None if it fails or is late."""
        request_id = next(self._request_ids)
        reply: Future[Any] = Future()
        self._awaited[request_id] = reply
        self._send({"id": request_id, "method": method})
        try:
            return reply.result(timeout)
        except TimeoutError:
            log.debug(__name__, "the client did not answer %s", method)
            return None
        finally:
            self._awaited.pop(request_id, None)

    def _receive(self, line: bytes) -> Json | None:
        """Return the request on this line. Anything else is dealt with here."""
        if line.isspace():
            return None
        try:
            message = json.loads(line.decode("utf-8-sig", "replace"))
        except (ValueError, RecursionError):
            self._send_error(None, RpcError(PARSE_ERROR, "Parse error"))
            return None
        if not isinstance(message, dict) or not isinstance(message.get("id"), str | int | None):
            self._send_error(None, RpcError(INVALID_REQUEST, "Invalid request"))
        elif "result" in message or "error" in message:
            reply = self._awaited.pop(message.get("id"), None)
            if reply is not None:
                reply.set_result(message.get("result"))
        elif not isinstance(message.get("method"), str):
            self._send_error(message.get("id"), RpcError(INVALID_REQUEST, "Invalid request"))
        elif "id" in message:  # Without one it is a notification, and none needs any action.
            return message
        return None

    def _answer(self, request: Json, handle: Handler) -> None:
        params = request.get("params") or {}
        try:
            if not isinstance(params, dict):
                raise RpcError(INVALID_PARAMS, "`params` must be an object")
            self._send({"id": request["id"], "result": handle(request["method"], params)})
        except RpcError as error:
            self._send_error(request["id"], error)
        except Exception as error:  # noqa: BLE001
            # The client must not wait for ever. The error's own text may quote a memory.
            message = f"This is a bug in CyberBrain ({type(error).__name__})."
            log.debug(__name__, "%s failed: %s", request["method"], type(error).__name__)
            self._send_error(request["id"], RpcError(INTERNAL_ERROR, message))

    def _send_error(self, request_id: object, error: RpcError) -> None:
        self._send({"id": request_id, "error": error.body})

    def _send(self, message: Json) -> None:
        line = json.dumps({"jsonrpc": "2.0", **message}, separators=(",", ":")) + "\n"
        # A peer that has gone also closes the input, which ends `serve`.
        with self._write_lock, suppress(OSError):
            self._outgoing.write(line.encode())
            self._outgoing.flush()


def member(value: object, key: str) -> Json:
    """Return the object under `key`, or an empty one if the peer sent anything else."""
    if isinstance(value, dict) and isinstance(value.get(key), dict):
        return dict(value[key])
    return {}
