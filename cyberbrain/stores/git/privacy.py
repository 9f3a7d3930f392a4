"""Finds out whether a repository can be read without credentials, by trying."""

from __future__ import annotations

import os
import re

from cyberbrain.errors import RefusedError
from cyberbrain.stores.git.transport import Transport
from cyberbrain.stores.gitcmd import ISOLATED, config_variables, inherited

# The settings that find and trust a server. Any other may carry a credential.
_ROUTE_SETTINGS = re.compile(
    r"http\.(proxy.*|ssl(backend|cainfo|capath|cipherlist|verify|version)|schannel.*|version"
    r"|curloptresolve|followredirects|pinnedpubkey)"
)
_ROUTE_VARIABLES = (
    *("GIT_EXEC_PATH", "GIT_HTTP_", "GIT_PROXY_"),
    *("GIT_SSL_CA", "GIT_SSL_CIPHER_LIST", "GIT_SSL_NO_VERIFY", "GIT_SSL_VERSION"),
)
_ACCESS_DENIED = re.compile(
    r"could not read (username|password)|unable to get password|authentication failed"
    r"|error: 40[134]|repository .* not found"
    # What a company's sign-in page looks like to Git.
    r"|is this a git repository|unable to update url base",
    re.IGNORECASE,
)


def verify_private(transport: Transport) -> bool:
    """Return True if an anonymous read is denied, and False if this address cannot tell.

    Raises `RefusedError` if anyone can read it, and `StoreError` if the attempt fails.
    """
    url = transport.real_url
    if url.lower().startswith("git://"):
        raise RefusedError(
            f"{transport.url} uses the git:// protocol, which lets anyone read. Use a private "
            "repository's HTTPS or SSH address."
        )
    if not re.match(r"https?://", url, re.IGNORECASE):
        return False
    url = re.sub(r"(?<=://)[^/]*@", "", url, count=1)
    settings = _http_settings(transport, url)
    anonymous = Transport(transport.url, _anonymous(settings), _ROUTE_VARIABLES)
    result = anonymous.ask("ls-remote", "--", url, "HEAD")
    if not result.status:
        raise RefusedError(
            f"Anyone can read {transport.url} without signing in. Make the repository private on "
            "its host, then try again."
        )
    needs_certificate = "http.sslcert" in settings or inherited(("GIT_SSL_CERT",))
    if not _ACCESS_DENIED.search(result.stderr) and not needs_certificate:
        transport.checked(result)
    return True


def _http_settings(transport: Transport, url: str) -> dict[str, str]:
    listing = os.fsdecode(transport.read("config", "-z", "--get-urlmatch", "http", url).stdout)
    entries = (entry.partition("\n") for entry in listing.split("\0") if entry)
    return {key: value if has_value else "true" for key, has_value, value in entries}


def _anonymous(settings: dict[str, str]) -> dict[str, str]:
    """Return variables that keep the route to the server and hide every credential."""
    route = {}
    for key, value in settings.items():
        if _ROUTE_SETTINGS.fullmatch(key):
            route[key] = os.path.expanduser(value)  # noqa: PTH111 - a URL is no `Path`
    no_home = dict.fromkeys(("HOME", "NETRC", "USERPROFILE"), os.devnull)  # curl reads ~/.netrc.
    return {**ISOLATED, **no_home, **config_variables(route)}
