"""Finds out whether a repository can be read without credentials, by trying."""

from __future__ import annotations

import os
import re

from cyberbrain.errors import RefusedError
from cyberbrain.stores.git.transport import Link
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
_TURNED_AWAY = re.compile(
    r"could not read (username|password)|unable to get password|authentication failed"
    r"|error: 40[134]|repository .* not found"
    # What a company's sign-in page looks like to Git.
    r"|is this a git repository|unable to update url base",
    re.IGNORECASE,
)


def verify_private(link: Link) -> bool:
    """True if a stranger is turned away, False if this kind of address cannot tell.

    Raises `RefusedError` if a stranger can read it, and `StoreError` if the attempt fails.
    """
    url = os.fsdecode(link.checked(link.ask("ls-remote", "--get-url", "--", link.url))).strip()
    if url.lower().startswith("git://"):
        raise RefusedError(
            f"{link.url} uses the git:// protocol, which lets anyone read. Use a private "
            "repository's HTTPS or SSH address."
        )
    if not re.match(r"https?://", url, re.IGNORECASE):
        return False
    url = re.sub(r"(?<=://)[^/]*@", "", url, count=1)
    settings = _http_settings(link, url)
    stranger = Link(link.url, _anonymous(settings), _ROUTE_VARIABLES, link.timeout)
    outcome = stranger.ask("ls-remote", "--", url, "HEAD")
    if not outcome.status:
        raise RefusedError(
            f"Anyone can read {link.url} without signing in. Make the repository private on its "
            "host, then try again."
        )
    needs_certificate = "http.sslcert" in settings or inherited(("GIT_SSL_CERT",))
    if not _TURNED_AWAY.search(outcome.complaint) and not needs_certificate:
        link.checked(outcome)
    return True


def _http_settings(link: Link, url: str) -> dict[str, str]:
    listing = os.fsdecode(link.ask("config", "-z", "--get-urlmatch", "http", url).output)
    entries = (entry.partition("\n") for entry in listing.split("\0") if entry)
    return {key: value if has_value else "true" for key, has_value, value in entries}


def _anonymous(settings: dict[str, str]) -> dict[str, str]:
    """Variables that keep the route to the server and hide every source of credentials."""
    route = {}
    for key, value in settings.items():
        if _ROUTE_SETTINGS.fullmatch(key):
            route[key] = os.path.expanduser(value)  # noqa: PTH111 - a URL is no `Path`
    no_home = dict.fromkeys(("HOME", "NETRC", "USERPROFILE"), os.devnull)  # curl reads ~/.netrc.
    return {**ISOLATED, **no_home, **config_variables(route)}
