"""Shared SSH connections, and single files from a stock server."""

import os
import random
import tempfile
from contextlib import closing
from pathlib import Path

import pytest

from cyberbrain.errors import StoreError
from cyberbrain.stores.base import blob_sha
from cyberbrain.stores.git import GitStore, ssh
from tests.support.delaying_proxy import DelayingProxy
from tests.support.distant_brain import end_shared_connections, wait_until
from tests.support.git_servers import SshServer
from tests.support.tools import git

pytest_plugins = ["tests.support.git_servers"]
pytestmark = pytest.mark.skipif(os.name == "nt", reason="OpenSSH for Windows cannot share")


@pytest.fixture
def state():
    with tempfile.TemporaryDirectory(" 100%", dir="/tmp") as folder:  # A socket's path is short.
        yield Path(folder)
        end_shared_connections(Path(folder))


@pytest.fixture
def proxy(ssh_server):
    with closing(DelayingProxy(ssh_server.port)) as proxy:
        yield proxy


@pytest.fixture
def ssh_config(ssh_host, ssh_server, home, monkeypatch):
    """The user's SSH settings, which say nothing of sharing."""
    config = home / "ssh_config"
    config.write_text(f"HostKeyAlias [127.0.0.1]:{ssh_server.port}\n")
    monkeypatch.setenv("GIT_SSH_COMMAND", f"{ssh_server.command()} -F {config}")
    return config


@pytest.fixture
def store(ssh_host, ssh_server, ssh_config, proxy, state, temp_folder):
    url = ssh_host.url.replace(f":{ssh_server.port}", f":{proxy.port}")
    with closing(GitStore(url, state)) as store:
        yield store


def connections_for_two_commands(store, proxy):
    with proxy.counting() as traffic:
        for _ in range(2):
            store.head()
            store.close()
    return traffic.connections


def test_a_shared_connection_and_its_socket_end_when_idle(store, proxy, state, monkeypatch):
    monkeypatch.setattr(ssh, "IDLE_SECONDS", 2)
    assert connections_for_two_commands(store, proxy) == 1
    (path,) = state.glob("ssh-*")
    assert path.stat().st_mode & 0o077 == 0
    wait_until(lambda: not path.exists() and not proxy.open_connections)


def test_the_command_in_gits_settings_is_shared_too(store, proxy, home, monkeypatch):
    git(home, "config", "--global", "core.sshCommand", os.environ["GIT_SSH_COMMAND"])
    monkeypatch.delenv("GIT_SSH_COMMAND")
    assert connections_for_two_commands(store, proxy) == 1


@pytest.mark.parametrize(
    "setting",
    ["ControlMaster no", "  controlpath=none", 'ControlPath "{own}"', "-oControlMaster=no"],
)
def test_the_users_own_settings_decide(store, proxy, state, ssh_config, monkeypatch, setting):
    if setting.startswith("-"):
        monkeypatch.setenv("GIT_SSH_COMMAND", f"{os.environ['GIT_SSH_COMMAND']} {setting}")
    else:
        included = ssh_config.with_name("included")
        included.write_text(setting.format(own=state.as_posix().replace("%", "%%") + "/own"))
        ssh_config.write_text(f"{ssh_config.read_text()}Include {included}\n")
    assert connections_for_two_commands(store, proxy) == 2
    assert not any(state.glob("ssh-*"))


def test_a_folder_that_cannot_hold_a_socket_costs_only_the_sharing(store, proxy, state):
    (state / "file").touch()
    for folder in (state / ("long" * 30), state / "file" / "state"):
        assert connections_for_two_commands(GitStore(store.location, folder), proxy) == 2


def test_another_key_does_not_get_the_connection(store, ssh_server, ssh_config, monkeypatch):
    store.head()
    store.close()
    monkeypatch.setenv("GIT_SSH_COMMAND", f"{ssh_server.command('stranger')} -F {ssh_config}")
    with pytest.raises(StoreError, match="ssh-add"):
        store.head()


@pytest.mark.parametrize(
    ("url", "destination"),
    [
        ("git@host:me/brain.git", "git@host"),
        ("host:/srv/brain.git", "host"),
        ("ssh://git@host:2222/me/brain.git", "ssh://git@host:2222"),
        ("https://host/me/brain.git", None),
        ("helper::address", None),
        ("/srv/a:b", None),
    ],
)
def test_which_addresses_are_ssh(url, destination):
    assert ssh.ssh_destination(url) == destination


FILES = {f"{n}.md": random.Random(n).randbytes(20_000) for n in range(20)}
WANTED = {blob_sha(FILES["3.md"]): FILES["3.md"]}


def test_a_stock_server_sends_only_what_is_needed(store, proxy, ssh_host):
    head = store.commit(None, None, FILES, "Many")
    store.close()
    with proxy.counting() as traffic:
        assert store.read(WANTED) == WANTED
        store.close()
        store.commit(None, head, {"new.md": b"new"}, "One more")
    assert traffic.bytes_down < 40_000
    assert store.is_selective
    git(ssh_host.path, "fsck", "--strict")


def test_an_account_that_may_only_run_git_gets_whole_commits(
    ssh_host, ssh_server, tmp_path, state, monkeypatch
):
    folder = tmp_path / "restricted"
    folder.mkdir()
    with closing(SshServer(folder)) as server:
        heard = folder / "commands"
        shell = f'echo $SSH_ORIGINAL_COMMAND >>{heard}; git-shell -c \\"$SSH_ORIGINAL_COMMAND\\"'
        key = folder / "user.pub"
        key.write_text(f'command="{shell}" {key.read_text()}')
        monkeypatch.setenv("GIT_SSH_COMMAND", server.command(shared=True))
        store = GitStore(ssh_host.url.replace(f":{ssh_server.port}", f":{server.port}"), state)
        store.commit(None, None, FILES, "Many")
        for _ in range(2):
            store.close()
            assert store.read(WANTED) == WANTED
            assert not store.is_selective
        store.close()
    assert heard.read_text().count("allowFilter") == 1
