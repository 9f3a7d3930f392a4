"""Real Git servers on loopback: `git http-backend` behind a password, and OpenSSH."""

import base64
import getpass
import gzip
import os
import secrets
import select
import shlex
import shutil
import socket
import subprocess
import tempfile
import threading
import time
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

from tests.support.tools import git, require


class Host:
    """One bare repository on a server. `url` reaches it, and `path` is its folder."""

    def __init__(self, folder, default="main"):
        self.path = folder / "brain.git"
        folder.mkdir(parents=True, exist_ok=True)
        git(folder, "init", "--quiet", "--bare", "--template=", "-b", default, self.path)

    def configure(self, key, value):
        git(self.path, "config", "--file", "config", key, value)

    def hook(self, name, script):
        hook = self.path / "hooks" / name
        hook.parent.mkdir(exist_ok=True)
        hook.write_text(f"#!/bin/sh\n{script}\n")
        hook.chmod(0o755)


class HttpHost(Host):
    """Smart HTTP. `before_push` and `after_push` may return True to drop the connection.

    While `hold_fetches` is set, no fetch is answered. `hang_ups` counts the clients that left.
    """

    def __init__(self, folder, tls=None):
        super().__init__(folder)
        self.configure("http.receivepack", "true")
        self.password = secrets.token_hex(8)
        self.authorization = "Basic " + base64.b64encode(f"ann:{self.password}".encode()).decode()
        self.public = self.read_only = self.hold_fetches = False
        self.status = None
        self.before_push = self.after_push = lambda: False
        self.fetches = self.bytes_sent = self.hang_ups = 0
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Backend)
        self._server.host = self
        if tls:
            self._server.socket = tls.wrap_socket(self._server.socket, server_side=True)
        self.url = f"http{'s' if tls else ''}://127.0.0.1:{self._server.server_port}/brain.git"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def sign_in(self, home):
        """Give the user of `home` a credential helper that knows the password."""
        helper = f"!f() {{ echo username=ann; echo password={self.password}; }}; f"
        key = f"credential.{self.url.removesuffix('/brain.git')}.helper"
        git(home, "config", "--file", home / ".gitconfig", key, helper)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


class _Backend(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(OSError):  # A client that gave up.
            super().handle()

    def do_GET(self):
        host, body = self.server.host, self._body()
        pushing = "git-receive-pack" in self.path
        if host.status:
            return self._reply(host.status)
        if self.headers["Authorization"] != host.authorization and (pushing or not host.public):
            return self._reply(401, ['WWW-Authenticate: Basic realm="git"'])
        if pushing and host.read_only:
            return self._reply(403)
        while host.hold_fetches and b"want " in body:
            if select.select([self.connection], [], [], 0.05)[0]:
                host.hang_ups += 1
                return self._drop()
        is_push = pushing and b"PACK" in body
        if is_push and host.before_push():
            return self._drop()
        head, _, content = self._run_backend(body).partition(b"\r\n\r\n")
        if is_push and host.after_push():
            return self._drop()
        host.fetches += not pushing and b"PACK" in content
        host.bytes_sent += len(content)
        headers = head.decode().splitlines()
        status = next((int(h.split()[1]) for h in headers if h.startswith("Status:")), 200)
        return self._reply(status, headers, content)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        pass

    def _drop(self):
        self.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Length: 1\r\n\r\n")  # Else curl asks again.
        self.close_connection = True

    def _body(self):
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        if self.headers["Transfer-Encoding"] == "chunked":
            while size := int(self.rfile.readline(), 16):
                body += self.rfile.read(size + 2)[:-2]
            self.rfile.readline()
        return gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body

    def _run_backend(self, body):
        path, _, query = self.path.partition("?")
        variables = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(self.server.host.path.parent),
            "GIT_HTTP_EXPORT_ALL": "1",
            "GIT_PROTOCOL": self.headers["Git-Protocol"] or "",
            "REQUEST_METHOD": self.command,
            "PATH_INFO": path,
            "QUERY_STRING": query,
            "CONTENT_TYPE": self.headers["Content-Type"] or "",
        }
        command = ["git", "http-backend"]
        return subprocess.run(command, input=body, env=variables, capture_output=True).stdout

    def _reply(self, status, headers=(), content=b""):
        self.send_response(status)
        for header in headers:
            self.send_header(*header.split(": ", 1))
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)


class SshServer:
    """OpenSSH with throwaway keys. As on a stock server, Git speaks protocol version 0 to it."""

    def __init__(self, folder):
        search = os.pathsep.join([os.environ["PATH"], "/usr/sbin"])
        sshd = require(shutil.which("ssh") and shutil.which("sshd", path=search), "OpenSSH")
        if os.getuid() == 0:  # Run by root, sshd needs the folder that its service would make.
            Path("/run/sshd").mkdir(exist_ok=True)
        self.folder = folder
        self._socket = Path(tempfile.mkdtemp(dir="/tmp")) / "ssh"  # Its path must be short.
        for key in ("host", "user", "stranger"):
            command = ["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key]
            subprocess.run(command, check=True)
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        host_key = (folder / "host.pub").read_text()
        (folder / "known_hosts").write_text(f"[127.0.0.1]:{self.port} {host_key}")
        (folder / "sshd_config").write_text(
            f"ListenAddress 127.0.0.1:{self.port}\nHostKey {folder}/host\nPidFile none\n"
            f"AuthorizedKeysFile {folder}/user.pub\nStrictModes no\nUsePAM no\n"
            "PasswordAuthentication no\nKbdInteractiveAuthentication no\nPermitUserRC no\n"
            f"KexAlgorithms curve25519-sha256\nSetEnv HOME={folder}\n"
        )
        self._process = subprocess.Popen(
            [sshd, "-D", "-f", folder / "sshd_config", "-E", folder / "log"]
        )
        self._wait_until_listening()

    def command(self, key="user", known_hosts="known_hosts", shared=False):
        """A value for GIT_SSH_COMMAND that reads nothing of this machine's own SSH setup."""
        options = [f"UserKnownHostsFile={self.folder / known_hosts}", "IdentitiesOnly=yes"]
        if shared:  # One connection for all commands, which is several times faster.
            options += ["ControlMaster=auto", "ControlPersist=60", f"ControlPath={self._socket}"]
        words = ["ssh", "-F", os.devnull, "-i", str(self.folder / key)]
        return shlex.join([*words, *(f"-o{option}" for option in options)])

    def close(self):
        command = ["ssh", "-F", os.devnull, "-S", self._socket, "-O", "exit", "127.0.0.1"]
        subprocess.run(command, capture_output=True)
        shutil.rmtree(self._socket.parent, ignore_errors=True)
        self._process.terminate()
        self._process.wait()

    def _wait_until_listening(self):
        while self._process.poll() is None:
            with suppress(OSError), socket.create_connection(("127.0.0.1", self.port)):
                return
            time.sleep(0.02)
        pytest.fail((self.folder / "log").read_text())


@contextmanager
def silent_port():
    """A port that accepts connections and never says a word."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        yield server.getsockname()[1]


@pytest.fixture
def http_host(tmp_path, home):
    """A private repository that allows filters, as GitLab and Gitea do. The user is signed in."""
    host = HttpHost(tmp_path / "http-server")
    host.configure("uploadpack.allowFilter", "true")
    host.sign_in(home)
    yield host
    host.close()


@pytest.fixture(scope="session")
def ssh_server(tmp_path_factory):
    server = SshServer(tmp_path_factory.mktemp("sshd"))
    yield server
    server.close()


@pytest.fixture
def ssh_host(ssh_server, tmp_path, monkeypatch):
    """What `git init --bare` leaves on a server: no filters, and `master` as the default."""
    host = Host(tmp_path / "ssh-server", default="master")
    host.url = f"ssh://{getpass.getuser()}@127.0.0.1:{ssh_server.port}{host.path}"
    monkeypatch.setenv("GIT_SSH_COMMAND", ssh_server.command(shared=True))
    return host


@pytest.fixture
def temp_folder(tmp_path, monkeypatch):
    """The temporary folder of this process and its children, empty at first."""
    folder = tmp_path / "temp"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    monkeypatch.setattr(tempfile, "tempdir", None)
    return folder


def traces(folder, sentence):
    """The files under `folder` that hold the sentence, or that are Git's compressed objects."""
    files = (file for file in folder.rglob("*") if file.is_file())
    return [
        file
        for file in files
        if "objects" in file.relative_to(folder).parts or sentence.encode() in file.read_bytes()
    ]
