"""A remote store among missing credentials, public repositories, races and broken connections."""

import os
import shutil
import ssl
import subprocess
import sys
import time
from contextlib import closing

import pytest

from cyberbrain.errors import InputError, RefusedError, StoreError
from cyberbrain.stores.base import HeadMovedError, UnconfirmedWriteError
from cyberbrain.stores.git import GitStore
from tests.support.git_servers import HttpHost, silent_port
from tests.support.tools import git, require

pytest_plugins = ["tests.support.git_servers"]

OPEN = """
import sys, pathlib
from cyberbrain.stores.git import GitStore
store = GitStore(sys.argv[1], pathlib.Path("state"))
"""


@pytest.fixture
def open_store(tmp_path, temp_folder):
    stores = []

    def open_store(url, **options):
        stores.append(GitStore(url, tmp_path / "state", **options))
        return stores[-1]

    yield open_store
    for store in stores:
        store.close()
    assert list(temp_folder.iterdir()) == []


@pytest.fixture
def store(open_store, http_host):
    return open_store(http_host.url)


@pytest.fixture
def first(store):
    return store.commit(None, None, {"a.md": b"a"}, "First")


def commit_on(host):
    """Another writer's commit, made on the server."""
    sha = git(host.path, "commit-tree", "-p", "main", "-m", "Other", "main^{tree}")
    git(host.path, "update-ref", "refs/heads/main", sha)


class TestPrivacy:
    def test_a_repository_turned_public_is_refused(self, open_store, http_host):
        store = open_store(http_host.url, assume_private=True)
        store.prepare(create=False)
        http_host.public = True
        with pytest.raises(RefusedError, match="Anyone can read"):
            store.check_private()
        with pytest.raises(RefusedError, match="Anyone can read"):
            store.prepare(create=False)

    @pytest.mark.parametrize("source", ["netrc", "header", "url", "askpass", "variables"])
    def test_no_source_of_credentials_makes_a_private_repository_look_public(
        self, store, http_host, home, monkeypatch, source
    ):
        (home / ".gitconfig").unlink()
        url, password = http_host.url, http_host.password
        header = f"Authorization: {http_host.authorization}"
        if source == "netrc":
            (home / ".netrc").write_text(f"machine 127.0.0.1 login ann password {password}\n")
        elif source == "header":
            git(home, "config", "--global", f"http.{url}.extraHeader", header)
        elif source == "url":
            git(home, "config", "--global", f"url.http://ann:{password}@.insteadOf", "http://")
        elif source == "askpass":
            script = f'#!/bin/sh\ncase "$1" in User*) echo ann;; *) echo {password};; esac\n'
            (home / "askpass").write_text(script)
            (home / "askpass").chmod(0o755)
            monkeypatch.setenv("GIT_ASKPASS", str(home / "askpass"))
        else:
            monkeypatch.setenv("GIT_CONFIG_COUNT", "1")
            monkeypatch.setenv("GIT_CONFIG_KEY_0", "http.extraHeader")
            monkeypatch.setenv("GIT_CONFIG_VALUE_0", header)
        store.prepare(create=False)
        assert store.commit(None, None, {"a.md": b"a"}, "First") == store.head()

    def test_a_read_goes_on_beside_the_check_and_is_refused_at_its_end(self, store, http_host):
        http_host.public = True
        heads = []
        with pytest.raises(RefusedError, match="Anyone can read"), store.checking_private():
            heads.append(store.head())
        assert heads == [None]

    def test_an_alias_is_checked_at_its_real_address(self, open_store, http_host, home):
        git(home, "config", "--global", f"url.{http_host.url}.insteadOf", "work:brain")
        open_store("work:brain").prepare(create=False)
        http_host.public = True
        with pytest.raises(RefusedError, match="Anyone can read work:brain"):
            open_store("work:brain").check_private()

    def test_a_failing_server_does_not_count_as_private(self, store, http_host):
        http_host.status = 503
        with pytest.raises(StoreError, match="503"):
            store.check_private()

    def test_ssh_needs_the_users_word(self, open_store, ssh_host):
        with pytest.raises(RefusedError, match="assume_private=True"):
            open_store(ssh_host.url).prepare(create=False)
        open_store(ssh_host.url, assume_private=True).prepare(create=False)

    def test_the_anonymous_protocol_is_refused(self, open_store):
        with silent_port() as port, pytest.raises(RefusedError, match="lets anyone read"):
            open_store(f"git://127.0.0.1:{port}/b.git", assume_private=True).prepare(create=False)

    def test_the_users_certificate_authority_is_trusted(self, open_store, tmp_path, home):
        openssl = require(shutil.which("openssl"), "OpenSSL")
        request = (
            "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -keyout key.pem "
            "-out ca.pem -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
        )
        subprocess.run([openssl, *request.split()], cwd=home, check=True, capture_output=True)
        tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        tls.load_cert_chain(home / "ca.pem", home / "key.pem")
        with closing(HttpHost(tmp_path / "https", tls)) as host:
            host.sign_in(home)
            store = open_store(host.url)
            with pytest.raises(StoreError, match="sslCAInfo"):
                store.prepare(create=False)
            git(home, "config", "--global", f"http.{host.url}.sslCAInfo", "~/ca.pem")
            store.prepare(create=False)
            host.public = True
            with pytest.raises(RefusedError):
                store.check_private()


class TestAccess:
    def test_missing_credentials_name_the_next_step(self, store, home):
        (home / ".gitconfig").unlink()
        with pytest.raises(StoreError, match="credential helper"):
            store.head()

    def test_a_missing_repository_names_the_next_step(self, open_store, http_host, ssh_host):
        for url in (http_host.url, ssh_host.url):
            with pytest.raises(StoreError, match="create an empty private repository"):
                open_store(url.replace("brain.git", "typo.git")).prepare(create=True)

    @pytest.mark.parametrize(
        ("setup", "advice"),
        [({"known_hosts": "none"}, "check the server's key"), ({"key": "stranger"}, "ssh-add")],
        ids=["unknown-host", "wrong-key"],
    )
    def test_ssh_asks_nothing_even_at_a_terminal(
        self, ssh_host, ssh_server, monkeypatch, setup, advice
    ):
        import pexpect

        monkeypatch.setenv("GIT_SSH_COMMAND", ssh_server.command(**setup))
        child = pexpect.spawn(sys.executable, ["-c", OPEN + "store.head()", ssh_host.url])
        with closing(child):
            shown = child.read().decode()
        assert advice in shown
        assert "yes/no" not in shown

    @pytest.mark.parametrize("scheme", ["http", "ssh"])
    def test_a_silent_server_times_out(self, open_store, ssh_server, monkeypatch, scheme):
        monkeypatch.setenv("GIT_SSH_COMMAND", ssh_server.command())
        monkeypatch.setenv("CYBERBRAIN_GIT_TIMEOUT", "0.1")
        with silent_port() as port:
            store = open_store(f"{scheme}://127.0.0.1:{port}/brain.git")
            for ask in (store.head, lambda: store.tree("1" * 40)):
                with pytest.raises(StoreError, match="No answer from"):
                    ask()

    def test_a_credential_helper_that_waits_is_stopped(self, store, home, monkeypatch):
        (home / ".gitconfig").write_text('[credential]\nhelper = "!sleep 600 #"\n')
        monkeypatch.setenv("CYBERBRAIN_GIT_TIMEOUT", "0.3")
        with pytest.raises(StoreError, match="without asking anything"):
            store.head()

    @pytest.mark.parametrize("seconds", ["soon", "0", "nan", "15000"])
    def test_an_unusable_time_out_is_named(self, store, monkeypatch, seconds):
        monkeypatch.setenv("CYBERBRAIN_GIT_TIMEOUT", seconds)
        with pytest.raises(InputError, match="CYBERBRAIN_GIT_TIMEOUT"):
            store.head()

    def test_a_reader_cannot_write(self, store, first, http_host):
        http_host.read_only = True
        with pytest.raises(StoreError, match=r"check your token.s permissions.$"):
            store.commit(None, first, {"b.md": b"b"}, "Second")

    def test_a_protected_branch_gives_the_servers_reason(self, store, first, http_host):
        http_host.hook("pre-receive", r"printf '\nerror: main is \033[1mprotected\n'; exit 1")
        with pytest.raises(StoreError, match=r"\(main is \\x1b\[1mprotected.*push to main.$"):
            store.commit(None, first, {"b.md": b"b"}, "Second")
        assert store.head() == first


class TestPushes:
    def test_a_race_lost_during_the_push_is_a_moved_head(self, store, first, http_host):
        http_host.before_push = lambda: commit_on(http_host)
        with pytest.raises(HeadMovedError):
            store.commit(None, first, {"b.md": b"b"}, "Loser")
        assert git(http_host.path, "log", "--format=%s").split() == ["Other", "First"]

    def test_a_branch_that_another_push_has_locked_is_a_moved_head(self, store, first, http_host):
        (http_host.path / "refs/heads/main.lock").touch()
        with pytest.raises(HeadMovedError):
            store.commit(None, first, {"b.md": b"b"}, "Loser")

    def test_a_rewound_branch_is_not_restored(self, store, first, http_host):
        second = store.commit(None, first, {"secret.md": b"s"}, "Second")
        git(http_host.path, "update-ref", "refs/heads/main", first)
        with pytest.raises(HeadMovedError):
            store.commit(None, second, {"c.md": b"c"}, "Third")
        store.close()
        git(http_host.path, "gc", "--quiet", "--prune=now")
        with pytest.raises(HeadMovedError):
            store.commit(None, second, {"c.md": b"c"}, "Third")
        assert store.head() == first

    def test_a_server_that_forbids_force_pushes_accepts_ours(self, store, first, http_host):
        http_host.configure("receive.denyNonFastForwards", "true")
        assert store.commit(None, first, {"b.md": b"b"}, "Second") == store.head()

    @pytest.mark.parametrize("later", [[], ["Other"]], ids=["still-the-head", "built-upon"])
    def test_a_lost_reply_is_a_success_if_the_commit_landed(self, store, first, http_host, later):
        def drop():
            if later:
                commit_on(http_host)
            return True

        http_host.after_push = drop
        sha = store.commit(None, first, {"b.md": b"b"}, "Mine")
        assert git(http_host.path, "log", "--format=%s").split() == [*later, "Mine", "First"]
        assert git(http_host.path, "rev-parse", f"main~{len(later)}") == sha

    def test_a_lost_request_is_no_success(self, store, first, http_host):
        http_host.before_push = lambda: True
        with pytest.raises(UnconfirmedWriteError, match="repeating the command is safe"):
            store.commit(None, first, {"b.md": b"b"}, "Mine")
        assert store.head() == first

    def test_an_outcome_that_cannot_be_learned_is_said_to_be_unknown(self, store, first, http_host):
        def go_down():
            http_host.status = 502
            return True

        http_host.after_push = go_down
        with pytest.raises(UnconfirmedWriteError, match="not known whether"):
            store.commit(None, first, {"b.md": b"b"}, "Mine")


class TestLocalTraces:
    def test_the_folder_is_private_and_goes_with_close(self, store, first, temp_folder):
        [folder] = temp_folder.iterdir()
        assert folder.stat().st_mode & 0o077 == 0
        store.close()
        assert not folder.exists()
        assert list(store.tree(first)) == ["a.md"]

    def test_a_folder_is_swept_only_once_its_process_is_gone(
        self, store, first, http_host, temp_folder
    ):
        store.close()
        script = OPEN + "store.tree(store.head()); print(flush=True); input()"
        command = [sys.executable, "-c", script, http_host.url]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as child:
            child.stdout.readline()
            [folder] = temp_folder.iterdir()
            os.utime(folder, (0, 0))
            store.close()
            assert (folder / "mirror.git").is_dir()
            child.kill()
        store.close()
        assert not folder.exists()

    def test_an_unclaimed_folder_is_swept_once_it_is_old(self, store, temp_folder):
        folder = temp_folder / "cyberbrain-git-new"
        folder.mkdir()
        store.close()
        assert folder.exists()
        os.utime(folder, (0, time.time() - 120))
        store.close()
        assert not folder.exists()

    def test_asking_for_the_head_needs_no_library(self, first, http_host):
        script = OPEN + "print(store.head()); store.close(); print(*sys.modules)"
        shown = subprocess.check_output([sys.executable, "-c", script, http_host.url], text=True)
        assert shown.split()[0] == first
        assert {"git", "filelock", "logging"}.isdisjoint(shown.split())
