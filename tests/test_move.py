"""`move` carries a brain from one store to another."""

import pytest

from cyberbrain import Brain
from cyberbrain.errors import StoreError
from tests.support.by_hand import push_by_hand
from tests.support.cli import Cli
from tests.support.github_fake import FakeGitHub
from tests.support.tools import git

pytest_plugins = ["tests.support.git_servers"]
pytestmark = pytest.mark.usefixtures("temp_folder")

TAUGHT = "Granting roles on staging needs the qa-admin account."
BODY = "With any other account the button silently does nothing."
PENDING = "部署前先备份数据库。"


@pytest.fixture(autouse=True)
def lived_in(brain):
    brain.teach(TAUGHT, id="roles", body=BODY)
    brain.propose(PENDING)


def waiting(cli):
    return sorted(candidate["summary"] for candidate in cli.json("review")["candidates"])


def location():
    with Brain.open() as brain:
        return str(brain.location)


def test_a_brain_goes_to_github_and_comes_back(cli, brain, tmp_path, monkeypatch, temp_folder):
    embedded = location()
    head = git(embedded, "rev-parse", "main")
    with FakeGitHub(tmp_path / "github") as github:
        github.use(monkeypatch)
        moved = cli.json("move", "github:me/brain", "--create", "--yes")
        assert (moved["history"], moved["commit"], location()) == (True, head, "github:me/brain")
        assert waiting(cli) == [PENDING]
        approved = cli.json("approve", "--all", "--yes")["commit"]
        assert git(embedded, "rev-parse", "main") == head
        assert cli.json("move", embedded, "--yes")["history"]
    assert git(embedded, "rev-parse", "main", "main~").split() == [approved, head]
    assert sorted(item["summary"] for item in cli.json("list")["items"]) == [TAUGHT, PENDING]
    assert list(temp_folder.iterdir()) == []


def test_a_brain_goes_to_a_git_server_with_its_history_and_inbox(cli, ssh_host):
    history = git(location(), "rev-list", "--all")
    assert "--assume-private" in cli("move", ssh_host.url, "--yes", code=6).stderr
    cli("move", ssh_host.url, "--assume-private", "--yes")
    assert location() == ssh_host.url
    assert sorted(git(ssh_host.path, "rev-list", "--all").split()) == sorted(history.split())
    assert BODY in cli("read", "roles").stdout
    assert waiting(cli) == [PENDING]


def test_a_second_brain_is_proposed_to_the_one_already_there(cli, http_host, home):
    other = Cli(CYBERBRAIN_HOME=home / "other")
    other("init", http_host.url)
    theirs = other.json("teach", "Invoices go out monthly.", "--id", "roles", "--yes")["commit"]

    moved = cli.json("move", http_host.url, "--yes")
    assert (moved["history"], moved["proposed"], moved["commit"]) == (False, 2, theirs)
    assert waiting(other) == [TAUGHT, PENDING]
    other("approve", "--all", "--yes")
    assert len(cli.ids("list")) == 3
    assert "Invoices" in cli("read", "roles").stdout
    assert BODY in cli("context", "--task", "grant roles on staging").stdout


def test_an_interrupted_move_changes_nothing_here_and_can_be_repeated(brain, cli, http_host):
    embedded = location()
    http_host.before_push = lambda: (http_host.path / "refs/heads/main").exists()
    with pytest.raises(StoreError):
        brain.move(http_host.url)
    assert location() == embedded
    http_host.before_push = lambda: False
    assert brain.move(http_host.url).history
    assert waiting(cli) == [PENDING]


def test_a_target_that_is_public_or_holds_other_files_gets_nothing(cli, http_host):
    embedded = location()
    http_host.public = True
    assert "Anyone can read" in cli("move", http_host.url, "--yes", code=6).stderr
    http_host.public = False
    readme = push_by_hand(http_host.path, {"README.md": "Hello"})
    assert "empty repository" in cli("move", http_host.url, "--yes", code=4).stderr
    assert git(http_host.path, "rev-list", "--all") == readme
    assert location() == embedded


def test_a_waiting_change_is_not_pointed_at_an_unrelated_memory(brain, tmp_path):
    brain.propose("Roles need the qa-root account.", update="roles")
    with Brain.init(home=tmp_path / "other") as other:
        other.teach("Invoices go out monthly.", id="roles")
        assert brain.move(other.location).left_behind == 1
        changes = [change for one in other.review().candidates for change in one.changes]
    assert [change.action for change in changes] == ["add", "add"]


def test_another_name_for_the_same_repository_is_never_called_a_spare_copy(cli, http_host):
    assert "may delete" in cli("move", http_host.url, "--yes").stderr
    assert "already there" in cli("move", f"{http_host.url}/", "--yes", code=2).stderr
    advice = cli("move", http_host.url.removesuffix(".git"), "--yes").stderr
    assert "Do not delete" in advice
