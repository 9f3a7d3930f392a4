"""Turns what went wrong at GitHub into a cause and a next step."""

from __future__ import annotations

import json
import math
import socket
import ssl
import time
from collections.abc import Iterator
from functools import cached_property
from typing import Any

from cyberbrain.errors import StoreError
from cyberbrain.stores.base import UnconfirmedWriteError

_LONGEST_WAIT_SECONDS = 5
_USUAL_WAIT_SECONDS = 60


class Reply:
    """A response, with header names in lower case."""

    def __init__(self, status: int, headers: dict[str, str], text: str) -> None:
        self.status = status
        self.headers = headers
        self.text = text

    @cached_property
    def data(self) -> Any:
        """The decoded body, or None if it is not JSON."""
        try:
            return json.loads(self.text)
        except ValueError:
            return None

    @property
    def message(self) -> str:
        return str(self.data.get("message", "")) if isinstance(self.data, dict) else ""

    @property
    def quoted(self) -> str:
        """The status and GitHub's own words, in brackets and safe to print."""
        return f"(HTTP {self.status}: {_printable(self.message).rstrip('.') or 'no reason given'})"


class RejectedError(StoreError):
    """GitHub turned down what was asked, with a status such as 404, 409 or 422."""

    def __init__(self, reply: Reply) -> None:
        super().__init__(
            f"GitHub refused a request {reply.quoted}. Check that the token can read and write "
            "the repository's contents, then try again."
        )
        self.reply = reply
        self.status = reply.status


class RedirectedError(StoreError):
    """A redirect that was not followed."""


class NoAnswerError(StoreError):
    """No reply, or a server error: the request may or may not have been carried out."""


class BriefFailureError(NoAnswerError):
    """A dropped connection or a server error, which is worth a retry."""


class DeniedError(StoreError):
    """The token is not accepted, or may not do this."""

    def __init__(self, reply: Reply, token_source: str) -> None:
        super().__init__(_denial(reply, token_source))
        self.reply = reply


class RateLimitError(StoreError):
    """GitHub wants no requests for `seconds`."""

    def __init__(self, seconds: float) -> None:
        wait = f"{math.ceil(seconds)} s"
        if seconds >= 120:
            wait = f"{math.ceil(seconds / 60)} minutes"
        super().__init__(f"GitHub's rate limit for this account is used up. Try again in {wait}.")
        self.seconds = seconds

    def wait_or_raise(self) -> None:
        """Wait if the limit ends within moments, and raise this error otherwise."""
        if self.seconds > _LONGEST_WAIT_SECONDS:
            raise self
        time.sleep(self.seconds)


def unconfirmed(sha: str) -> UnconfirmedWriteError:
    return UnconfirmedWriteError(
        f"GitHub did not confirm commit {sha[:12]}, so it is saved either whole or not at all. "
        "When GitHub answers again, check with `cyberbrain log` or `cyberbrain review`, or repeat "
        "the command: a proposal or decision is never saved twice."
    )


def protected(branch: str, reply: Reply) -> StoreError:
    return StoreError(
        f"GitHub will not update the branch {branch} {reply.quoted}. If it is protected, let this "
        "account bypass the rule in the repository's or the organisation's settings."
    )


def unreachable(host: str, error: OSError) -> StoreError:
    """Explain a network error. It is a `NoAnswerError` if the request may have been sent."""
    advice = "Check the network and any proxy settings, then try again."
    for cause in _causes(error):
        if isinstance(cause, ssl.SSLCertVerificationError):
            return StoreError(
                f"GitHub at {host} has a certificate that is not trusted. If your company has its "
                "own authority, name that one's file in REQUESTS_CA_BUNDLE."
            )
        if isinstance(cause, ConnectionRefusedError | socket.gaierror):
            return StoreError(f"GitHub at {host} cannot be reached. {advice}")
        if isinstance(cause, TimeoutError):
            return NoAnswerError(f"GitHub at {host} did not answer in time. {advice}")
        if isinstance(cause, ConnectionError):
            return BriefFailureError(f"GitHub at {host} dropped the connection. {advice}")
    return NoAnswerError(f"GitHub at {host} cannot be reached. {advice}")


def check_status(host: str, reply: Reply) -> None:
    """Raise unless the reply is a success in JSON, or a 304."""
    advice = "Try again shortly; if it lasts, check GitHub's status and the API's address."
    if reply.status >= 500:
        raise BriefFailureError(f"GitHub at {host} failed (HTTP {reply.status}). {advice}")
    if reply.status >= 400:
        raise RejectedError(reply)
    if reply.status >= 300 and reply.status != 304:
        raise RedirectedError(
            f"GitHub at {host} redirected a request elsewhere, and the token is not sent there. "
            "Check the API's address, and run `cyberbrain init` with the repository's present "
            "location."
        )
    if reply.status < 300 and reply.data is None:
        raise BriefFailureError(f"GitHub at {host} did not answer in JSON. {advice}")


def check_rate_limit(reply: Reply) -> None:
    """Raise `RateLimitError` if that is what the reply says."""
    headers = reply.headers
    is_spent = headers.get("x-ratelimit-remaining") == "0"
    if reply.status == 200:  # GraphQL reports its limits as errors beside the data.
        errors = reply.data.get("errors") if isinstance(reply.data, dict) else None
        is_limited = "rate limit" in str(errors).lower().replace("_", " ")
    else:
        is_named = "retry-after" in headers or "rate limit" in reply.message.lower()
        is_limited = reply.status == 429 or (reply.status == 403 and (is_spent or is_named))
    if not is_limited:
        return
    if headers.get("retry-after", "").isdecimal():
        raise RateLimitError(int(headers["retry-after"]))
    if is_spent:
        raise RateLimitError(seconds_to_reset(reply))
    raise RateLimitError(_USUAL_WAIT_SECONDS)


def seconds_to_reset(reply: Reply) -> float:
    reset = reply.headers.get("x-ratelimit-reset", "")
    if not reset.isdecimal():
        return _USUAL_WAIT_SECONDS
    return max(1, int(reset) - time.time())


def _denial(reply: Reply, token_source: str) -> str:
    if reply.status == 401:
        return (
            f"GitHub does not accept the token from {token_source}; it may have expired. "
            "Replace it, or run `gh auth login`."
        )
    if "archived" in reply.message.lower():
        return "The repository is archived. Unarchive it in its settings on GitHub."
    needed = reply.headers.get("x-accepted-github-permissions", "contents=write")
    return (
        f"GitHub denied access {reply.quoted}. Give the token from {token_source} the "
        f"permission {_printable(needed)} for this repository, and authorise it for the "
        "organisation if that uses single sign-on."
    )


def _printable(text: str) -> str:
    from cyberbrain.text.display import one_line, shorten

    return shorten(one_line(text), 200)


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error:
        yield error
        error = error.__cause__ or error.__context__
