"""One kept-alive connection to the API, so that a command pays for its handshakes once.

It uses the standard library, because importing `requests` would slow every prompt.
"""

from __future__ import annotations

import ssl
import zlib
from base64 import b64encode
from http.client import HTTPConnection, HTTPException, HTTPSConnection
from urllib.parse import SplitResult, unquote, urlsplit

from cyberbrain.stores.github.access import Server, tls_context
from cyberbrain.stores.github.failures import Reply


class HttpSession:
    """Every request goes to this one server, so the token can reach no other."""

    def __init__(self, server: Server, timeout: float) -> None:
        self._connection = _connection_to(server, timeout)

    def send(self, method: str, path: str, headers: dict[str, str], body: bytes | None) -> Reply:
        """Return the reply, whatever its status. After an `OSError`, the next call reconnects."""
        try:
            self._connection.request(method, path, body, {**headers, "Accept-Encoding": "gzip"})
            response = self._connection.getresponse()
            data = response.read()
            if data and response.getheader("Content-Encoding") == "gzip":
                data = zlib.decompress(data, zlib.MAX_WBITS | 16)
        except (HTTPException, ssl.SSLEOFError, zlib.error) as error:
            self.close()
            raise ConnectionResetError from error
        except BaseException:
            self.close()
            raise
        received = {name.lower(): value for name, value in response.getheaders()}
        return Reply(response.status, received, data.decode(errors="replace"))

    def close(self) -> None:
        self._connection.close()


def _connection_to(server: Server, timeout: float) -> HTTPConnection:
    if server.scheme == "http":
        return HTTPConnection(server.host, server.port, timeout=timeout)
    address = server.proxy
    if not address:
        return HTTPSConnection(server.host, server.port, timeout=timeout, context=tls_context())
    proxy = urlsplit(address if "://" in address else f"http://{address}")
    if proxy.scheme.startswith("socks"):
        return _SocksConnection(server, proxy, timeout)
    connection = HTTPSConnection(
        proxy.hostname or "", proxy.port or 80, timeout=timeout, context=tls_context()
    )
    headers = {}
    if proxy.username:
        account = unquote(f"{proxy.username}:{proxy.password or ''}")
        headers["Proxy-Authorization"] = f"Basic {b64encode(account.encode()).decode()}"
    connection.set_tunnel(server.host, server.port, headers)
    return connection


class _SocksConnection(HTTPSConnection):
    def __init__(self, server: Server, proxy: SplitResult, timeout: float) -> None:
        self._tls = tls_context()
        self._proxy = proxy
        super().__init__(server.host, server.port, timeout=timeout, context=self._tls)

    def connect(self) -> None:
        import socks

        proxy = self._proxy
        plain = socks.create_connection(
            (self.host, self.port),
            self.timeout,
            proxy_type=socks.SOCKS4 if proxy.scheme.startswith("socks4") else socks.SOCKS5,
            proxy_addr=proxy.hostname,
            proxy_port=proxy.port,
            proxy_rdns=proxy.scheme in ("socks4a", "socks5h"),
            proxy_username=unquote(proxy.username or ""),
            proxy_password=unquote(proxy.password or ""),
        )
        self.sock = self._tls.wrap_socket(plain, server_hostname=self.host)
