"""The store contract, on our fake GitHub and on the independent emulator."""

import secrets

import pytest

from cyberbrain.stores.github import GitHubStore
from tests.stores.contract import StoreContract
from tests.support.emulate import emulated_github
from tests.support.github_fake import FakeGitHub


class GitHubContract(StoreContract):
    @pytest.fixture
    def open_store(self, server, tmp_path, monkeypatch):
        for name, value in server.items():
            monkeypatch.setenv(name, value)
        address = f"github:me/brain-{secrets.token_hex(4)}"
        api_url = server["CYBERBRAIN_GITHUB_API"]
        GitHubStore(address, tmp_path / "maker", api_url=api_url).prepare(create=True)
        return lambda: GitHubStore(address, tmp_path / secrets.token_hex(4), api_url=api_url)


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
