"""Remote brains far away: round trips, slow mounts, shared SSH connections and `doctor`."""

import json
import os
import socket

import pytest

from cyberbrain import Brain, StoreError, connection
from cyberbrain.admin import link
from cyberbrain.settings import Settings
from tests.support.distant_brain import STORES, distant_brain, wait_until
from tests.support.git_servers import traces
from tests.support.github_fake_fixtures import *  # noqa: F403
from tests.support.making import ids

pytest_plugins = ["tests.support.git_servers"]
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs OpenSSH's shared connections")

TASK = "grant a role on staging"
ROLES = "Granting roles on staging needs the qa-admin account."
AUDIT = "The audit log lags by an hour."
# A warm hook, one after another machine's commit, and `approve`. Catching up over HTTPS takes 14
# if the privacy check's 3 overlap with the fetch, which depends on timing and is tested apart.
MOST_TRIPS = {"github": (3, 6, 11), "https": (4, 14 + 3, 22), "ssh": (3, 10, 14)}


@pytest.fixture
def distant(request, temp_folder):
    with distant_brain(request.param) as brain:
        yield brain


def teach(machine, summary):
    machine("teach", summary, "--trigger", TASK, "--yes")


@pytest.mark.parametrize(("distant", "store"), [(s, s) for s in STORES], indirect=["distant"])
def test_round_trips(distant, store):
    warm, catching_up, approving = MOST_TRIPS[store]
    distant.far("init", distant.location, "--assume-private")
    distant.far("config", "hook-timeout", 60)
    teach(distant.near, ROLES)
    assert ROLES in distant.hook(TASK)
    distant.proxy.delay = 0.1 if store == "ssh" else 0  # SSH sends several messages in one turn.

    with distant.proxy.counting() as traffic:
        assert ROLES in distant.hook(TASK)
    assert traffic.trips <= warm

    teach(distant.near, AUDIT)
    with distant.proxy.counting() as traffic:
        assert AUDIT in distant.hook(TASK)
    assert traffic.trips <= catching_up

    candidate = distant.near.json("propose", "Logs are in UTC.")["candidate"]
    with distant.proxy.counting() as traffic:
        distant.far("approve", candidate, "--yes")
    assert traffic.trips <= approving
    assert traffic.connections == {"github": 1, "https": 5, "ssh": 0}[store]


@pytest.mark.parametrize("distant", ["https"], indirect=True)
def test_a_slow_mount_is_left_out_until_it_has_caught_up(distant, temp_folder):
    distant.far("init")
    teach(distant.far, ROLES)
    distant.far("mount", "team", distant.location)
    teach(distant.near, AUDIT)
    distant.proxy.delay = 0.2  # Time to name its head, and not to catch up.

    said = distant.hook(TASK)
    assert (ROLES in said, AUDIT in said, "unavailable: team." in said) == (True, False, True)
    assert ROLES in distant.hook(TASK)

    distant.proxy.delay = 0
    distant.wait_for_refresh()
    assert AUDIT in distant.hook(TASK)
    wait_until(lambda: not distant.proxy.open_connections and not any(temp_folder.iterdir()))


@pytest.mark.parametrize("distant", ["ssh"], indirect=True)
def test_a_conversations_start_connects_and_catches_up_for_its_first_prompt(distant):
    teach(distant.near, ROLES)
    distant.far.variables["CYBERBRAIN_LOCATION"] = distant.location
    distant.proxy.delay = 0.3  # Too slow for a new connection.
    assert "did not answer in time" in distant.hook()

    distant.proxy.delay = 0
    distant.wait_for_refresh()
    with distant.proxy.counting() as traffic:
        assert ROLES in distant.hook(TASK)
    assert traffic.connections == 0


def test_a_hook_that_gives_up_in_mid_fetch_leaves_no_git_and_no_files(
    http_host, cli, home, temp_folder
):
    with Brain.init(http_host.url, home=home / "other") as other:
        other.teach(ROLES)
    http_host.hold_fetches = True
    prompt = json.dumps({"hook_event_name": "UserPromptSubmit", "prompt": TASK})
    cli.variables["CYBERBRAIN_LOCATION"] = http_host.url
    assert "index up to date" in cli("hook", "codex", stdin=prompt).stdout
    wait_until(lambda: http_host.hang_ups == 1)

    http_host.hold_fetches = False
    wait_until(lambda: not any(home.glob("cyberbrain/cache/pauses/*")))
    assert traces(temp_folder, ROLES) == []


def test_a_read_backs_off_from_a_silent_mount_unless_it_names_it(brain, warned, monkeypatch):
    monkeypatch.setattr(connection, "MOUNT_SECONDS", 0)
    monkeypatch.setenv("GH_TOKEN", "dummy")
    brain.teach(ROLES, id="roles")
    with Settings.changing(brain.home) as settings:
        settings.mounts["far"] = {"location": "github:acme/far"}
        settings.hook_timeout = 0.5
    with socket.create_server(("127.0.0.1", 0)) as silent:
        monkeypatch.setenv("CYBERBRAIN_GITHUB_API", f"http://127.0.0.1:{silent.getsockname()[1]}")
        for reader in (brain, brain, Brain.open(reporter=warned)):
            answer = reader.recall(TASK)
            assert (ids(answer), list(answer.unavailable)) == (["roles"], ["far"])
        silent.setblocking(False)
        silent.accept()[0].close()
        with pytest.raises(BlockingIOError):
            silent.accept()
    with pytest.raises(StoreError, match="cannot be reached"):
        brain.read("far:any")


def test_a_mount_that_fails_at_once_is_asked_again_at_once(brain, github, repo, tmp_path):
    Brain.init("github:me/brain", home=tmp_path / "team").close()
    brain.mount("team", "github:me/brain")
    github.fail("GET", "", 401)
    assert [list(brain.recall(TASK).unavailable) for _ in range(2)] == [["team"], []]


@pytest.mark.parametrize(
    ("seconds", "timeout", "problem", "notice"),
    [
        (0.2, 3, None, None),
        (1.2, 3, None, "hook-timeout 4"),
        (1.2, 4, None, None),
        (2.4, 3, "hook-timeout 7", None),
        (4.0, 3, "hook-timeout 6", None),
        (9.0, 3, "nearer host", None),
    ],
)
def test_doctor_advises_a_time_limit_that_suits_the_link(
    repo, monkeypatch, seconds, timeout, problem, notice
):
    monkeypatch.setattr(link, "_time_head", lambda _: seconds)
    with Brain.init("github:me/brain") as brain:
        with Settings.changing(brain.home) as settings:
            settings.hook_timeout = timeout
        health = brain.doctor()
    for findings, advice in ((health.problems, problem), (health.notices, notice)):
        assert [advice in finding.next_step for finding in findings] == [True] * bool(advice)


def test_doctor_measures_each_remote_brain(brain, repo, cli, tmp_path):
    Brain.init("github:me/brain", home=tmp_path / "team").close()
    brain.mount("team", "github:me/brain")
    assert "The brain team answers in" in cli("doctor").stdout
    assert [one.brain for one in brain.doctor().links] == ["team"]


def test_doctor_names_the_setting_of_a_server_that_sends_everything(http_host):
    with Brain.init(http_host.url) as brain:
        assert "transfer" not in [notice.check for notice in brain.doctor().notices]
        http_host.configure("uploadpack.allowFilter", "false")
        steps = {notice.check: notice.next_step for notice in brain.doctor().notices}
        assert "uploadpack.allowFilter" in steps["transfer"]
