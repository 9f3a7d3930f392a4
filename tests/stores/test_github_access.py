"""Where the token comes from, and where it may go."""

import json
import os
import re
import select
import shutil
import socket
import ssl
import subprocess
import sys
import threading
import traceback
from base64 import b64decode

import pytest

from cyberbrain import Brain
from cyberbrain.errors import InputError, StoreError
from cyberbrain.stores.github.access import Server
from cyberbrain.stores.location import Location
from tests.support.github_fake import FakeGitHub
from tests.support.github_fake_fixtures import *  # noqa: F403
from tests.support.github_fake_repo import git_environment
from tests.support.tools import require

VARIABLES = ["CYBERBRAIN_GITHUB_TOKEN", "GH_TOKEN", "GITHUB_TOKEN"]


def ways_to_ask(store):
    """One call that goes through PyGithub, and one that does not."""
    return lambda: store.head("main"), lambda: store.tree("a" * 40)


@pytest.mark.parametrize("winner", range(3))
def test_the_first_variable_that_is_set_gives_the_token(github, repo, store, monkeypatch, winner):
    values = [*[""] * winner, f"{github.token}\n", "wrong", "wrong"]
    for name, value in zip(VARIABLES, values, strict=False):
        monkeypatch.setenv(name, value)
    assert store.head() == repo.head()


@pytest.mark.skipif(os.name == "nt", reason="the stand-in for gh is a script")
def test_gh_is_asked_last_and_for_this_host(github, repo, store, monkeypatch, tmp_path):
    head = repo.head()
    monkeypatch.delenv(VARIABLES[0])
    with monkeypatch.context() as patch:
        patch.setenv("PATH", str(tmp_path))
        with pytest.raises(StoreError, match="gh auth login"):
            store.head()
    asked = ["auth", "token", "--hostname", github.url.removeprefix("http://")]
    script = f"import sys\nassert sys.argv[1:] == {asked}\nprint({github.token!r})"
    (tmp_path / "gh").write_text(f"#!{sys.executable}\n{script}")
    (tmp_path / "gh").chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    assert store.head() == head


@pytest.mark.parametrize("suffix", ["0", "\nmore", "é"])
def test_a_bad_token_is_named_but_never_shown(github, repo, store, monkeypatch, suffix):
    monkeypatch.setenv(VARIABLES[0], github.token + suffix)
    for ask in ways_to_ask(store):
        with pytest.raises(StoreError, match=VARIABLES[0]) as raised:
            ask()
        assert github.token not in "".join(traceback.format_exception(raised.value))
    monkeypatch.setenv(VARIABLES[0], github.token)
    assert store.head() == repo.head()


@pytest.mark.parametrize("status", [301, 302, 307])
def test_a_redirect_to_another_server_is_not_followed(github, store, tmp_path, status):
    with FakeGitHub(tmp_path / "other") as other:
        for host in ("127.0.0.1", "localhost"):
            location = {"Location": other.url.replace("127.0.0.1", host) + "/repositories/1"}
            github.faults.clear()
            github.fail("", "", status, "Moved", location, times=20)
            for ask in ways_to_ask(store):
                with pytest.raises(StoreError, match="redirected"):
                    ask()
        assert not other.requests


@pytest.mark.parametrize(
    "url",
    ["http://git.example", "http://127.0.0.1.example", "git.example", "https://a:b@git.example"],
)
def test_an_api_address_that_would_expose_the_token_is_refused(url):
    with pytest.raises(InputError, match="loopback"):
        Server.at(url)


def test_only_the_servers_own_clone_urls_are_trusted():
    server = Server.at("https://api.git.example")
    assert server.serves_git("https://git.example/me/brain.git")
    for origin in ("http://git.example", "https://git.example:444", "https://git.example.test"):
        assert not server.serves_git(f"{origin}/me/brain.git")


def test_git_access_refuses_a_clone_url_on_another_server(github, store):
    github.origin = "http://localhost:9"
    with pytest.raises(StoreError, match="clone URL"):
        store.git_access()


def test_git_can_clone_and_push_with_the_token_in_its_environment_only(github, repo, store):
    url, variables = store.git_access()

    def run(*arguments, **extra):
        environment = git_environment(GIT_TERMINAL_PROMPT="0") | extra
        return subprocess.run(["git", *arguments], env=environment, capture_output=True).returncode

    assert run("ls-remote", url) != 0
    assert run("clone", "--bare", url, "copy", **variables) == 0
    assert run("-C", "copy", "push", url, "main:copy", **variables) == 0
    assert repo.head("copy") == repo.head()
    assert github.token not in url


def test_plain_http_never_goes_through_a_proxy(github, repo, store, monkeypatch, tmp_path):
    with FakeGitHub(tmp_path / "proxy") as proxy:
        monkeypatch.setenv("http_proxy", proxy.url)
        monkeypatch.setenv("no_proxy", "")
        assert "README.md" in store.tree(store.head())
        assert not proxy.requests


def test_https_goes_through_the_proxy_in_a_tunnel(github, open_store, monkeypatch):
    heard = []

    def turn_away(proxy):
        for _ in range(2):
            with proxy.accept()[0] as client:
                heard.append(client.recv(4096).decode())
                client.sendall(b"HTTP/1.1 403 Forbidden\r\n\r\n")

    with socket.create_server(("127.0.0.1", 0)) as proxy:
        threading.Thread(target=turn_away, args=(proxy,), daemon=True).start()
        # Stands for a distant server, while every address stays on this machine.
        monkeypatch.setattr(Server, "is_loopback", False)
        address = github.url.removeprefix("http://")
        monkeypatch.setenv("CYBERBRAIN_GITHUB_API", f"https://{address}")
        monkeypatch.setenv("https_proxy", f"http://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("NO_PROXY", "")
        for ask in ways_to_ask(open_store()):
            with pytest.raises(StoreError, match="proxy settings"):
                ask()
    assert [text.split()[:2] for text in heard] == [["CONNECT", address]] * 2
    assert github.token not in "".join(heard)


def test_a_socks_proxy_is_spoken_to_in_socks(github, open_store, monkeypatch):
    heard = []

    def turn_away(proxy):
        for _ in range(2):
            with proxy.accept()[0] as client:
                heard.append(client.recv(4096)[:1])
                client.sendall(b"\x05\xff")

    with socket.create_server(("127.0.0.1", 0)) as proxy:
        threading.Thread(target=turn_away, args=(proxy,), daemon=True).start()
        monkeypatch.setattr(Server, "is_loopback", False)
        monkeypatch.setenv("CYBERBRAIN_GITHUB_API", github.url.replace("http:", "https:"))
        monkeypatch.setenv("all_proxy", f"socks5://127.0.0.1:{proxy.getsockname()[1]}")
        monkeypatch.setenv("no_proxy", "")
        monkeypatch.setenv("NO_PROXY", "")
        for ask in ways_to_ask(open_store()):
            with pytest.raises(StoreError, match="proxy settings"):
                ask()
    assert heard == [b"\x05"] * 2


@pytest.fixture
def tls_server(tmp_path):
    """Its certificate is cert.pem, in the working folder."""
    options = "req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
    command = [require(shutil.which("openssl"), "openssl"), *options.split()]
    names = ["-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*command, *names], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("cert.pem", "key.pem")
    server = FakeGitHub(tmp_path / "secure")
    server.secure(context)
    return server


def test_the_systems_store_is_trusted(tls_server, open_store, monkeypatch, tmp_path):
    name = subprocess.check_output(["openssl", "x509", "-hash", "-noout", "-in", "cert.pem"])
    shutil.copy("cert.pem", f"{name.decode().strip()}.0")
    for name in ("REQUESTS_CA_BUNDLE", "CURL_CA_BUNDLE"):
        monkeypatch.delenv(name, raising=False)
    # As on Windows, the system has a store and no file.
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "none"))
    monkeypatch.setenv("SSL_CERT_DIR", str(tmp_path / "work"))
    with tls_server as server:
        server.use(monkeypatch)
        head = server.create("me/brain").push({"a.md": "a"})
        store = open_store()
        assert (store.head(), list(store.tree(head))) == (head, ["a.md"])


def http_handshake(client):
    heard = client.recv(4096)
    client.sendall(b"HTTP/1.1 200 OK\r\n\r\n")
    return b64decode(re.search(rb"Proxy-Authorization: Basic (\S+)", heard)[1])


def socks_handshake(client):
    client.recv(4096)
    client.sendall(b"\x05\x02")  # It wants a name and a password.
    heard = client.recv(4096)
    client.sendall(b"\x01\x00")
    client.recv(4096)
    client.sendall(b"\x05\x00\x00\x01" + bytes(6))
    return heard


@pytest.mark.parametrize(
    ("scheme", "handshake"), [("http", http_handshake), ("socks5h", socks_handshake)]
)
def test_one_tunnel_with_the_proxys_password_carries_a_command(
    tls_server, open_store, monkeypatch, scheme, handshake
):
    heard = []

    def tunnel(proxy, port):
        with proxy.accept()[0] as client, socket.create_connection(("127.0.0.1", port)) as server:
            heard.append(handshake(client))
            other_end = {client: server, server: client}
            while data := (end := select.select(list(other_end), [], [])[0][0]).recv(1 << 16):
                other_end[end].sendall(data)

    with tls_server as server, socket.create_server(("127.0.0.1", 0)) as proxy:
        server.use(monkeypatch)
        head = server.create("me/brain").push({"a.md": "a"})
        threading.Thread(
            target=tunnel, args=(proxy, Server.at(server.url).port), daemon=True
        ).start()
        monkeypatch.setattr(Server, "is_loopback", False)
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", "cert.pem")
        monkeypatch.setenv(
            "https_proxy", f"{scheme}://ann:a%40b@127.0.0.1:{proxy.getsockname()[1]}"
        )
        for exempt in ("other.example", "127.0.0.1"):  # The proxy takes no second connection.
            monkeypatch.setenv("no_proxy", exempt)
            store = open_store()
            assert (store.head(), list(store.tree(head))) == (head, ["a.md"])
    assert [(b"ann" in account, account.endswith(b"a@b")) for account in heard] == [(True, True)]


def test_a_certificate_must_be_trusted(tls_server, open_store, monkeypatch):
    with tls_server as server:
        server.use(monkeypatch)
        head = server.create("me/brain").push({"a.md": "a"})
        for ask in ways_to_ask(open_store()):
            with pytest.raises(StoreError, match="REQUESTS_CA_BUNDLE"):
                ask()
        assert not server.requests
        monkeypatch.setenv("REQUESTS_CA_BUNDLE", "cert.pem")
        store = open_store()
        assert (store.head(), list(store.tree(head))) == (head, ["a.md"])
        url, variables = store.git_access()
        subprocess.run(["git", "ls-remote", url], env=git_environment(**variables), check=True)


def test_an_enterprise_server_gets_only_its_own_token(open_store, tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "enterprise", enterprise=True) as server:
        head = server.create("me/brain").push({"a.md": "a"})
        monkeypatch.setenv("CYBERBRAIN_GITHUB_API", server.url)
        monkeypatch.delenv("CYBERBRAIN_GITHUB_TOKEN")
        monkeypatch.setenv("GITHUB_TOKEN", server.token)
        with monkeypatch.context() as patch:
            patch.setenv("PATH", str(tmp_path))
            with pytest.raises(StoreError, match="no GitHub token"):
                open_store().head()
        assert not server.requests
        monkeypatch.setenv("GITHUB_API_URL", server.url)  # As in Actions on that server.
        assert open_store().head() == head
        monkeypatch.setenv("GITHUB_TOKEN", "wrong")
        monkeypatch.setenv("GH_ENTERPRISE_TOKEN", server.token)
        assert open_store().head() == head


@pytest.fixture
def enterprise(tmp_path, monkeypatch):
    """An Enterprise server with a brain. No variable names it, and `gh` has no token for it."""
    (tmp_path / "gh").write_text("#!/bin/sh\nexit 1\n")
    (tmp_path / "gh").chmod(0o700)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    with FakeGitHub(tmp_path / "enterprise", enterprise=True) as server:
        with monkeypatch.context() as patch:
            server.use(patch)
            Brain.init("github:me/brain", create=True, home=tmp_path / "maker")
        monkeypatch.delenv("CYBERBRAIN_GITHUB_API")
        yield server


@pytest.mark.parametrize("named_by", ["environment", "settings", "mount"])
def test_an_enterprise_token_in_gh_token_keeps_working(enterprise, brain, monkeypatch, named_by):
    saved = {"location": "github:me/brain", "api_url": enterprise.url}
    if named_by == "environment":
        monkeypatch.setenv("CYBERBRAIN_GITHUB_API", enterprise.url)
        saved = {}
    elif named_by == "mount":
        saved = {"mounts": {"team": saved}}
    brain.home.settings_file.write_text(json.dumps(saved))
    monkeypatch.setenv("GH_TOKEN", enterprise.token)
    Brain.init("github:me/brain", api_url=enterprise.url)
    assert Brain.open().status().commit == enterprise.find("me/brain").head()
    assert Brain.open().recall("anything").unavailable == {}


@pytest.mark.parametrize("verb", ["init", "mount"])
def test_a_server_that_a_flag_adds_never_gets_github_coms_token(
    enterprise, brain, monkeypatch, verb
):
    def add():
        if verb == "init":
            Brain.init("github:me/brain", api_url=enterprise.url, switch=True)
        else:
            brain.mount("team", "github:me/brain", api_url=enterprise.url)

    monkeypatch.setenv("GH_TOKEN", "for-github-com")
    with pytest.raises(StoreError, match="GH_ENTERPRISE_TOKEN"):
        add()
    with monkeypatch.context() as patch:
        patch.setenv("GH_ENTERPRISE_TOKEN", enterprise.token)
        add()
    monkeypatch.setenv("CYBERBRAIN_GITHUB_API", enterprise.url)  # As a background dream has it.
    with pytest.raises(StoreError, match="no GitHub token"):
        Brain.open(brain="team" if verb == "mount" else None).status()
    assert not any("for-github-com" in str(request.headers) for request in enterprise.requests)


@pytest.mark.parametrize(
    "text", ["https://github.com/me/a", "git@github.com:me/a", "github.com/me/a"]
)
def test_a_github_com_address_is_never_paired_with_an_enterprise_server(monkeypatch, text):
    enterprise = "https://git.example/api/v3"
    monkeypatch.delenv("CYBERBRAIN_GITHUB_API")
    public = Location.parse(text, api_url=enterprise)
    assert public == Location("github", "github:me/a", None)
    for namesake in ("github:me/a", "https://git.example/me/a"):
        assert Location.parse(namesake, api_url=enterprise).api_url == enterprise
        assert not Location.parse(namesake, api_url=enterprise).is_same(public)
    monkeypatch.setenv("CYBERBRAIN_GITHUB_API", enterprise)
    with pytest.raises(InputError, match="another server"):
        Location.parse(text)
