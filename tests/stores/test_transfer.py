import pytest

from cyberbrain.errors import ConflictError, NoBrainError, RefusedError, StoreError
from cyberbrain.home import Home
from cyberbrain.stores.branch_copy import transfer
from cyberbrain.stores.embedded import EmbeddedStore
from cyberbrain.stores.git import GitStore
from cyberbrain.stores.location import Location
from tests.support.github_fake import FakeGitHub
from tests.support.tools import git

pytest_plugins = ["tests.support.git_servers"]

INBOX = "cyberbrain/inbox"


@pytest.fixture
def open_store(tmp_path, temp_folder):
    stores = []

    def open_store(where):
        if not isinstance(where, str):
            store = GitStore(where.url, tmp_path / "state", assume_private=True)
        elif where.startswith("github:"):
            store = Location.parse(where).open(Home.find())
        else:
            store = EmbeddedStore(tmp_path / where)
        store.prepare(create=True)
        stores.append(store)
        return store

    yield open_store
    for store in stores:
        store.close()
    assert list(temp_folder.iterdir()) == []


@pytest.fixture
def source(open_store):
    store = open_store("大脑 source.git")
    for branch in (None, None, INBOX, INBOX, "unrelated"):
        add_commit(store, branch)
    return store


@pytest.fixture
def github(tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "github") as github:
        github.use(monkeypatch)
        yield github


def add_commit(store, branch=None):
    head = store.head(branch)
    return store.commit(branch, head, {"a.md": f"{store.location} {branch} {head}".encode()}, "Add")


def heads(store):
    return store.head(), store.head(INBOX)


def test_history_survives_a_trip_through_every_store(
    source, open_store, http_host, ssh_host, github
):
    git(http_host.path, "symbolic-ref", "HEAD", "refs/heads/trunk")
    previous = source
    for target in map(open_store, (http_host, "github:me/brain", ssh_host, "back.git")):
        transfer(previous, target, [INBOX, "absent"])
        assert heads(target) == heads(source)
        previous = target
    assert previous.history(source.head()) == source.history(source.head())
    assert git(http_host.path, "branch", "--format=%(refname:short)").split() == [INBOX, "trunk"]
    git(previous.location, "fsck", "--strict")


@pytest.mark.parametrize("branch", [None, INBOX, "other"])
def test_a_target_with_commits_of_its_own_is_left_alone(source, open_store, branch):
    target = open_store("target.git")
    add_commit(target, branch)
    before = git(target.location, "show-ref")
    with pytest.raises(ConflictError, match="Create an empty repository"):
        transfer(source, target, [INBOX])
    assert git(target.location, "show-ref") == before


def test_an_interrupted_transfer_can_be_repeated(source, open_store, http_host):
    target = open_store(http_host)
    http_host.before_push = lambda: (http_host.path / "refs/heads/main").exists()
    with pytest.raises(StoreError):
        transfer(source, target, [INBOX])
    assert heads(target) == (source.head(), None)
    http_host.before_push = lambda: False
    add_commit(source)
    for _ in range(2):
        transfer(source, target, [INBOX])
        assert heads(target) == heads(source)


def test_a_target_that_has_moved_on_is_not_rewound(source, open_store):
    target = open_store("target.git")
    transfer(source, target, [INBOX])
    newer = add_commit(target)
    with pytest.raises(ConflictError):
        transfer(source, target, [INBOX])
    assert target.head() == newer


def test_nothing_goes_to_a_public_target(source, open_store, http_host):
    target = open_store(http_host)
    http_host.public = True
    with pytest.raises(RefusedError):
        transfer(source, target, [INBOX])
    assert heads(target) == (None, None)


def test_an_empty_source_is_no_brain(open_store):
    with pytest.raises(NoBrainError):
        transfer(open_store("empty.git"), open_store("target.git"), [INBOX])
