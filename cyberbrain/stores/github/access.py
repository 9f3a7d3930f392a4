"""The API's address, its token, and the proxy and certificates that lead there."""

from __future__ import annotations

import os
import re
import ssl
from typing import NamedTuple
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

from cyberbrain import log
from cyberbrain.errors import InputError, StoreError
from cyberbrain.stores.gitcmd import find_program

_CLOUD_TOKENS = ("GH_TOKEN", "GITHUB_TOKEN")
_ENTERPRISE_TOKENS = ("GH_ENTERPRISE_TOKEN", "GITHUB_ENTERPRISE_TOKEN")
_LOOPBACK = re.compile(r"localhost|127(\.\d{1,3}){3}|::1")
_PORTS = {"https": 443, "http": 80}


class Server(NamedTuple):
    """The address of a GitHub API. `prefix` is its path, such as `/api/v3`."""

    scheme: str
    host: str
    port: int
    prefix: str

    @classmethod
    def at(cls, api_url: str | None) -> Server:
        server = _parse(api_url or "https://api.github.com")
        if not server or (server.scheme == "http" and not server.is_loopback):
            raise InputError(
                "The GitHub API's address must look like https://HOST/api/v3, with no credential "
                "in it; plain HTTP is for loopback only. Correct CYBERBRAIN_GITHUB_API or "
                "`init --api-url`."
            )
        return server

    @property
    def is_loopback(self) -> bool:
        return bool(_LOOPBACK.fullmatch(self.host))

    @property
    def url_host(self) -> str:
        return f"[{self.host}]" if ":" in self.host else self.host

    @property
    def authority(self) -> str:
        if self.port == _PORTS[self.scheme]:
            return self.url_host
        return f"{self.url_host}:{self.port}"

    @property
    def url(self) -> str:
        return f"{self.scheme}://{self.authority}{self.prefix}"

    @property
    def graphql_url(self) -> str:
        return f"{self.url.removesuffix('/v3')}/graphql"

    @property
    def proxy(self) -> str | None:
        """The proxy that the environment or the system names for this server."""
        proxies = getproxies()
        proxy = proxies.get("https") or proxies.get("all")
        if not proxy or self.is_loopback or proxy_bypass(self.authority):
            return None
        return proxy

    def serves(self, url: str) -> bool:
        """Whether `url` has the API's own scheme, host and port."""
        other = _parse(url)
        return other is not None and other._replace(prefix=self.prefix) == self

    def serves_git(self, url: str) -> bool:
        """As `serves`, but api.HOST keeps its repositories on HOST."""
        return self.serves(url) or self._replace(host=self.host.removeprefix("api.")).serves(url)


class Token:
    """A credential, and where it came from. Only `source` may be shown."""

    def __init__(self, secret: str, source: str) -> None:
        # An HTTP library would quote a malformed header, token and all, in its error.
        if not re.fullmatch(r"[!-~]+", secret):
            raise StoreError(
                f"The token from {source} holds spaces or other characters that no token has. "
                "Copy it again."
            )
        self.secret = secret
        self.source = source

    @classmethod
    def find(cls, server: Server, *, is_paired: bool) -> Token:
        """Find the server's token. One that `is_paired` may have github.com's, as a last resort."""
        variables = _token_variables(server)
        token = cls._from_variables(("CYBERBRAIN_GITHUB_TOKEN", *variables))
        token = token or cls._from_gh(server)
        if not token and is_paired:
            token = cls._from_variables(_CLOUD_TOKENS)
        if token:
            return token
        raise StoreError(
            f"There is no GitHub token for {server.authority}. Run `gh auth login`, or put a token "
            f"that can read and write the repository's contents in {variables[0]} or "
            "CYBERBRAIN_GITHUB_TOKEN."
        )

    @classmethod
    def _from_variables(cls, names: tuple[str, ...]) -> Token | None:
        for name in names:
            secret = os.environ.get(name, "").strip()
            if secret:
                return cls(secret, name)
        return None

    @classmethod
    def _from_gh(cls, server: Server) -> Token | None:
        secret = _ask_gh(server.authority.removeprefix("api."))
        return cls(secret, "`gh auth token`") if secret else None


def _token_variables(server: Server) -> tuple[str, ...]:
    """Name the variables whose token belongs to this server, by the GitHub CLI's rules."""
    is_cloud = server.host == "api.github.com" or server.host.endswith(".ghe.com")
    if is_cloud or (server.is_loopback and not server.prefix):
        return _CLOUD_TOKENS
    # In Actions on Enterprise Server, GITHUB_TOKEN is that server's.
    if server.serves(os.environ.get("GITHUB_API_URL", "")):
        return _ENTERPRISE_TOKENS + _CLOUD_TOKENS
    return _ENTERPRISE_TOKENS


def named_ca_bundle() -> str | None:
    return os.environ.get("REQUESTS_CA_BUNDLE") or os.environ.get("CURL_CA_BUNDLE")


def tls_context() -> ssl.SSLContext:
    """Trust the authorities that the user or the system names, else its store and certifi."""
    bundle = named_ca_bundle() or ssl.get_default_verify_paths().cafile
    if not bundle:  # Python for macOS comes without any certificates.
        import certifi

        context = ssl.create_default_context()
        context.load_verify_locations(certifi.where())
        return context
    if os.path.isdir(bundle):  # noqa: PTH112
        return ssl.create_default_context(capath=bundle)
    return ssl.create_default_context(cafile=bundle)


def _parse(url: str) -> Server | None:
    try:
        parts = urlsplit(url.strip())
        port = parts.port or _PORTS[parts.scheme]
    except (KeyError, ValueError):
        return None
    if parts.scheme not in _PORTS or not parts.hostname or re.search(r"[@\\]", parts.netloc):
        return None
    return Server(parts.scheme, parts.hostname, port, parts.path.rstrip("/"))


def _ask_gh(host: str) -> str:
    import subprocess

    gh = find_program("gh")
    if not gh:
        return ""
    try:
        done = subprocess.run(
            [gh, "auth", "token", "--hostname", host],
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=10,
            check=True,
        )
    except (OSError, subprocess.SubprocessError) as error:
        log.debug(__name__, "gh gave no token: %s", type(error).__name__)
        return ""
    return done.stdout.decode(errors="replace").strip()
