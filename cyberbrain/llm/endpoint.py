"""Asks an OpenAI-compatible endpoint for a chat completion."""

from __future__ import annotations

import json
import os
import ssl
import time
from typing import Any, NamedTuple
from urllib.parse import urlsplit

import requests
import urllib3

from cyberbrain import log
from cyberbrain.llm.failure import MAX_REPLY_BYTES, ModelError, timed_out, too_long
from cyberbrain.settings import Settings

_ROUTE = "/chat/completions"
_LOOPBACK = ("localhost", "127.0.0.1", "::1")
_BUSY = (429, 500, 502, 503, 504, 529)
_PAUSES = (0.5, 2.0)
_CHECK_URL = "Check that it is running, and `cyberbrain config model-url`."
_CHECK_TLS = (
    "If its certificate is from your own authority, name that one's file in REQUESTS_CA_BUNDLE."
)


class _Reply(NamedTuple):
    status: int
    retry_after: str
    body: bytes


def ask_endpoint(settings: Settings, prompt: str) -> str:
    """Return the completion. A busy endpoint is tried three times, all within the time-out."""
    key = _key(settings.model_key_variable)
    url = _completions_url(settings.model_url or "")
    # No temperature and no limit on tokens: each is refused by some models.
    body: dict[str, Any] = {"messages": [{"role": "user", "content": prompt}]}
    if settings.model_name:
        body["model"] = settings.model_name
    deadline = time.monotonic() + settings.model_timeout
    try:
        reply = _post(url, body, key, deadline)
        for usual in _PAUSES:
            pause = float(reply.retry_after) if reply.retry_after.isdecimal() else usual
            if reply.status not in _BUSY or time.monotonic() + pause >= deadline:
                break
            log.debug(__name__, "the model answered %s; retrying in %s s", reply.status, pause)
            time.sleep(pause)
            reply = _post(url, body, key, deadline)
    except (requests.Timeout, urllib3.exceptions.ReadTimeoutError, TimeoutError) as error:
        raise timed_out(settings.model_timeout) from error
    except requests.exceptions.SSLError:
        raise ModelError("No trusted connection to the model could be made", _CHECK_TLS) from None
    except (OSError, urllib3.exceptions.HTTPError, ValueError) as error:
        # The library's own message quotes the address, which may hold a key.
        raise ModelError("The model cannot be reached", _CHECK_URL, type(error).__name__) from None
    if reply.status != 200:
        raise _error_for(reply, key)
    return _content(reply.body)


def _key(variable: str | None) -> str:
    key = os.environ.get(variable, "").strip() if variable else ""
    if variable and not (key and key.isascii() and key.isprintable()):
        raise ModelError(
            f"The variable {variable} holds no key for the model",
            "Set it, or name another with `cyberbrain config model-key-variable`.",
        )
    return key


def _completions_url(address: str) -> str:
    try:
        url = urlsplit(address)
    except ValueError:
        url = urlsplit("")
    if url.scheme not in ("http", "https") or not url.hostname or url.username:
        raise ModelError(
            "The model's address cannot be used",
            "Give one like `cyberbrain config model-url http://localhost:11434/v1`.",
        )
    path = (url.path.rstrip("/") or "/v1").removesuffix(_ROUTE) + _ROUTE
    return url._replace(path=path).geturl()


def _post(url: str, body: dict[str, Any], key: str, deadline: float) -> _Reply:
    def authorise(request: requests.PreparedRequest) -> requests.PreparedRequest:
        if key:
            request.headers["Authorization"] = f"Bearer {key}"
        return request

    with requests.post(
        url,
        json=body,
        headers={"User-Agent": "cyberbrain"},
        # Given even with no key, or a password from ~/.netrc would be sent.
        auth=authorise,
        # A redirect could lead the key and the prompt to another host.
        allow_redirects=False,
        proxies={"no_proxy": ",".join(_LOOPBACK)} if urlsplit(url).hostname in _LOOPBACK else None,
        verify=os.environ.get("REQUESTS_CA_BUNDLE")
        or ssl.get_default_verify_paths().cafile
        or True,
        timeout=max(deadline - time.monotonic(), 0.01),
        stream=True,
    ) as response:
        received = b""
        # `iter_content` waits for a whole chunk, so a trickle would outlast the deadline.
        while piece := response.raw.read1(65536, decode_content=True):
            received += piece
            if len(received) > MAX_REPLY_BYTES:
                raise too_long()
            if time.monotonic() > deadline:
                raise TimeoutError
        return _Reply(response.status_code, response.headers.get("Retry-After", ""), received)


def _error_for(reply: _Reply, key: str) -> ModelError:
    if reply.status in _BUSY:
        advice = "It is busy, failing or out of quota. Try again later."
    elif reply.status in (401, 403):
        advice = "Check the key, and `cyberbrain config model-key-variable`."
    elif 300 <= reply.status < 400:
        advice = "Redirects are not followed. Give the final address as model-url."
    else:
        advice = "Check model-url and model-name in `cyberbrain config`."
    said = str(_json_at(reply.body, "error", "message") or _json_at(reply.body, "error") or "")
    if key:
        said = said.replace(key, "[redacted]")
    return ModelError(f"The model's endpoint answered {reply.status}", advice, said)


def _content(body: bytes) -> str:
    message = _json_at(body, "choices", 0, "message")
    if not isinstance(message, dict):
        raise ModelError("The endpoint's reply is not a chat completion", _CHECK_URL)
    content = message.get("content")
    if isinstance(content, list):
        return "".join(str(part.get("text", "")) for part in content if isinstance(part, dict))
    return content if isinstance(content, str) else ""


def _json_at(body: bytes, *path: str | int) -> object:
    try:
        value = json.loads(body)
        for step in path:
            value = value[step]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    return value
