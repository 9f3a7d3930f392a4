"""What every store must do. A store's test module subclasses `StoreContract`."""

import pytest

from cyberbrain.errors import InputError, NotFoundError
from cyberbrain.stores.base import HeadMovedError, blob_sha

UNKNOWN = "1234567890" * 4


class StoreContract:
    """Needs an `open_store` fixture: each call gives a new client of one prepared repository."""

    @pytest.fixture
    def store(self, open_store):
        store = open_store()
        yield store
        store.close()

    @pytest.fixture
    def first(self, store):
        files = {"a.md": b"one\n", "deep/er/b.md": b"two\n"}
        return store.commit(None, store.head(), files, "First")

    def test_a_commit_becomes_the_head_for_every_client(self, store, first, open_store):
        other = open_store()
        assert store.head() == other.head() == first
        other.close()

    def test_a_missing_branch_has_no_head(self, store, first):
        assert store.head("cyberbrain/inbox") is None

    def test_a_new_branch_has_its_own_root(self, store, first):
        root = store.commit("cyberbrain/inbox", None, {"c.md": b"c"}, "Root")
        assert store.tree(root) == {"c.md": blob_sha(b"c")}
        assert store.history(root)[0].parents == ()
        assert (store.head(), store.head("cyberbrain/inbox")) == (first, root)

    def test_an_existing_branch_is_not_created_again(self, store, first):
        root = store.commit("side", None, {"c.md": b"c"}, "Root")
        with pytest.raises(HeadMovedError):
            store.commit("side", None, {"d.md": b"d"}, "Another root")
        assert store.head("side") == root

    def test_a_tree_can_be_limited_to_a_folder(self, store, first):
        assert store.tree(first, "deep") == {"deep/er/b.md": blob_sha(b"two\n")}
        assert store.tree(first, "deep/er") == store.tree(first, "deep")
        assert store.tree(first, "dee") == store.tree(first, "a.md") == {}

    @pytest.mark.parametrize(
        "data",
        [b"", b"a\r\nb", "\ufeff部署 🚀".encode(), "部署".encode("utf-16"), b"x" * 600_000],
        ids=["empty", "crlf", "bom", "utf-16", "large"],
    )
    def test_bytes_and_names_come_back_exactly(self, store, first, data, open_store):
        path = 'notes/部署 "a" #1?.md'
        commit = store.commit(None, first, {path: data}, "Bytes")
        other = open_store()
        blob = other.tree(commit)[path]
        assert blob == blob_sha(data)
        assert other.read([blob]) == {blob: data}
        other.close()

    def test_a_commit_changes_only_what_it_names(self, store, first):
        before = store.tree(first)
        second = store.commit(None, first, {"a.md": None, "deep/c.md": b"c"}, "Second")
        assert store.diff(first, second) == {"a.md": None, "deep/c.md": blob_sha(b"c")}
        assert store.diff(second, first) == {"a.md": blob_sha(b"one\n"), "deep/c.md": None}
        assert store.tree(second)["deep/er/b.md"] == before["deep/er/b.md"]
        assert store.tree(first) == before

    def test_a_diff_from_a_known_listing_needs_no_old_commit(self, store, first, open_store):
        before = store.tree(first)
        second = store.commit(None, first, {"a.md": None, "moved.md": b"one\n"}, "Second")
        other = open_store()
        other.expect(second)
        for old in (first, UNKNOWN):
            assert other.diff(old, second, before) == {"a.md": None, "moved.md": blob_sha(b"one\n")}
        other.close()

    def test_many_files_land_as_one_commit(self, store, first):
        files = {f"many/{n % 7}/{n}.md": b"%d" % n for n in range(250)}
        second = store.commit(None, first, files, "Many")
        tree = store.tree(second, "many")
        blobs = store.read(tree.values())
        assert {path: blobs[blob] for path, blob in tree.items()} == files
        assert store.history(second, limit=1)[0].parents == (first,)

    def test_a_stale_writer_loses_and_changes_nothing(self, store, first, open_store):
        other = open_store()
        winner = other.commit(None, first, {"a.md": b"winner"}, "Winner")
        other.close()
        with pytest.raises(HeadMovedError):
            store.commit(None, first, {"a.md": b"loser"}, "Loser")
        assert store.head() == winner

    def test_history_is_newest_first_and_can_follow_a_path(self, store, first):
        second = store.commit(None, first, {"c.md": b"c"}, "Second\n\n正文")
        third = store.commit(None, second, {"a.md": b"changed"}, "Third")
        commits = store.history(third, limit=3)
        assert [commit.sha for commit in commits] == [third, second, first]
        assert commits[1].message == "Second\n\n正文"
        assert commits[1].time.endswith("Z")
        assert [commit.sha for commit in store.history(third, "a.md")] == [third, first]

    def test_descent(self, store, first):
        second = store.commit(None, first, {"c.md": b"c"}, "Second")
        assert store.descends(second, first)
        assert store.descends(second, second)
        assert not store.descends(first, second)
        assert not store.descends(second, UNKNOWN)

    def test_a_prefix_resolves(self, store, first):
        store.commit(None, first, {"c.md": b"c"}, "Second")
        assert store.resolve(first[:10]) == store.resolve(first) == first

    def test_unknown_objects_are_not_found(self, store, first):
        for ask in (store.resolve, store.tree, lambda sha: store.read([sha])):
            with pytest.raises(NotFoundError):
                ask(UNKNOWN)
        assert "a.md" in store.tree(first)

    @pytest.mark.parametrize("revision", ["--output=x", "../x", "HEAD~1", "main", ""])
    def test_a_revision_is_only_ever_a_sha(self, store, first, revision):
        with pytest.raises(InputError):
            store.resolve(revision)

    @pytest.mark.parametrize("outside", ["../x", "/x", ".git/config", "a//b"])
    def test_a_path_cannot_leave_the_repository(self, store, first, outside):
        with pytest.raises(InputError):
            store.commit(None, first, {outside: b"x"}, "Escape")
        assert store.head() == first
