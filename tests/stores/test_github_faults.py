"""What the GitHub store does when GitHub misbehaves, or other writers get in the way."""

import math
import socket
import time

import pytest

from cyberbrain.errors import NotFoundError, RefusedError, StoreError
from cyberbrain.stores.base import HeadMovedError, UnconfirmedWriteError, blob_sha
from cyberbrain.stores.github import heads
from tests.support.github_fake import DROP
from tests.support.github_fake_fixtures import *  # noqa: F403

REF_WRITE = ("PATCH|POST", "/git/refs")


def write(store, parent, branch=None):
    return store.commit(branch, parent, {"new.md": b"new"}, "Write")


@pytest.mark.parametrize("branch", [None, "side"])
@pytest.mark.parametrize("landed", [True, False])
@pytest.mark.parametrize("status", [DROP, 502])
def test_a_write_whose_reply_is_lost_lands_once(github, repo, store, status, landed, branch):
    parent = store.head(branch)
    github.fail(*REF_WRITE, status, landed=landed)
    sha = write(store, parent, branch)
    assert repo.ancestry(repo.head(branch)) == [sha, *filter(None, [parent])]


@pytest.mark.parametrize("branch", [None, "side"])
def test_a_lost_reply_is_settled_even_while_reads_lag(github, repo, store, branch):
    repo.lag = 2
    github.fail(*REF_WRITE, DROP, landed=True)
    assert write(store, store.head(branch), branch) == repo.head(branch)


def test_a_lost_reply_is_a_success_if_another_commit_follows_ours(github, repo, store):
    parent = store.head()
    follow = ("GET", "/git/ref/", lambda: repo.push({"b.md": "b"}))
    github.before(*REF_WRITE, lambda: github.before(*follow))
    github.fail(*REF_WRITE, DROP, landed=True)
    sha = write(store, parent)
    assert repo.ancestry(repo.head())[1:] == [sha, parent]


def test_a_lost_reply_is_a_lost_race_if_another_commit_took_its_place(github, repo, store):
    github.before(*REF_WRITE, lambda: repo.push({"b.md": "b"}))
    github.fail(*REF_WRITE, DROP, landed=True)
    with pytest.raises(HeadMovedError):
        write(store, store.head())
    assert "new.md" not in repo.git("ls-tree", "HEAD")


@pytest.mark.parametrize("status", [503, 429, 404])
def test_a_write_that_cannot_be_confirmed_says_so(github, repo, store, status):
    github.before(*REF_WRITE, lambda: github.fail("GET", "", status, times=math.inf))
    github.fail(*REF_WRITE, DROP, landed=True)
    with pytest.raises(UnconfirmedWriteError) as raised:
        write(store, store.head())
    assert repo.head()[:12] in str(raised.value)


@pytest.mark.parametrize("lag", [0, 20])
def test_a_lost_race_changes_nothing(github, repo, store, lag):
    parent = store.head()
    winner = repo.push({"b.md": "b"})
    repo.stale["main"] = [parent] * lag
    with pytest.raises(HeadMovedError):
        write(store, parent)
    assert repo.head() == winner


def test_a_spurious_refusal_is_tried_again(github, repo, store):
    github.fail(*REF_WRITE, 422, "Update is not a fast forward")
    assert write(store, store.head()) == repo.head()


@pytest.mark.parametrize("step", ["/git/trees", "/git/commits", "/git/ref/"])
@pytest.mark.parametrize("status", [DROP, 500])
def test_a_passing_failure_on_the_way_is_tried_again(github, repo, store, step, status):
    parent = store.head()
    github.fail("", step, status, landed=True)
    sha = write(store, parent)
    assert repo.ancestry(repo.head()) == [sha, parent]


def test_a_lagging_read_gives_the_newer_head_in_the_next_process_too(repo, store, open_store):
    repo.lag = 2
    second = write(store, store.head())
    root = write(store, None, "side")
    assert (store.head(), open_store().head()) == (second, second)
    assert (store.head("side"), open_store().head("side")) == (root, root)


def test_a_write_straight_after_a_write_waits_out_the_lag(repo, store):
    repo.lag = 3
    second = write(store, store.head())
    assert store.commit(None, store.head(), {"c.md": b"c"}, "Third") == repo.head()
    assert repo.ancestry(repo.head())[1] == second


def test_a_reader_does_not_fall_back_to_a_head_that_it_saw_superseded(repo, store, open_store):
    old = store.head()
    new = repo.push({"b.md": "b"})
    assert store.descends(store.head(), old)
    repo.stale["main"] = [old]
    assert open_store().head() == new


def test_a_writer_learns_the_head_and_its_descent_in_one_request(github, repo, store):
    old = store.head()
    new = repo.push({"b.md": "b"})
    with github.counting() as requests, store.writing():
        assert store.descends(store.head(), old)
    assert len(requests) == 1
    repo.stale["main"] = [old]
    assert store.head() == new


def test_the_objects_of_a_new_head_get_time_to_appear(github, repo, store):
    head = store.head()
    github.fail("GET", "/git/trees", 404)
    github.fail("GET", "/git/blobs", 404)
    assert list(store.read(store.tree(head).values()).values()) == [b"Hello"]


@pytest.mark.parametrize("is_own", [True, False])
def test_a_rewound_branch_is_not_restored(github, repo, store, monkeypatch, is_own):
    monkeypatch.setattr(heads, "LAG_SECONDS", 0.4)
    clean = store.head()
    leak = write(store, clean) if is_own else repo.push({"leak.md": "leak"})
    github.before("POST", "/git/commits", lambda: repo.move(None, clean))
    with pytest.raises(HeadMovedError):
        store.commit(None, leak, {"c.md": b"c"}, "On top of the leak")
    assert store.head() == repo.head() == clean


@pytest.mark.parametrize(
    ("switch", "value", "advice"),
    [
        ("archived", True, "Unarchive"),
        ("writable", False, "contents=write"),
        ("protected", {"main"}, "pull request.*bypass"),
    ],
)
def test_a_refused_write_names_the_cure(repo, store, switch, value, advice):
    parent = store.head()
    setattr(repo, switch, value)
    with pytest.raises(StoreError, match=advice):
        write(store, parent)
    assert store.head() == repo.head() == parent


@pytest.mark.parametrize("visibility", ["public", "internal"])
def test_a_repository_that_others_can_read_is_refused(repo, store, visibility):
    store.check_private()
    repo.visibility = visibility
    for check in (store.check_private, store.git_access, lambda: store.prepare(create=True)):
        with pytest.raises(RefusedError, match=visibility):
            check()


def test_a_repository_out_of_sight_is_not_taken_for_an_empty_one(github, repo, store, open_store):
    store.head()
    github.delete(repo)
    for ask in (store.head, lambda: open_store().head("side"), lambda: open_store().tree("a" * 40)):
        with pytest.raises(StoreError, match="cannot see it"):
            ask()
    with pytest.raises(NotFoundError, match="create=True"):
        store.prepare(create=False)


def test_a_renamed_repository_is_followed_and_then_costs_nothing(github, repo, store, open_store):
    head = store.head()
    repo.rename("acme/memory")
    assert open_store().head() == head
    with github.counting() as requests:
        open_store().head()
    assert [request.status for request in requests] == [304]


@pytest.mark.parametrize("step", ["/git/trees", "/git/refs"])
def test_a_rename_in_the_middle_of_a_write_does_not_lose_it(github, repo, store, step):
    github.before("", step, lambda: repo.rename("acme/memory"))
    assert write(store, store.head()) == repo.head()
    assert 307 in [request.status for request in github.requests]


def test_a_new_repository_under_the_old_name_is_not_written_to(github, repo, store):
    store.head()
    repo.rename("acme/memory")
    namesake = github.create("me/brain")
    store.check_private()
    assert write(store, store.head()) == repo.head()
    assert namesake.is_empty


def test_a_repository_made_anew_must_be_joined_again(github, repo, store):
    store.head()
    github.delete(repo)
    head = github.create("me/brain").push({"a.md": "a"})
    with pytest.raises(StoreError, match="cyberbrain init github:me/brain"):
        store.check_private()
    store.prepare(create=False)
    assert store.head() == head


def test_a_renamed_default_branch_is_found(repo, store):
    head = store.head()
    repo.git("branch", "-m", "main", "主干#1")
    assert store.head() == head
    assert write(store, head) == repo.head("主干#1")


def test_the_primary_rate_limit_says_how_long_to_wait(github, store):
    github.remaining = 0
    with pytest.raises(StoreError, match=r"rate limit.*30 minutes"):
        store.head()


def test_a_write_that_would_run_out_of_requests_is_not_begun(github, store):
    github.remaining = 5
    parent = store.head()
    with github.counting() as requests, pytest.raises(StoreError, match="rate limit"):
        write(store, parent)
    assert not requests


@pytest.mark.parametrize("status", [403, 429])
def test_only_a_short_secondary_limit_is_waited_out(github, repo, store, status):
    parent = store.head()
    github.fail(*REF_WRITE, status, "Secondary limit", {"Retry-After": "90"})
    with pytest.raises(StoreError, match=r"rate limit.*90 s"):
        write(store, parent)
    assert repo.head() == parent
    github.fail(*REF_WRITE, status, "Secondary limit", {"Retry-After": "0"})
    assert write(store, parent) == repo.head()


def test_a_graphql_rate_limit_does_not_turn_into_a_flood_of_requests(github, repo, store):
    repo.push({"a.md": "a", "b.md": "b"})
    github.fail("POST", "/graphql", 200, {"errors": [{"type": "RATE_LIMITED"}]})
    with github.counting() as requests, pytest.raises(StoreError, match="rate limit"):
        store.read([blob_sha(b"a"), blob_sha(b"b")])
    assert len(requests) == 1


def test_a_write_too_big_for_the_rate_limits_is_refused_beforehand(github, store):
    parent = store.head()
    files = {f"{n}.md": b"x" for n in range(10_000)}
    with github.counting() as requests, pytest.raises(RefusedError, match="cyberbrain move"):
        store.commit(None, parent, files, "Huge")
    assert not requests


def test_a_blob_that_arrives_damaged_is_not_served(github, store):
    github.fail("GET", "/git/blobs", 200, {"content": "SGVsbA=="})
    with pytest.raises(StoreError, match="damaged"):
        store.read([blob_sha(b"Hello")])


def test_a_sign_in_page_in_place_of_the_api_is_an_error(github, store):
    github.fail("GET", "", 200, b"<html>Sign in</html>", times=math.inf)
    with pytest.raises(StoreError, match="JSON"):
        store.head()


def test_a_silent_server_times_out_once(github, open_store, monkeypatch):
    monkeypatch.setenv("CYBERBRAIN_GITHUB_TIMEOUT", "0.1")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("CYBERBRAIN_GITHUB_API", f"http://127.0.0.1:{silent.getsockname()[1]}")
        for ask in (open_store().head, lambda: open_store().tree("a" * 40)):
            with pytest.raises(StoreError, match="did not answer in time"):
                ask()


def test_a_ref_update_that_times_out_is_found_to_have_landed(github, repo, open_store, monkeypatch):
    monkeypatch.setenv("CYBERBRAIN_GITHUB_TIMEOUT", "1")
    store = open_store()
    github.before(*REF_WRITE, lambda: time.sleep(1.1))
    assert write(store, store.head()) == repo.head()


def test_two_first_writers_of_an_empty_repository_do_not_both_win(github, open_store):
    empty = github.create("me/empty")
    github.before("PUT", "/contents", lambda: empty.push({"README.md": "Theirs"}))
    with pytest.raises(HeadMovedError):
        write(open_store("me/empty"), None)
    assert len(empty.ancestry("HEAD")) == 1


@pytest.mark.parametrize("status", [403, 502])
def test_blobs_are_read_by_rest_where_graphql_is_blocked(github, repo, store, status):
    repo.push({"a.md": "a", "b.md": "b"})
    github.fail("POST", "/graphql", status, "Use the REST API", times=math.inf)
    assert list(store.read([blob_sha(b"a"), blob_sha(b"b")]).values()) == [b"a", b"b"]


@pytest.mark.parametrize("statuses", [[404] * 4, [409, 404, 404, 409, 404]])
def test_a_new_repository_gets_time_to_be_set_up(github, open_store, statuses):
    store = open_store("me/new")
    store.prepare(create=True)
    made = github.find("me/new")
    made.setting_up = list(statuses)
    github.before("PUT", "/contents", lambda: github.fail("POST", "/trees", 409, times=4))
    assert write(store, None) == made.head()


def test_a_ruleset_that_forbids_the_first_commit_is_not_taken_for_a_race(github, open_store):
    github.create("acme/empty").rulesets = True
    with pytest.raises(StoreError, match=r"rule violations.*bypass"):
        write(open_store("acme/empty"), None)


def test_a_move_does_not_wait_for_the_api_to_see_the_push(github, brain):
    lag = ("GET", "/git/ref/", 409, "Git Repository is empty.")
    github.before("POST", "git-receive-pack", lambda: github.fail(*lag, times=math.inf))
    moved = brain.move("github:me/new", create=True)
    assert moved.commit == github.find("me/new").head()
