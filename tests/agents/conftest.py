import shutil
from pathlib import Path

import pytest


@pytest.fixture
def no_hosts_on_path(monkeypatch, tmp_path):
    """The agents that this machine really has must not be found."""
    folder = tmp_path / "bin"
    folder.mkdir()
    for name in ("git", "node", "sh"):
        if found := shutil.which(name):
            (folder / Path(found).name).symlink_to(found)
    monkeypatch.setenv("PATH", str(folder))
    return folder
