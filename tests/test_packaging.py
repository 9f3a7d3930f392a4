"""The package works away from its checkout."""

import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

from cyberbrain import Brain
from tests.support.tools import git

ROOT = Path(__file__).parent.parent


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=False, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def test_the_loop_runs_from_a_wheel(tmp_path):
    run(
        sys.executable,
        "-m",
        "hatchling",
        "build",
        "--target",
        "wheel",
        "--directory",
        tmp_path,
        cwd=ROOT,
    )
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        assert {name.partition("/")[0].partition("-")[0] for name in archive.namelist()} == {
            "cyberbrain",
            "cyberbrain_memory",
        }
    folder = tmp_path / "venv"
    venv.create(folder)
    places = sysconfig.get_paths("venv", {"base": folder, "platbase": folder})
    python, command = (Path(places["scripts"], name) for name in ("python", "cyberbrain"))
    run(
        sys.executable, "-m", "pip", "--python", folder, "install", "--no-index", "--no-deps", wheel
    )
    # Dependencies come from this environment, whose own path files are not followed from there.
    Path(places["purelib"], "dependencies.pth").write_text(sysconfig.get_path("purelib"))

    assert str(folder) in run(python, "-c", "import cyberbrain; print(cyberbrain.__file__)")
    run(command, "init", "--starter")
    run(command, "approve", "--all", "--yes")
    assert "ask-before-rewriting-history" in run(command, "catalog", "force push this branch")
    assert (ROOT / "BRAIN.md").read_text("utf-8").strip() in run(command, "read", "BRAIN.md")


def test_the_demo_runs_and_leaves_nothing_behind(home):
    printed = run(sys.executable, ROOT / "scripts" / "demo.py")
    assert "- The registry answers only on the VPN. (vpn)" in printed
    assert printed.count("held this call once") == 1
    assert list(home.iterdir()) == []


def test_the_protocol_fits_in_4_kb():
    assert (ROOT / "BRAIN.md").stat().st_size <= 4000


def test_a_brain_of_format_1_opens_whole(tmp_path, warned):
    """The fixture is what the first release wrote. It must never be regenerated."""
    path = tmp_path / "old.git"
    git(tmp_path, "init", "--quiet", "--bare", "--initial-branch=main", path)
    with (ROOT / "tests" / "fixtures" / "format-1.fast-export").open("rb") as stream:
        run("git", "fast-import", "--quiet", stdin=stream, cwd=path)
    with Brain.open(path, reporter=warned) as brain:
        statuses = {memory.id: memory.status for memory in brain.list(status=None).items}
        assert statuses == {
            **dict.fromkeys(["staging-roles", "make-order", "bu-shu", "ports"], "active"),
            **dict.fromkeys(["port-a", "port-b"], "consolidated"),
            "use-pip": "retired",
        }
        (memory,) = brain.read("staging-roles").items
        assert (memory.projects, memory.triggers, memory.body) == (
            ["acme/portal"],
            ["配权限"],
            "Sign out first.",
        )
        assert [step.id for step in brain.plan("order", have="account").steps] == ["make-order"]
        assert brain.policy().auto_approve == ["dream"]
        health = brain.doctor()
        assert (health.problems, health.notices[0].check) == ([], "catalog")
        assert [
            brain.propose(text).status for text in ("Indent with tabs.", "Deploy on Fridays.")
        ] == ["rejected"] * 2
        assert brain.log("staging-roles").entries[-1].decisions[0].agent == "codex"
        assert [change.action for change in brain.approve(all=True).changes] == ["add", "update"]
        assert (brain.doctor().problems, warned.said) == ([], [])
