"""Real Git, and programs that a machine may lack."""

import os
import subprocess

import pytest


def git(folder, *arguments, stdin=None):
    """Run Git as a person would in `folder`, and return its output."""
    identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
    done = subprocess.run(
        ["git", *identity, "-c", "core.quotePath=false", *map(str, arguments)],
        cwd=folder,
        input=stdin,
        env={k: v for k, v in os.environ.items() if not k.startswith("GIT_")},
        capture_output=True,
        encoding="utf-8",
        check=False,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


def require(found, what):
    """Skip visibly when `found` is false, except where every test must run."""
    if not found:
        if os.environ.get("REQUIRE_ALL_TESTS"):
            pytest.fail(f"{what} is missing")
        pytest.skip(f"{what} is missing; .ci/run installs it")
    return found
