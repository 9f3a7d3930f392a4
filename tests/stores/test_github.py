"""The store contract, on our fake GitHub and on the independent emulator."""

import secrets

import pytest

from cyberbrain.stores.github import GitHubStore
from cyberbrain.stores.location import Location
from tests.stores.contract import StoreContract
from tests.support.emulate import emulated_github
from tests.support.github_fake import FakeGitHub


class GitHubContract(StoreContract):
    @pytest.fixture
    def open_store(self, server, tmp_path, monkeypatch):
        for name, value in server.items():
            monkeypatch.setenv(name, value)
        location = Location.parse(f"github:me/brain-{secrets.token_hex(4)}")
        GitHubStore(location, tmp_path / "maker").prepare(create=True)
        return lambda: GitHubStore(location, tmp_path / secrets.token_hex(4))


class TestOnTheFake(GitHubContract):
    @pytest.fixture
    def server(self, tmp_path):
        with FakeGitHub(tmp_path / "github") as github:
            yield github.environment


@pytest.fixture(scope="module")
def emulator():
    with emulated_github() as variables:
        yield variables


class TestOnEmulate(GitHubContract):
    @pytest.fixture
    def server(self, emulator):
        return emulator
