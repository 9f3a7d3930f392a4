"""Two machines share a brain on a Git server, from the first proposal to its use."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from cyberbrain import Brain
from tests.support.cli import Cli
from tests.support.git_servers import traces
from tests.support.tools import git

pytest_plugins = ["tests.support.git_servers"]
pytestmark = pytest.mark.usefixtures("temp_folder")

SUMMARY = "Granting roles on staging needs the qa-admin account."
BODY = "With any other account the button is shown, and it silently does nothing at all."
REJECTED = "Deploy on Friday evenings, when nobody is watching the dashboards."


@pytest.fixture(params=["http_host", "ssh_host"])
def host(request):
    return request.getfixturevalue(request.param)


def test_what_one_machine_approves_the_other_recalls(host, home, temp_folder):
    laptop, desktop = Cli(), Cli(CYBERBRAIN_HOME=home / "desktop")
    founded = laptop.json("init", host.url, "--assume-private")
    assert desktop.json("init", host.url, "--assume-private")["commit"] == founded["commit"]

    good = laptop.json("propose", SUMMARY, "--body", BODY)
    bad = laptop.json("propose", REJECTED)
    assert laptop.ids("recall", "grant roles on staging") == []
    assert len(desktop.json("review")["candidates"]) == 2
    desktop("reject", bad["candidate"], "--yes")
    approved = desktop.json("approve", good["candidate"], "--yes")["commit"]

    answer = laptop.json("context", "--task", "grant roles on staging")
    assert (answer["commit"], answer["items"][0]["body"].strip()) == (approved, BODY)
    laptop("retire", good["id"], "--yes")
    assert desktop.ids("recall", "grant roles on staging") == []
    assert BODY in desktop("read", good["id"], "--at", approved[:10]).stdout

    assert list(temp_folder.iterdir()) == []
    assert traces(home, BODY) == traces(home, REJECTED) == []
    assert traces(home, SUMMARY), "the index holds summaries, so the search must find them"
    git(host.path, "fsck", "--strict")


def test_a_container_needs_only_the_address_of_a_brain_on_ssh(ssh_host, home):
    Cli()("init", ssh_host.url, "--assume-private")
    container = Cli(CYBERBRAIN_HOME=home / "container", CYBERBRAIN_LOCATION=ssh_host.url)
    taught = container.json("teach", SUMMARY, "--yes")["id"]
    assert container.json("dream")["candidates"] == []
    assert Cli().ids("list") == [taught]


def test_writers_on_several_machines_lose_nothing(http_host, home):
    Brain.init(http_host.url).close()
    facts = ["Billing runs on Postgres.", "Logs are kept for a month.", "The office is in Porto."]

    def teach(fact):
        machine = Cli(CYBERBRAIN_HOME=home / fact[:3], CYBERBRAIN_LOCATION=http_host.url)
        return machine.json("teach", fact, "--yes")["id"]

    with ThreadPoolExecutor(len(facts)) as pool:
        ids = list(pool.map(teach, facts))
    assert sorted(Cli().ids("list")) == sorted(ids)
    assert git(http_host.path, "rev-list", "--count", "main") == "4"


def test_an_unchanged_brain_is_searched_without_a_fetch(http_host):
    with Brain.init(http_host.url) as brain:
        brain.teach(SUMMARY, body=BODY)
        brain.catalog("grant roles on staging")
        fetches = http_host.fetches
        assert [item.summary for item in brain.catalog("grant roles on staging").items] == [SUMMARY]
        assert http_host.fetches == fetches
        assert brain.context("grant roles on staging").items[0].body.strip() == BODY
        assert http_host.fetches == fetches + 1


def test_a_failing_or_public_server_gives_no_answer_and_takes_no_write(cli, http_host, temp_folder):
    with Brain.init(http_host.url) as brain:
        brain.teach(SUMMARY)
    before = git(http_host.path, "show-ref")
    http_host.status = 503
    assert cli("recall", "staging", code=5).stdout == ""
    http_host.status, http_host.read_only = None, True
    assert "Nothing was saved." in cli("propose", REJECTED, code=5).stderr
    http_host.read_only, http_host.public = False, True
    assert "Anyone can read" in cli("propose", REJECTED, code=6).stderr
    assert git(http_host.path, "show-ref") == before
    assert list(temp_folder.iterdir()) == []


def test_a_swept_candidate_is_returned_from_the_servers_history(http_host, home):
    with Brain.init(http_host.url, assume_private=True) as brain:
        commit = brain.reject(brain.propose(REJECTED).candidate).commit
        brain.propose(SUMMARY)
    with Brain.init(http_host.url, assume_private=True, home=home / "desktop") as brain:
        assert brain.log().entries[0].changes[0].summary == REJECTED
        assert len(brain.revert(commit, reopen=True).reopened) == 1
        assert brain.waiting() == 2
    assert traces(home, REJECTED) == []
