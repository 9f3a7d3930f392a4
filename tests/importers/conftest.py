from pathlib import Path
from textwrap import dedent

import pytest

from tests.support.tools import git


@pytest.fixture
def write():
    def write(name, content):
        path = Path(name).absolute()
        path.parent.mkdir(parents=True, exist_ok=True)
        data = dedent(content).lstrip("\n").encode() if isinstance(content, str) else content
        path.write_bytes(data)
        return path

    return write


@pytest.fixture
def checkout():
    def checkout(folder, name="acme/portal"):
        Path(folder).mkdir(parents=True)
        git(folder, "init", "--quiet")
        git(folder, "remote", "add", "origin", f"git@example.invalid:{name}.git")
        return Path(folder).absolute()

    return checkout


@pytest.fixture
def stored(brain):
    """Every memory of the brain, whole, by its summary."""

    def stored():
        ids = [memory.id for memory in brain.list(status=None).items]
        return {memory.summary: memory for memory in brain.read(ids, track=False).items}

    return stored
