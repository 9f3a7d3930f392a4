"""Asks an OpenAI-compatible endpoint for a chat completion."""

from __future__ import annotations

import json
import os
import time
from http.client import HTTPException, HTTPResponse
from typing import Any, NamedTuple
from urllib import request
from urllib.parse import urlsplit

from cyberbrain.llm.failure import MAX_REPLY_BYTES, ModelError, timed_out, too_long
from cyberbrain.settings import Settings

_ROUTE = "/chat/completions"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_BUSY = (429, 500, 502, 503, 504, 529)
_PAUSES = (0.5, 2.0)
_CHECK_URL = "Check that it is running, and `cyberbrain config model-url`."


class _Reply(NamedTuple):
    status: int
    retry_after: str
    body: bytes


def ask_endpoint(settings: Settings, prompt: str) -> str:
    """A busy endpoint is tried three times. The time-out covers them all, with their pauses."""
    key = _key(settings.model_key_variable)
    post = _request(settings, prompt, key)
    deadline = time.monotonic() + settings.model_timeout
    try:
        reply = _send(post, deadline)
        for usual in _PAUSES:
            pause = float(reply.retry_after) if reply.retry_after.isdecimal() else usual
            if reply.status not in _BUSY or time.monotonic() + pause >= deadline:
                break
            time.sleep(pause)
            reply = _send(post, deadline)
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        if isinstance(reason, TimeoutError):
            raise timed_out(settings.model_timeout) from None
        raise ModelError("The model cannot be reached", _CHECK_URL, str(reason)) from None
    if reply.status != 200:
        raise _refusal(reply, key)
    return _content(reply.body)


def _key(variable: str | None) -> str:
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not (key and key.isascii() and key.isprintable()):
        raise ModelError(
            f"The variable {variable} holds no key for the model",
            "Set it, or name another with `cyberbrain config model-key-variable`.",
        )
    return key


def _request(settings: Settings, prompt: str, key: str) -> request.Request:
    try:
        url = urlsplit(settings.model_url or "")
    except ValueError:
        url = urlsplit("")
    if url.scheme not in ("http", "https") or not url.hostname or url.username:
        raise ModelError(
            "The model's address cannot be used",
            "Give one like `cyberbrain config model-url http://localhost:11434/v1`.",
        )
    path = (url.path.rstrip("/") or "/v1").removesuffix(_ROUTE) + _ROUTE
    # No temperature and no limit on tokens: each is refused by some models.
    body: dict[str, Any] = {"messages": [{"role": "user", "content": prompt}]}
    if settings.model_name:
        body["model"] = settings.model_name
    headers = {"Content-Type": "application/json", "User-Agent": "cyberbrain"}
    if key:
        headers["Authorization"] = f"Bearer {key}"
    return request.Request(url._replace(path=path).geturl(), json.dumps(body).encode(), headers)


def _send(post: request.Request, deadline: float) -> _Reply:
    # With no redirect handler, neither the key nor the prompt can be led to another host.
    opener = request.OpenerDirector()
    opener.add_handler(request.HTTPHandler())
    opener.add_handler(request.HTTPSHandler())
    if urlsplit(post.full_url).hostname not in _LOOPBACK:
        opener.add_handler(request.ProxyHandler())
    response: HTTPResponse
    with opener.open(post, timeout=max(deadline - time.monotonic(), 0.01)) as response:
        body = b""
        while piece := response.read1(65536):
            body += piece
            if len(body) > MAX_REPLY_BYTES:
                raise too_long()
            if time.monotonic() > deadline:
                raise TimeoutError
        return _Reply(response.status, response.headers.get("Retry-After", ""), body)


def _refusal(reply: _Reply, key: str) -> ModelError:
    if reply.status in _BUSY:
        advice = "It is busy, failing or out of quota. Try again later."
    elif reply.status in (401, 403):
        advice = "Check the key, and `cyberbrain config model-key-variable`."
    elif 300 <= reply.status < 400:
        advice = "Redirects are not followed. Give the final address as model-url."
    else:
        advice = "Check model-url and model-name in `cyberbrain config`."
    said = str(_found(reply.body, "error", "message") or _found(reply.body, "error") or "")
    said = said.replace(key, "[redacted]") if key else said
    return ModelError(f"The model's endpoint answered {reply.status}", advice, said)


def _content(body: bytes) -> str:
    message = _found(body, "choices", 0, "message")
    if not isinstance(message, dict):
        raise ModelError("The endpoint's reply is not a chat completion", _CHECK_URL)
    content = message.get("content")
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


def _found(body: bytes, *path: str | int) -> object:
    try:
        value = json.loads(body)
        for step in path:
            value = value[step]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return value
