"""What the GitHub store asks for, how often, and what it keeps."""

import subprocess
import sys

import pytest

from cyberbrain.errors import NotFoundError, StoreError
from cyberbrain.stores.base import blob_sha
from cyberbrain.stores.github import repo_admin
from tests.support.github_fake import DROP, FakeGitHub
from tests.support.github_fake_fixtures import *  # noqa: F403


def test_a_warm_head_is_one_conditional_request_and_loads_no_library(github, store, tmp_path):
    program = (
        "import sys; from cyberbrain.stores.location import Location\n"
        "from cyberbrain.settings import Home\n"
        "print(Location.parse('github:me/brain').open(Home.find()).head())\n"
        "print(*{'github', 'requests', 'git', 'filelock', 'logging'} & set(sys.modules))"
    )
    subprocess.run([sys.executable, "-c", program], check=True, capture_output=True)
    with github.counting() as requests:
        output = subprocess.check_output([sys.executable, "-c", program], text=True)
    assert [request.status for request in requests] == [304]
    assert output.split() == [store.head()]


def test_a_commit_on_a_listed_head_takes_four_requests(github, repo, store):
    head = repo.push({"a-b/c.md": "c", "a/部署.md": "d", "a.md": "a", "a0": "e"})
    store.tree(head)
    store.head()
    with github.counting() as requests:
        sha = store.commit(None, head, {"a/new.md": b"new", "a.md": None}, "Write")
    assert [request.method for request in requests] == ["POST", "POST", "GET", "PATCH"]
    assert requests[-1].body == {"sha": sha, "force": False}
    assert repo.git("diff", "--name-status", head, sha) == "D\ta.md\nA\ta/new.md"


def test_a_listing_that_misleads_about_its_tree_loses_no_file(github, repo, store):
    head = store.head()
    garbled = {"path": "caf\ufffd", "mode": "100644", "sha": blob_sha(b"Hello")}
    github.fail("GET", "/git/trees", 200, {"sha": head, "tree": [garbled]})
    store.tree(head)
    store.commit(None, head, {"new.md": b"new"}, "Write")
    assert repo.git("ls-tree", "--name-only", "HEAD").split() == ["README.md", "new.md"]


def test_links_and_submodules_are_passed_over_and_kept(repo, store):
    foreign = {"link.md": ("120000", repo.store("blob", b"README.md")), "sub": ("160000", "1" * 40)}
    head = repo.make_commit(repo.edit_tree(None, foreign), [repo.head()], "Foreign")
    repo.move(None, head)
    assert store.tree(head) == {}
    sha = store.commit(None, head, {"new.md": b"new"}, "Write")
    assert repo.git("diff", "--name-status", head, sha) == "A\tnew.md"


def test_catching_up_is_one_comparison(github, repo, store):
    old = repo.push({"a/1.md": "one", "a/2.md": "two", "a-b.md": "three"})
    before = store.tree(old)
    repo.push({"a/1.md": None, "b/部署.md": "one"})
    new = repo.push({"a/2.md": "changed", "a-b.md": None})
    with github.counting() as requests:
        store.expect(new)
        assert store.descends(new, old)
        changes = store.diff(old, new, before)
    assert [request.path.split("/")[4] for request in requests] == ["compare"]
    assert changes == store.diff(old, new)


@pytest.mark.parametrize("fault", ["cut off", "link", "rewind", "failure"])
def test_a_comparison_that_misleads_is_not_believed(github, repo, store, fault):
    root, old = repo.head(), repo.push({"a.md": "a"})
    new = root
    if fault == "link":
        link = {"link.md": ("120000", repo.store("blob", b"a.md"))}
        new = repo.make_commit(repo.edit_tree(repo.git("rev-parse", "HEAD:"), link), [old], "Link")
    elif fault != "rewind":
        new = repo.push({f"{n}.md": str(n) for n in range(301)})
    if fault == "failure":
        github.fail("GET", "/compare", 502, times=3)
    assert store.diff(old, new, store.tree(old)) == store.diff(old, new)


def test_large_changes_are_cut_into_trees_that_github_accepts(repo, store):
    files = {f"{n}.md": f"{n}部".encode() * 100_000 for n in range(6)} | {"big": b"x" * 3_000_000}
    store.commit(None, store.head(), files, "Large")
    tree = store.tree(repo.head())
    assert {path: tree[path] for path in files} == {p: blob_sha(d) for p, d in files.items()}


@pytest.mark.parametrize("has_graphql", [True, False])
def test_blobs_are_read_in_batches_and_exactly(github, repo, store, has_graphql):
    github.graphql = has_graphql
    awkward = ["部署".encode("gbk"), "a".encode("utf-16"), b"x" * 600_000]
    contents = [*awkward, *(b"%d" % n for n in range(120))]
    repo.push({f"{n}.md": data for n, data in enumerate(contents)})
    with github.counting() as requests:
        assert list(store.read(map(blob_sha, contents)).values()) == contents
    assert len(requests) == (2 + len(awkward) if has_graphql else 1 + len(contents))


def test_enterprise_server_has_its_own_paths(open_store, tmp_path, monkeypatch):
    with FakeGitHub(tmp_path / "enterprise", enterprise=True) as server:
        server.use(monkeypatch)
        store = open_store("acme/brain")
        store.prepare(create=True)
        server.find("acme/brain").push({"a.md": "a", "b.md": "b"})
        server.find("acme/brain").rename("acme/memory")
        assert set(store.read(store.tree(store.head()).values()).values()) == {b"a", b"b"}
        assert repr(server.requests[-1]) == "POST /api/graphql 200"


def test_a_truncated_tree_is_walked(github, repo, store, open_store):
    files = {f"{top}/{n % 3}/{n}.md": b"%d" % n for top in "ab" for n in range(12)}
    head = repo.push(files | {"README.md": None})
    repo.tree_limit = 10
    assert store.tree(head) == {path: blob_sha(data) for path, data in files.items()}
    with github.counting() as requests:
        assert set(open_store().tree(head, "a/1")) == {f"a/1/{n}.md" for n in (1, 4, 7, 10)}
    assert len(requests) == 5


def test_long_histories_are_paged_and_compared(github, repo, store, open_store):
    shas = [repo.head(), *(repo.push({"a.md": str(n)}) for n in range(104))][::-1]
    assert [commit.sha for commit in store.history(shas[0])] == shas
    assert len(store.history(shas[0], limit=101)) == 101
    assert open_store().descends(shas[0], shas[-1])
    with github.counting() as requests, (writer := open_store()).writing():
        assert writer.descends(writer.head(), shas[-1])
    assert [request.path.split("/")[4] for request in requests[-2:]] == ["commits", "compare"]
    assert not open_store().descends(shas[1], shas[0])
    assert not open_store().descends(shas[0], repo.push({"b.md": "b"}, branch="side"))


def test_a_branch_named_like_a_sha_is_not_one(repo, store):
    repo.move("deadbeef", repo.head())
    with pytest.raises(NotFoundError):
        store.resolve("deadbeef")


def test_what_cannot_change_is_asked_for_once(github, repo, store):
    old, head = repo.head(), repo.push({"a.md": "a"})
    for _ in range(2):
        with github.counting() as requests:
            store.read(store.tree(store.resolve(head)).values())
            store.descends(head, old)
    assert not requests


@pytest.mark.parametrize("branch", [None, "side"])
def test_an_empty_repository_takes_a_first_commit(github, open_store, branch):
    empty = github.create("me/empty", default_branch="trunk")
    store = open_store("me/empty")
    assert store.head() is None
    sha = store.commit(branch, None, {"a.md": b"a"}, "First")
    assert sha == empty.head(branch or "trunk") == store.head(branch)
    assert len(empty.ancestry(sha)) == (1 if branch else 2)


@pytest.mark.parametrize("name", ["me/new", "ME/new", "acme/new"])
def test_a_created_repository_is_private_and_empty(github, open_store, name):
    github.fail("POST", "/repos$", DROP, landed=True)
    open_store(name).prepare(create=True)
    (made,) = github.repositories
    assert (made.name, made.visibility, made.is_empty) == (name.lower(), "private", True)


def test_a_token_that_cannot_create_is_told_to_do_it_by_hand(github, open_store):
    github.fail("POST", "/repos$", 403, "Resource not accessible by personal access token")
    with pytest.raises(StoreError, match="Make it there as a private repository"):
        open_store("me/new").prepare(create=True)


def test_a_new_default_branch_is_noticed_in_time(repo, store, monkeypatch):
    store.head()
    other = repo.push({"a.md": "a"}, branch="next")
    repo.git("symbolic-ref", "HEAD", "refs/heads/next")
    monkeypatch.setattr(repo_admin, "_REMEMBERED_SECONDS", 0)
    assert store.head() == other


def test_it_works_where_nothing_can_be_saved(github, repo, open_store, tmp_path):
    (tmp_path / "file").touch()
    store = open_store(state_folder=tmp_path / "file" / "state")
    repo.lag = 1
    with store.writing(), store.writing():
        sha = store.commit(None, store.head(), {"a.md": b"a"}, "Write")
    assert [store.head() for _ in range(3)] == [sha] * 3
    assert github.requests[-1].status == 304


@pytest.mark.parametrize("damage", ["", "[]", '{"main": 1, "id": "x", "main None": [1, 2]}'])
def test_damaged_state_is_ignored(repo, store, open_store, tmp_path, damage):
    sha = store.commit(None, store.head(), {"a.md": b"a"}, "Write")
    for file in (tmp_path / "state").rglob("*.json"):
        file.write_text(damage)
    assert open_store().head() == sha
