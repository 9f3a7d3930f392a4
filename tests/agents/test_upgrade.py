"""The wiring that the first release wrote, with its home folder and program path left open."""

import json
import shutil
from pathlib import Path

import pytest

from cyberbrain.agents.install.host_status import wiring_status
from cyberbrain.agents.install.program import Program
from cyberbrain.cli.commands.setup import run_setup
from cyberbrain.home import Home

pytestmark = pytest.mark.usefixtures("no_hosts_on_path")

WIRING = Path(__file__).parents[1] / "fixtures" / "first-release-wiring.json"


@pytest.fixture(autouse=True)
def old_wiring(home):
    (program,) = Program.find().words
    for name, text in json.loads(WIRING.read_text("utf-8")).items():
        path = home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text.replace("@HOME@", home.as_posix()).replace("@PROGRAM@", program))


def test_it_is_healthy_and_status_says_that_setup_would_improve_it(brain, cli):
    assert "All is well" in cli("doctor").stdout
    assert "`cyberbrain setup claude-code codex gemini" in cli("status").stdout

    run_setup([])

    assert not any(status.outdated for status in wiring_status(Home.find()))


def test_setup_adds_what_is_new_and_takes_out_what_did_harm(home):
    run_setup([])

    claude = json.loads((home / ".claude/settings.json").read_text())
    gemini = json.loads((home / ".gemini/settings.json").read_text())
    assert json.loads((home / ".claude.json").read_text())["mcpServers"]["cyberbrain"]["alwaysLoad"]
    assert claude["permissions"]["allow"] == ["mcp__cyberbrain"]
    assert [len(groups) for groups in claude["hooks"].values()] == [1] * len(claude["hooks"])
    assert "SubagentStart" in claude["hooks"]
    assert not {"SessionStart", "PreCompress"} & set(gemini["hooks"])


@pytest.mark.parametrize("upgraded", [False, True])
@pytest.mark.parametrize("notes_lost", [False, True])
def test_remove_takes_all_of_it_out(home, upgraded, notes_lost):
    if notes_lost:
        shutil.rmtree(home / "cyberbrain")
    if upgraded:
        run_setup([])

    run_setup([], remove=True)

    files = [path for path in home.rglob("*") if path.is_file()]
    assert not any("cyberbrain" in path.read_text() for path in files)
    assert notes_lost or not files
