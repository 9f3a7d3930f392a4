"""The store contract on real servers, and how much each kind of server has to send."""

import os
import random

import pytest

from cyberbrain.errors import StoreError
from cyberbrain.stores.base import blob_sha
from cyberbrain.stores.git import GitStore
from tests.stores.contract import StoreContract
from tests.support.tools import git

pytest_plugins = ["tests.support.git_servers"]
pytestmark = pytest.mark.usefixtures("temp_folder")


class RemoteContract(StoreContract):
    @pytest.fixture
    def open_store(self, host, tmp_path):
        return lambda: GitStore(host.url, tmp_path / "state")


class TestHttp(RemoteContract):
    @pytest.fixture
    def host(self, http_host):
        return http_host


class TestSsh(RemoteContract):
    @pytest.fixture
    def host(self, ssh_host):
        return ssh_host


@pytest.fixture
def store(http_host, tmp_path):
    store = GitStore(http_host.url, tmp_path / "state")
    yield store
    store.close()


def seed(host, versions):
    """Commit each mapping of files on the server itself, and return the commits."""
    stream = ""
    for files in versions:
        stream += "commit refs/heads/main\ncommitter A <a@example.com> 1 +0000\ndata 0\n"
        for path, text in files.items():
            stream += f"M 100644 inline {path}\ndata {len(text)}\n{text}\n"
    git(host.path, "fast-import", "--quiet", stdin=stream)
    return git(host.path, "rev-list", "--reverse", "main").split()


def noise(number):
    return random.Random(number).randbytes(20_000).hex()


@pytest.mark.parametrize("filters", ["true", "false"], ids=["filters", "no-filters"])
@pytest.mark.parametrize("protocol", ["0", "2"], ids=["v0", "v2"])
def test_a_new_client_gets_right_answers_whatever_the_server_allows(
    store, http_host, home, protocol, filters
):
    git(home, "config", "--global", "protocol.version", protocol)
    http_host.configure("uploadpack.allowFilter", filters)
    commits = seed(http_host, [{"a.md": f"v{n}", f"{n}.md": "x"} for n in range(70)])
    old, new = blob_sha(b"v0"), blob_sha(b"v69")

    assert store.head() == commits[-1]
    assert store.read([new]) == {new: b"v69"}
    store.close()
    assert store.resolve(commits[0]) == commits[0]
    assert store.read([old, new]) == {old: b"v0", new: b"v69"}
    store.close()
    assert store.tree(commits[-1])["a.md"] == new
    assert store.read([new]) == {new: b"v69"}
    assert store.history(commits[-1], limit=2)[1].parents == (commits[-3],)
    assert store.descends(commits[-1], commits[0])
    assert [commit.sha for commit in store.history(commits[-1], "3.md")] == [commits[3]]
    store.close()
    last = store.commit(None, commits[-1], {"a.md": b"v70"}, "Last")
    assert len(store.history(last)) == 71
    assert store.diff(commits[-2], last) == {"a.md": blob_sha(b"v70"), "69.md": blob_sha(b"x")}
    git(http_host.path, "fsck", "--strict")


def test_listing_and_writing_download_no_file(store, http_host):
    commits = seed(http_host, [{f"{n}.md": noise(n)} for n in range(10)])
    assert store.descends(store.head(), commits[0])
    assert len(store.tree(commits[-1])) == 10
    store.commit(None, commits[-1], {"0.md": noise(0).encode() + b"more"}, "Change")
    assert http_host.bytes_sent < 10_000


@pytest.mark.parametrize("filters", ["true", "false"], ids=["filters", "no-filters"])
def test_only_the_files_asked_for_are_downloaded_and_in_one_fetch(store, http_host, filters):
    http_host.configure("uploadpack.allowFilter", filters)
    seed(http_host, [{f"{n}.md": noise(n) for n in range(20)}])
    wanted = {blob_sha(data): data for data in (noise(n).encode() for n in range(3))}
    store.head()
    assert store.read(wanted) == store.read(wanted) == wanted
    assert http_host.fetches == 1
    assert http_host.bytes_sent < 80_000


def test_an_old_server_sends_the_newest_commit_and_no_history(store, http_host, home):
    git(home, "config", "--global", "protocol.version", "0")
    http_host.configure("uploadpack.allowFilter", "false")
    seed(http_host, [{"a.md": noise(n)} for n in range(10)])
    head = store.head()
    assert list(store.read([blob_sha(noise(9).encode())]).values()) == [noise(9).encode()]
    assert list(store.tree(head)) == ["a.md"]
    assert http_host.fetches == 1
    assert http_host.bytes_sent < 30_000


def test_an_empty_repository_keeps_its_name_for_the_default_branch(store, http_host):
    git(http_host.path, "symbolic-ref", "HEAD", "refs/heads/trunk")
    store.prepare(create=False)
    assert store.head() is None
    first = store.commit(None, None, {"a.md": b"a"}, "First")
    second = store.commit(None, first, {"a.md": b"b"}, "Second")
    assert git(http_host.path, "branch", "--format=%(refname:short)") == "trunk"
    git(http_host.path, "branch", "main", first)
    assert store.head() == second


def test_a_default_branch_that_was_never_pushed_is_passed_over(store, http_host):
    [commit] = seed(http_host, [{"a.md": "a"}])
    git(http_host.path, "branch", "--move", "main", "notes")
    git(http_host.path, "symbolic-ref", "HEAD", "refs/heads/master")
    assert store.head() == commit
    git(http_host.path, "branch", "other", commit)
    with pytest.raises(StoreError, match="no default one"):
        store.head()


def test_repository_variables_hooks_and_push_settings_are_ignored(
    store, home, tmp_path, monkeypatch
):
    git(".", "init", "--quiet")  # Before the hooks: newer Git runs one of them here.
    for hook in ("pre-push", "reference-transaction"):
        (home / hook).write_text("#!/bin/sh\nexit 1\n")
        (home / hook).chmod(0o755)
    settings = {
        "core.hooksPath": home,
        "push.gpgSign": "true",
        "push.pushOption": "ci.skip",
        "safe.bareRepository": "explicit",
        "transfer.fsckObjects": "true",
        "fetch.prune": "true",
        "color.ui": "always",
    }
    for key, value in settings.items():
        git(home, "config", "--global", key, value)
    git(".", "config", "url.http://127.0.0.1:9/.insteadOf", "http://")
    elsewhere = tmp_path / "elsewhere"
    for name in ("DIR", "WORK_TREE", "OBJECT_DIRECTORY", "NAMESPACE", "SHALLOW_FILE", "CONFIG"):
        monkeypatch.setenv(f"GIT_{name}", str(elsewhere))

    store.prepare(create=False)
    first = store.commit(None, None, {"a.md": b"a"}, "First")
    store.close()
    assert store.commit(None, first, {"b.md": b"b"}, "Second") == store.head()
    assert list(store.read([blob_sha(b"a")]).values()) == [b"a"]
    assert os.environ["GIT_DIR"] == str(elsewhere)
    assert not elsewhere.exists()


def test_writing_is_re_entrant_and_needs_no_state_folder(http_host, tmp_path):
    (tmp_path / "file").touch()
    for state in (tmp_path / "new" / "state", tmp_path / "file" / "state"):
        store = GitStore(http_host.url, state)
        with store.writing(), store.writing():
            assert store.commit(None, store.head(), {"a.md": bytes(state)}, "Write") == store.head()
        store.close()
