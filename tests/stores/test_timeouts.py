"""A time-out that is given to one store overrides the environment's."""

import socket

import pytest

from cyberbrain.errors import StoreError
from cyberbrain.home import Home
from cyberbrain.stores.location import Location


@pytest.mark.parametrize(
    ("address", "complaint"),
    [("github:me/brain", "did not answer in time"), ("{url}/brain.git", "for 0.2 s")],
)
def test_a_store_gives_up_after_its_own_timeout(monkeypatch, address, complaint):
    monkeypatch.setenv("CYBERBRAIN_GIT_TIMEOUT", "3600")
    monkeypatch.setenv("CYBERBRAIN_GITHUB_TIMEOUT", "3600")
    monkeypatch.setenv("CYBERBRAIN_GITHUB_TOKEN", "dummy")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        monkeypatch.setenv("CYBERBRAIN_GITHUB_API", url)
        location = Location.parse(address.format(url=url))
        with pytest.raises(StoreError, match=complaint):
            location.open(Home.find(), timeout=0.2).head()
