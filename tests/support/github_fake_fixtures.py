"""Fixtures around the fake GitHub. A test module takes them with `import *`."""

import pytest

from cyberbrain.stores.github import GitHubStore, api, heads, upload
from cyberbrain.stores.location import Location
from tests.support.github_fake import FakeGitHub

__all__ = ["github", "open_store", "repo", "store"]


@pytest.fixture
def github(tmp_path, monkeypatch):
    """The server, with this process pointed at it and its pauses cut short."""
    monkeypatch.setattr(api, "_RETRY_PAUSES", (0, 0))
    monkeypatch.setattr(upload, "_SETUP_PAUSES", (0, 0, 0, 0))
    monkeypatch.setattr(heads, "_POLL_SECONDS", 0.01)
    with FakeGitHub(tmp_path / "github") as github:
        github.use(monkeypatch)
        yield github


@pytest.fixture
def repo(github):
    """`me/brain`, with only a README."""
    repo = github.create("me/brain")
    repo.push({"README.md": "Hello"})
    return repo


@pytest.fixture
def open_store(github, tmp_path):
    """Each call stands for a new process on one machine."""
    stores = []

    def open_store(name="me/brain", state_folder=None):
        location = Location.parse(f"github:{name}")
        state_folder = state_folder or tmp_path / "state" / location.key
        stores.append(GitHubStore(location.address, state_folder, api_url=location.api_url))
        return stores[-1]

    yield open_store
    for store in stores:
        store.close()


@pytest.fixture
def store(repo, open_store):
    return open_store()
