"""A brain on each kind of remote store, with one machine beside it and one far away."""

import getpass
import json
import os
import ssl
import subprocess
import tempfile
import time
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.support.cli import Cli
from tests.support.delaying_proxy import DelayingProxy
from tests.support.git_servers import Host, HttpHost, SshServer
from tests.support.github_fake import FakeGitHub

STORES = ("github", "https", "ssh")


class DistantBrain(NamedTuple):
    """`far` reaches the brain at `location` through `proxy`, and has not joined it yet."""

    near: Cli
    far: Cli
    location: str
    proxy: DelayingProxy
    repository: Path

    @property
    def cache(self):
        return Path(self.far.variables["CYBERBRAIN_HOME"], "cache")

    def hook(self, prompt=None):
        """Return what the far machine's hook prints in a new conversation, or at its start."""
        fields = {"hook_event_name": "SessionStart", "source": "startup"}
        if prompt:
            fields = {"hook_event_name": "UserPromptSubmit", "prompt": prompt}
        fields["session_id"] = os.urandom(8).hex()
        return self.far("hook", "claude-code", stdin=json.dumps(fields)).stdout

    def wait_for_refresh(self):
        """Wait until no store is being left alone, which a refresh in the background ends."""
        wait_until(lambda: not any(self.cache.glob("pauses/*")))


def wait_until(condition, seconds=50):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@contextmanager
def distant_brain(store):
    """HTTP goes over TLS 1.3. The SSH server is a stock one, and sharing is left to the product."""
    with ExitStack() as stack:
        # A socket's path must be short.
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir="/tmp")))
        serve = {"github": _github, "https": _https, "ssh": _ssh}[store]
        url, repository, variables = serve(folder, stack)
        port = urlsplit(url).port
        proxy = stack.enter_context(closing(DelayingProxy(port)))

        def machine(name, url):
            own = {"CYBERBRAIN_HOME": folder / name, "HOME": folder, **variables}
            if store == "github":
                return Cli(**own, CYBERBRAIN_GITHUB_API=url), "github:me/brain"
            return Cli(**own), url

        near, location = machine("near", url)
        near("init", location, "--assume-private")
        far, location = machine("far", url.replace(f":{port}", f":{proxy.port}"))
        yield DistantBrain(near, far, location, proxy, repository)


def _github(folder, stack):
    github = FakeGitHub(folder / "server")
    github.secure(_tls(folder))
    repository = stack.enter_context(github).create("me/brain")
    variables = {"CYBERBRAIN_GITHUB_TOKEN": github.token, "REQUESTS_CA_BUNDLE": folder / "ca.pem"}
    return github.url, repository.path, variables


def _https(folder, stack):
    host = stack.enter_context(closing(HttpHost(folder / "server", _tls(folder))))
    host.configure("uploadpack.allowFilter", "true")
    helper = f"!f() {{ echo username=ann; echo password={host.password}; }}; f"
    (folder / ".gitconfig").write_text(f'[credential]\nhelper = "{helper}"\n')
    return host.url, host.path, {"GIT_SSL_CAINFO": folder / "ca.pem"}


def _ssh(folder, stack):
    server = stack.enter_context(closing(SshServer(folder)))
    stack.callback(end_shared_connections, folder)
    host = Host(folder / "server")
    url = f"ssh://{getpass.getuser()}@127.0.0.1:{server.port}{host.path}"
    command = f"{server.command()} -oHostKeyAlias=[127.0.0.1]:{server.port}"
    return url, host.path, {"GIT_SSH_COMMAND": command}


def end_shared_connections(folder):
    for path in list(folder.rglob("ssh-????????")):
        command = ["ssh", "-F", os.devnull, "-S", path, "-O", "exit", "127.0.0.1"]
        subprocess.run(command, capture_output=True, check=False)


def _tls(folder):
    request = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem "
        "-out ca.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    )
    subprocess.run(request.split(), cwd=folder, check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "ca.pem", folder / "key.pem")
    context.num_tickets = 0  # Nobody waits for them, but they would look like a reply.
    return context
