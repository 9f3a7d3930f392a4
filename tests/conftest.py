import os
import re
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from cyberbrain import Brain, Reporter

collect_ignore = ["hosts"]  # `make test-hosts` runs those.
pytest.register_assert_rewrite("tests.support", "tests.stores.contract")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

_FOREIGN = re.compile(
    r"(CYBERBRAIN|GIT|GH|GITHUB|XDG|CLAUDE|CODEX|GEMINI|CURSOR|OPENCODE|COPILOT|OPENAI|ANTHROPIC"
    r"|QWEN|CODEBUDDY|KIMI|SSH)(_.*)?"
    r"|CLAUDECODE|AI_AGENT|EDITOR|VISUAL|NO_COLOR|FORCE_COLOR|(HTTPS?|ALL)_PROXY",
    re.IGNORECASE,
)


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Every test gets an empty home and working folder, and none of the machine's tokens."""
    for name in filter(_FOREIGN.fullmatch, list(os.environ)):
        monkeypatch.delenv(name)
    home = tmp_path / "home"
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    monkeypatch.setenv("APPDATA", str(home / "AppData" / "Roaming"))
    monkeypatch.setenv("CYBERBRAIN_HOME", str(home / "cyberbrain"))
    monkeypatch.setenv("CYBERBRAIN_AUTO_DREAM", "0")
    # A closed port on loopback, so that no test can reach the real GitHub by accident.
    monkeypatch.setenv("CYBERBRAIN_GITHUB_API", "http://127.0.0.1:9")
    home.mkdir()
    (tmp_path / "work").mkdir()
    monkeypatch.chdir(tmp_path / "work")
    return home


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


@pytest.fixture
def cli():
    from tests.support.cli import Cli

    return Cli()


class Warnings(Reporter):
    def __init__(self):
        self.said = []

    def warn(self, message):
        self.said.append(message)


@pytest.fixture
def warned():
    """The reporter of `brain`; its warnings are in `said`."""
    return Warnings()


@pytest.fixture
def brain(warned):
    """A new embedded brain, which `cli` sees too. `brain.location` is its bare repository."""
    with Brain.init(reporter=warned) as brain:
        yield brain
