"""Nothing is lost: not to other writers, not to a kill, not to a full disk.

ENDURANCE=1 runs these at full size, which takes far longer than the rest of the suite.
"""

import itertools
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from cyberbrain import Brain
from tests.support.cli import COMMAND
from tests.support.github_fake import FakeGitHub
from tests.support.making import ids
from tests.support.tools import git, require

pytest_plugins = ["tests.support.git_servers"]
pytestmark = pytest.mark.skipif(os.name == "nt", reason="needs POSIX signals and limits")

FULL = bool(os.environ.get("ENDURANCE"))
WRITERS, WRITES = (16, 10) if FULL else (4, 2)
RANDOM_KILLS = 200 if FULL else 3
WORKER = [sys.executable, str(Path(__file__).parent / "support" / "workers.py")]


@pytest.fixture(params=["embedded", "github", "git", *["ssh"] * FULL])
def repository(request, tmp_path, monkeypatch, temp_folder):
    """The bare repository behind this machine's brain, on each store."""
    if request.param == "github":
        with FakeGitHub(tmp_path / "github") as github:
            github.use(monkeypatch)
            github.remaining = 10**6  # At full size this is many hours' worth of requests.
            path = github.create("me/brain").path
            Brain.init("github:me/brain").close()
            yield path
    elif request.param in ("git", "ssh"):
        host = request.getfixturevalue("http_host" if request.param == "git" else "ssh_host")
        Brain.init(host.url, assume_private=True).close()
        git(host.path, "symbolic-ref", "HEAD", "refs/heads/main")
        yield host.path
    else:
        with Brain.init() as brain:
            yield Path(brain.location)


def start(*arguments, **options):
    command = [*WORKER, *map(str, arguments)]
    return subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, **options
    )


def stored_ids(repository, commit="HEAD"):
    paths = git(repository, "ls-tree", "-r", "--name-only", commit, "memories").split()
    return sorted(Path(path).stem for path in paths)


def assert_sound(repository):
    git(repository, "fsck", "--strict")
    with Brain.open() as brain:
        assert brain.doctor().problems == []
        assert ids(brain.list()) == stored_ids(repository)


def test_writers_at_once_lose_nothing_and_readers_see_whole_commits(repository, tmp_path):
    with Brain.open() as brain:
        elsewhere = {
            "CYBERBRAIN_HOME": str(tmp_path / "other"),
            "CYBERBRAIN_LOCATION": brain.location,
        }
    machines = itertools.cycle([None, os.environ | elsewhere])
    before = int(git(repository, "rev-list", "--count", "HEAD"))
    with (tmp_path / "seen").open("w") as seen:
        reader = subprocess.Popen([*WORKER, "read", tmp_path / "stop"], stdout=seen, stderr=seen)
    writers = [start("write", f"w{n}", WRITES, env=next(machines)) for n in range(WRITERS)]
    outcomes = [(writer.communicate()[1], writer.returncode) for writer in writers]
    (tmp_path / "stop").touch()
    assert (reader.wait(), outcomes) == (0, [("", 0)] * WRITERS)

    assert stored_ids(repository) == sorted(
        f"w{w}-{n}" for w in range(WRITERS) for n in range(WRITES)
    )
    assert (
        int(git(repository, "rev-list", "--count", "--no-merges", "HEAD"))
        == before + WRITERS * WRITES
    )
    views = set((tmp_path / "seen").read_text().splitlines())
    assert len(views) > 1
    for commit, *listed in map(str.split, views):
        assert listed == stored_ids(repository, commit)
    assert_sound(repository)


def run_doomed(repository, name, step=0, after=None):
    """How long the write took, or None if it was killed."""
    with start("doomed", name, step, start_new_session=True) as worker:
        assert worker.stdout.readline() == "ready\n"
        began = time.monotonic()
        with suppress(subprocess.TimeoutExpired):
            worker.wait(after)
        with suppress(ProcessLookupError):
            os.killpg(worker.pid, signal.SIGKILL)
        assert worker.wait() in (0, -signal.SIGKILL), worker.stderr.read()
        took = time.monotonic() - began
    assert [one for one in stored_ids(repository) if one.startswith(f"{name}-")] in (
        [],
        [f"{name}-a", f"{name}-b"],
    )
    with Brain.open() as brain:
        brain.approve(all=True)
        assert brain.teach(f"After {name}.").status == "approved"
    assert_sound(repository)
    return None if worker.returncode else took


def test_a_killed_writer_leaves_all_or_nothing_and_no_mess(repository, request):
    stride = 1 if FULL else 3 if request.node.callspec.id == "embedded" else 17
    for step in itertools.count(stride, stride):
        if took := run_doomed(repository, f"s{step}", step=step):
            break
    assert step > stride
    moments = random.Random(1)
    for n in range(RANDOM_KILLS):
        took = run_doomed(repository, f"r{n}", after=moments.uniform(0, took)) or took


@pytest.mark.parametrize("room", [0, 300, 5000])
def test_a_full_disk_gives_an_answer_or_a_clear_error(brain, cli, room):
    import resource

    def run(*arguments):
        return subprocess.run(
            [*COMMAND, *arguments],
            env=cli.env | {"PYTHONDONTWRITEBYTECODE": "1"},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
            capture_output=True,
            text=True,
            check=False,
        )

    brain.teach("Use uv.", id="uv")
    assert "Use uv." in run("recall", "uv").stdout
    written = run("teach", "Use ruff.", "--body", os.urandom(9000).hex(" ", 2), "--yes")
    assert (written.returncode, "Nothing was saved" in written.stderr) == (5, True)
    assert ids(brain.list()) == ["uv"]
    brain.teach("Use ruff.")
    assert_sound(brain.location)


def test_a_read_only_home_answers_reads_and_refuses_writes_clearly(brain, home):
    brain.teach("Use uv.", id="uv")
    command = COMMAND
    if os.geteuid() == 0:  # Permissions bind root only without this capability.
        command = [
            require(shutil.which("setpriv"), "setpriv"),
            "--bounding-set=-dac_override",
            *COMMAND,
        ]
    subprocess.run(["chmod", "-R", "a-w", home], check=True)
    try:
        read, written = (
            subprocess.run([*command, *arguments], capture_output=True, text=True, check=False)
            for arguments in (["recall", "uv"], ["propose", "Use ruff."])
        )
    finally:
        subprocess.run(["chmod", "-R", "u+w", home], check=True)
    assert (read.returncode, "Use uv." in read.stdout) == (0, True)
    assert (written.returncode, "MCP" in written.stderr) == (5, True)
    assert_sound(brain.location)
